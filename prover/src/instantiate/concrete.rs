//! Reads values off a model, so that a test can say whether its branch is a real counterexample.

use oath_kernel::logic::{Expr, Op, Sort};
use oath_lemmas::terms::simplest;

use super::Dialogue;

/// How many constructors of one value are read.
const MOST_NODES: usize = 40;

impl Dialogue {
    /// A closed term for `term`, which is least wherever the model is silent.
    pub fn concrete(&self, term: &Expr) -> Expr {
        self.read(term, &mut { MOST_NODES })
    }

    fn read(&self, term: &Expr, room: &mut usize) -> Expr {
        let (value, sort) = (self.value(term), term.sort());
        let only = (sort.ctors().len() == 1).then_some(0);
        *room = room.saturating_sub(1);
        match (value.number, value.ctor.or(only)) {
            (Some(number), _) if sort == Sort::int() => Expr::int(number),
            (Some(truth), _) if sort == Sort::bool() => Expr::bool(truth == 1),
            (_, Some(ctor)) if *room > 0 => {
                let fields = term.fields(ctor).into_iter().map(|field| self.read(&field, room));
                Expr::new(Op::Ctor(sort, ctor), fields.collect())
            }
            _ => simplest(sort),
        }
    }
}
