//! Edits terms in place.

use std::{ops::ControlFlow, sync::Arc};

use oath_kernel::lang::Term;

/// Calls `edit` on each node, in the order of [`Term::subterms`], until it breaks.
pub fn each_node<B>(
    term: &mut Term,
    mut edit: impl FnMut(&mut Term) -> ControlFlow<B>,
) -> ControlFlow<B> {
    let mut pending = vec![term];
    while let Some(term) = pending.pop() {
        edit(term)?;
        let first = pending.len();
        match term {
            Term::Var(_) | Term::Int(_) | Term::Bool(_) | Term::Rat(_) | Term::Float(_) => {}
            Term::Ref(..) | Term::SelfRef(_) => {}
            Term::Lam(_, a) | Term::Field(a, _) => pending.push(Arc::make_mut(a)),
            Term::App(a, b) | Term::Let(_, a, b) => pending.extend([a, b].map(Arc::make_mut)),
            Term::If(a, b, c) => pending.extend([a, b, c].map(Arc::make_mut)),
            Term::Prim(_, items) | Term::Ctor(.., items) => pending.extend(items),
            Term::Match(_, value, arms) => {
                pending.push(Arc::make_mut(value));
                pending.extend(arms);
            }
            Term::Record(fields) => pending.extend(fields.iter_mut().map(|(_, term)| term)),
        }
        pending[first..].reverse();
    }
    ControlFlow::Continue(())
}

/// A copy of `term` in which `edit` has been applied to every node.
pub fn edited(term: &Term, mut edit: impl FnMut(&mut Term)) -> Term {
    let mut term = term.clone();
    let _ = each_node::<()>(&mut term, |node| {
        edit(node);
        ControlFlow::Continue(())
    });
    term
}
