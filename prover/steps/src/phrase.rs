//! The terms in steps.

use std::sync::Arc;

use oath_kernel::lang::{Term, Ty};
use serde::{Deserialize, Serialize};

use crate::in_hex;

/// A term, and the types of the variables that are in scope where it is written.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Phrase {
    /// The claim's variables, then the fields of each `case` around it. The last is variable 0.
    #[serde(with = "in_hex::types")]
    pub scope: Vec<Ty>,
    /// The term.
    #[serde(with = "in_hex::term")]
    pub term: Term,
}

/// `term` with `args` for its type parameters.
pub fn instantiated(term: &Term, args: &[Ty]) -> Term {
    let types = |types: &[Ty]| types.iter().map(|ty| ty.substitute(args)).collect();
    let one = |term: &Term| Arc::new(instantiated(term, args));
    let all = |terms: &[Term]| terms.iter().map(|term| instantiated(term, args)).collect();
    match term {
        Term::Var(_) | Term::Int(_) | Term::Bool(_) | Term::Rat(_) | Term::Float(_) => term.clone(),
        Term::Lam(ty, body) => Term::Lam(ty.substitute(args), one(body)),
        Term::App(function, argument) => Term::App(one(function), one(argument)),
        Term::Let(ty, value, body) => Term::Let(ty.substitute(args), one(value), one(body)),
        Term::If(test, yes, no) => Term::If(one(test), one(yes), one(no)),
        Term::Prim(prim, operands) => Term::Prim(*prim, all(operands)),
        Term::Ref(hash, own) => Term::Ref(*hash, types(own)),
        Term::SelfRef(own) => Term::SelfRef(types(own)),
        Term::Ctor(hash, index, own, fields) => Term::Ctor(*hash, *index, types(own), all(fields)),
        Term::Match(hash, value, arms) => Term::Match(*hash, one(value), all(arms)),
        Term::Field(record, name) => Term::Field(one(record), name.clone()),
        Term::Record(fields) => Term::Record(
            fields.iter().map(|(name, term)| (name.clone(), instantiated(term, args))).collect(),
        ),
    }
}
