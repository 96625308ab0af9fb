//! Turns "is this property vacuous?" into a property.

use std::sync::Arc;

use oath_kernel::lang::{Env, Prim, Prop, Term, Ty};

use crate::implication::apply;

/// `prop` with `false` for each conclusion, which holds only if no input reaches one.
/// `None` if `prop` has no guard, so that every input does.
pub fn guard_never_holds(env: &Env, prop: &Prop) -> Option<Prop> {
    shut_out(env, prop, 0)
}

/// As [`guard_never_holds`], but a guard also counts inside a predicate that the conclusion calls.
pub fn inner_guard_never_holds(env: &Env, prop: &Prop) -> Option<Prop> {
    shut_out(env, prop, PREDICATES)
}

/// How many calls of predicates are looked into, for one property.
const PREDICATES: usize = 16;

fn shut_out(env: &Env, prop: &Prop, predicates: usize) -> Option<Prop> {
    let mut found = Found { env, predicates, guard: false, conclusion: false };
    let body = found.without_conclusions(&prop.body);
    (found.guard && found.conclusion).then(|| Prop { binders: prop.binders.clone(), body })
}

struct Found<'a> {
    env: &'a Env,
    /// How many more calls of any predicate may be looked into.
    predicates: usize,
    guard: bool,
    conclusion: bool,
}

impl Found<'_> {
    /// Looks into a call such as `(implies guard claim)`, of a function over truth values alone.
    /// While [`Self::predicates`] last, any function that is not recursive will do.
    fn through_connective(&mut self, call: &Term) -> Option<Term> {
        let (mut head, mut arguments) = (call, Vec::new());
        while let Term::App(function, argument) = head {
            arguments.push(Term::clone(argument));
            head = function;
        }
        let Term::Ref(hash, types) = head else { return None };
        let mut body = &self.env.func(hash).filter(|_| types.is_empty())?.body;
        let mut parameters = Vec::new();
        for _ in &arguments {
            let Term::Lam(ty, inner) = body else { return None };
            parameters.push(ty.clone());
            body = inner;
        }
        if parameters.len() < 2 || parameters.iter().any(|ty| *ty != Ty::Bool) {
            self.predicates = self.predicates.checked_sub(1)?;
        }
        if body.subterms().any(|term| matches!(term, Term::SelfRef(_))) {
            return None;
        }
        let body = self.without_conclusions(body);
        let function = parameters.into_iter().rfold(body, |body, ty| Term::Lam(ty, Arc::new(body)));
        Some(arguments.into_iter().rev().fold(function, apply))
    }

    fn without_conclusions(&mut self, term: &Term) -> Term {
        if let Some(unfolded) = self.through_connective(term) {
            return unfolded;
        }
        let is_negation = |term: &Term| matches!(term, Term::Prim(Prim::Not, _));
        self.guard |= *term == Term::Bool(true)
            || matches!(term, Term::Prim(Prim::Or, parts) if parts.iter().any(is_negation));
        let mut strip = |term: &Term| self.without_conclusions(term);
        match term {
            Term::Bool(_) => term.clone(),
            Term::If(test, yes, no) => {
                Term::If(test.clone(), Arc::new(strip(yes)), Arc::new(strip(no)))
            }
            Term::Let(ty, value, body) => {
                Term::Let(ty.clone(), value.clone(), Arc::new(strip(body)))
            }
            Term::Match(data, value, arms) => {
                Term::Match(*data, value.clone(), arms.iter().map(strip).collect())
            }
            Term::Prim(Prim::And, parts) => {
                Term::Prim(Prim::And, parts.iter().map(strip).collect())
            }
            Term::Prim(Prim::Or, parts) if parts.iter().any(is_negation) => {
                let guard = parts.iter().position(is_negation);
                let part = |(at, part): (usize, &Term)| {
                    if Some(at) == guard { part.clone() } else { strip(part) }
                };
                Term::Prim(Prim::Or, parts.iter().enumerate().map(part).collect())
            }
            _ => {
                self.conclusion = true;
                Term::Bool(false)
            }
        }
    }
}
