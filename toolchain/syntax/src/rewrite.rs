//! Edits a term in place.

use std::{convert::Infallible, sync::Arc};

use oath_kernel::lang::{Hash, Term};

/// Calls `edit` on `term` and on every term inside it, parents first.
pub(crate) fn each_node<E>(
    term: &mut Term,
    mut edit: impl FnMut(&mut Term) -> Result<(), E>,
) -> Result<(), E> {
    let mut pending = vec![term];
    while let Some(term) = pending.pop() {
        edit(term)?;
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
    }
    Ok(())
}

/// `term` as it reads from outside the function `this`.
pub fn outside(term: &Term, this: Hash) -> Term {
    let mut term = term.clone();
    let Ok(()) = each_node::<Infallible>(&mut term, |node| {
        if let Term::SelfRef(tys) = node {
            *node = Term::Ref(this, std::mem::take(tys));
        }
        Ok(())
    });
    term
}
