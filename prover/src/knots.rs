//! Finds knots: datatypes that recur through a function, on either side of the arrow.
//!
//! Code over one can diverge with no recursive function. This looks only at declarations, so it
//! also answers for types that the logic cannot express.

use oath_kernel::lang::{Env, Hash, Ty};
use rustc_hash::FxHashMap;

/// Looks at each datatype once.
#[derive(Default)]
pub struct Knots(FxHashMap<Hash, Arrows>);

/// What a datatype puts inside a function type.
#[derive(Clone, PartialEq)]
struct Arrows {
    /// Whether it does so with itself, or holds a datatype that does.
    is_knot: bool,
    /// Whether it does so with each of its type parameters.
    params: Vec<bool>,
}

impl Knots {
    /// Whether the datatype is a knot, or holds one.
    pub fn is_knot(&mut self, env: &Env, data: Hash) -> bool {
        self.arrows(env, data).is_knot
    }

    /// Whether a knot is written anywhere in `ty`.
    pub fn in_type(&mut self, env: &Env, ty: &Ty) -> bool {
        matches!(ty, Ty::Data(data, _) if self.is_knot(env, *data))
            || ty.children().any(|child| self.in_type(env, child))
    }

    fn arrows(&mut self, env: &Env, hash: Hash) -> Arrows {
        if let Some(known) = self.0.get(&hash) {
            return known.clone();
        }
        let Some(data) = env.data(&hash) else { return Arrows { is_knot: true, params: vec![] } };
        let mut found = Arrows { is_knot: false, params: vec![false; data.type_params as usize] };
        // A datatype may pass its parameters to itself in another order, so repeat until stable.
        loop {
            let before = found.clone();
            data.ctors.iter().flatten().for_each(|field| self.visit(env, field, false, &mut found));
            if found == before {
                self.0.insert(hash, found);
                return before;
            }
        }
    }

    fn visit(&mut self, env: &Env, ty: &Ty, in_arrow: bool, found: &mut Arrows) {
        let params = match ty {
            Ty::Var(index) => {
                found.params[*index as usize] |= in_arrow;
                return;
            }
            Ty::Rec(_) => {
                found.is_knot |= in_arrow;
                found.params.clone()
            }
            Ty::Data(other, _) => {
                let other = self.arrows(env, *other);
                found.is_knot |= other.is_knot;
                other.params
            }
            Ty::Fun(..) => vec![true; 2],
            _ => Vec::new(),
        };
        for (at, child) in ty.children().enumerate() {
            self.visit(env, child, in_arrow || params.get(at) == Some(&true), found);
        }
    }
}
