//! Restates a property of generic functions at the types at which another claim uses them.

use std::sync::Arc;

use oath_kernel::lang::{Env, Hash, Prop, Term, Ty};
use oath_kernel::logic::{Fun, FunKind};
use oath_kernel::proof::Claim;

use crate::terms::distinct;

const MOST_OPEN_BINDERS: usize = 4;

/// The well-typed restatements of `prop`, a property of `definition`, that speak of `wanted`.
/// They are conjectures: a law at one type need not hold at another.
pub fn analogues(env: &Env, definition: Hash, prop: &Prop, wanted: &[Fun]) -> Vec<Claim> {
    let instances = prop.body.subterms().filter_map(|term| match term {
        Term::Ref(hash, types) => Some((env.code_hash(hash)?, types)),
        Term::SelfRef(types) => Some((env.code_hash(&definition)?, types)),
        _ => None,
    });
    let changes = instances.flat_map(|(code, types)| {
        wanted.iter().filter_map(move |fun| match fun.kind() {
            FunKind::Stored(other, theirs) if *other == code && theirs != types => {
                Some(Retyping(types.iter().cloned().zip(theirs.iter().cloned()).collect()))
            }
            _ => None,
        })
    });
    distinct(changes).iter().filter_map(|change| change.claim(env, definition, prop)).collect()
}

/// Types, each with the one to put in its place.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Retyping(Vec<(Ty, Ty)>);

impl Retyping {
    /// An `Int` binder may be an element or a count, and only the type checker can tell which.
    fn claim(&self, env: &Env, definition: Hash, prop: &Prop) -> Option<Claim> {
        let body = self.term(&prop.body);
        let is_open = |at: &usize| self.0.iter().any(|(from, _)| *from == prop.binders[*at]);
        let open: Vec<usize> =
            (0..prop.binders.len()).filter(is_open).take(MOST_OPEN_BINDERS).collect();
        (0..1usize << open.len()).find_map(|kept| {
            let mut binders = self.types(&prop.binders);
            for (_, &at) in open.iter().enumerate().filter(|(bit, _)| kept >> bit & 1 == 1) {
                binders[at] = prop.binders[at].clone();
            }
            let restated = Prop { binders, body: body.clone() };
            env.check_prop(&restated, Some(definition)).ok()?;
            Claim::of_property(env, definition, &restated).ok()
        })
    }

    fn types(&self, types: &[Ty]) -> Vec<Ty> {
        types.iter().map(|ty| self.ty(ty)).collect()
    }

    fn ty(&self, ty: &Ty) -> Ty {
        match (self.0.iter().find(|(from, _)| from == ty), ty) {
            (Some((_, to)), _) => to.clone(),
            (_, Ty::Fun(from, to)) => Ty::Fun(self.ty(from).into(), self.ty(to).into()),
            (_, Ty::Data(hash, args)) => Ty::Data(*hash, self.types(args)),
            _ => ty.clone(),
        }
    }

    fn term(&self, term: &Term) -> Term {
        let one = |term: &Term| Arc::new(self.term(term));
        let all = |terms: &[Term]| terms.iter().map(|term| self.term(term)).collect();
        match term {
            Term::Lam(ty, body) => Term::Lam(self.ty(ty), one(body)),
            Term::App(function, argument) => Term::App(one(function), one(argument)),
            Term::Let(ty, value, body) => Term::Let(self.ty(ty), one(value), one(body)),
            Term::If(test, yes, no) => Term::If(one(test), one(yes), one(no)),
            Term::Prim(prim, args) => Term::Prim(*prim, all(args)),
            Term::Ref(hash, types) => Term::Ref(*hash, self.types(types)),
            Term::SelfRef(types) => Term::SelfRef(self.types(types)),
            Term::Ctor(hash, ctor, types, args) => {
                Term::Ctor(*hash, *ctor, self.types(types), all(args))
            }
            Term::Match(hash, value, arms) => Term::Match(*hash, one(value), all(arms)),
            _ => term.clone(),
        }
    }
}
