//! Turns "is this property vacuous?" into a property.

use std::sync::Arc;

use oath_kernel::lang::{Prim, Prop, Term};

/// `prop` with `false` for each conclusion, which holds only if no input reaches one.
/// `None` if `prop` has no guard, so that every input does.
pub fn guard_never_holds(prop: &Prop) -> Option<Prop> {
    let mut found = Found::default();
    let body = found.without_conclusions(&prop.body);
    (found.guard && found.conclusion).then(|| Prop { binders: prop.binders.clone(), body })
}

#[derive(Default)]
struct Found {
    guard: bool,
    conclusion: bool,
}

impl Found {
    fn without_conclusions(&mut self, term: &Term) -> Term {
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
