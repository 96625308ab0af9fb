//! Replaces the functions that a term mentions.

use std::sync::Arc;

use oath_kernel::lang::{Env, Hash, Prop, Term};

/// Calls `edit` on each mention of a function in `term`, with the number of variables in scope.
pub fn each_function(
    env: &Env,
    term: &mut Term,
    depth: usize,
    edit: &mut dyn FnMut(&mut Term, usize),
) {
    if let Term::Ref(..) | Term::SelfRef(_) = term {
        return edit(term, depth);
    }
    let mut within = |term: &mut Term, bound: usize| each_function(env, term, depth + bound, edit);
    match term {
        Term::Var(_) | Term::Int(_) | Term::Bool(_) | Term::Rat(_) | Term::Float(_) => {}
        Term::Ref(..) | Term::SelfRef(_) => {}
        Term::Lam(_, body) => within(Arc::make_mut(body), 1),
        Term::Field(record, _) => within(Arc::make_mut(record), 0),
        Term::App(a, b) => [a, b].into_iter().for_each(|part| within(Arc::make_mut(part), 0)),
        Term::If(a, b, c) => [a, b, c].into_iter().for_each(|part| within(Arc::make_mut(part), 0)),
        Term::Let(_, value, body) => {
            within(Arc::make_mut(value), 0);
            within(Arc::make_mut(body), 1);
        }
        Term::Prim(_, items) | Term::Ctor(.., items) => {
            items.iter_mut().for_each(|item| within(item, 0))
        }
        Term::Record(fields) => fields.iter_mut().for_each(|(_, value)| within(value, 0)),
        Term::Match(data, value, arms) => {
            within(Arc::make_mut(value), 0);
            let ctors = env.data(data).into_iter().flat_map(|data| &data.ctors);
            arms.iter_mut().zip(ctors).for_each(|(arm, fields)| within(arm, fields.len()));
        }
    }
}

/// `term`, with what `replace` gives for each other function that it mentions.
pub fn with_functions(env: &Env, term: &Term, replace: &mut dyn FnMut(Hash) -> Hash) -> Term {
    let mut term = term.clone();
    each_function(env, &mut term, 0, &mut |mention, _| {
        if let Term::Ref(hash, _) = mention {
            *hash = replace(*hash);
        }
    });
    term
}

/// The other functions that `term` mentions, with repeats.
pub fn functions(term: &Term) -> impl Iterator<Item = Hash> {
    term.subterms()
        .filter_map(|term| if let Term::Ref(hash, _) = term { Some(*hash) } else { None })
}

/// A property of `this`, as it reads from any other function.
pub fn from_outside(prop: &Prop, this: Hash) -> Prop {
    Prop { binders: prop.binders.clone(), body: oath_syntax::outside(&prop.body, this) }
}
