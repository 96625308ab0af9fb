//! Turns "is this property vacuous?" into a property.

use std::sync::Arc;

use oath_kernel::lang::{Env, Prim, Prop, Term, Ty};

use crate::implication::apply;

/// `prop` with `false` for each conclusion, which holds only if no input reaches one.
/// `None` if `prop` has no guard, so that every input does.
pub fn guard_never_holds(env: &Env, prop: &Prop) -> Option<Prop> {
    let mut found = Found { env, guard: false, conclusion: false };
    let body = found.without_conclusions(&prop.body);
    (found.guard && found.conclusion).then(|| Prop { binders: prop.binders.clone(), body })
}

struct Found<'a> {
    env: &'a Env,
    guard: bool,
    conclusion: bool,
}

impl Found<'_> {
    /// Looks into a call such as `(implies guard claim)`, of a function over truth values alone.
    fn through_connective(&mut self, call: &Term) -> Option<Term> {
        let (mut head, mut arguments) = (call, Vec::new());
        while let Term::App(function, argument) = head {
            arguments.push(Term::clone(argument));
            head = function;
        }
        let Term::Ref(hash, types) = head else { return None };
        let mut body = &self.env.func(hash).filter(|_| types.is_empty())?.body;
        for _ in &arguments {
            let Term::Lam(Ty::Bool, inner) = body else { return None };
            body = inner;
        }
        if arguments.len() < 2 || body.subterms().any(|term| matches!(term, Term::SelfRef(_))) {
            return None;
        }
        let body = self.without_conclusions(body);
        let function = arguments.iter().fold(body, |body, _| Term::Lam(Ty::Bool, Arc::new(body)));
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
