//! States "these properties imply that one, whatever the function's body" as a property.
//!
//! The function becomes a binder. Oath has no nested quantifier, so each premise is assumed at the
//! conclusion's own terms. That can miss an implication, and can never invent one.

use std::sync::Arc;

use oath_kernel::lang::{Def, Env, Func, Hash, Prim, Prop, Term, Ty};
use serde::Serialize;

const MOST_INSTANCES: usize = 32;

/// How a new spec stands to an old one. Only the named direction is shown, never its strictness.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs)]
pub enum Strength {
    Stronger,
    Weaker,
    Equivalent,
    Undecided,
}

/// Adds a definition whose only property says that `premises` imply `conclusion`, all of them
/// properties of `this`. `None` if that cannot be stated.
pub fn implication(
    env: &mut Env,
    this: Hash,
    premises: &[Prop],
    conclusion: &Prop,
) -> Option<Hash> {
    let mut instances: Vec<Vec<Ty>> = Vec::new();
    for term in premises.iter().chain([conclusion]).flat_map(|prop| prop.body.subterms()) {
        if let Term::SelfRef(types) = term
            && !instances.contains(types)
        {
            instances.push(types.clone());
        }
    }
    let ty = &env.func(&this)?.ty;
    let functions: Vec<_> = instances.iter().map(|types| ty.substitute(types)).collect();
    let open = |env: &Env, prop: &Prop| {
        let mut body = prop.body.clone();
        unbind(env, &mut body, &instances, prop.binders.len());
        Prop { binders: [&functions[..], &prop.binders].concat(), body }
    };

    let goal = open(env, conclusion);
    let mut terms = Vec::from_iter((0..conclusion.binders.len() as u32).rev().map(Term::Var));
    arguments(&goal.body, &mut terms);
    let typed = terms
        .into_iter()
        .filter_map(|term| Some((env.type_of(&term, None, &goal.binders).ok()?, term)));
    let terms: Vec<_> = typed.collect();

    let mut assumed = Term::Bool(true);
    for premise in premises {
        let Prop { binders, body } = open(env, premise);
        let (ty, body) =
            binders.into_iter().rev().fold((Ty::Bool, body), |(result, body), binder| {
                (
                    Ty::Fun(Box::new(binder.clone()), Box::new(result)),
                    Term::Lam(binder, Arc::new(body)),
                )
            });
        let test = env.add(Def::Func(Func { type_params: 0, ty, body, props: Vec::new() })).ok()?;
        let own =
            (0..functions.len()).rev().map(|at| Term::Var((conclusion.binders.len() + at) as u32));
        let mut calls = vec![own.fold(Term::Ref(test, Vec::new()), apply)];
        for binder in &premise.binders {
            let fitting = || terms.iter().filter(|(ty, _)| ty == binder);
            let longer = calls
                .iter()
                .flat_map(|call| fitting().map(|(_, term)| apply(call.clone(), term.clone())));
            calls = longer.take(MOST_INSTANCES).collect();
        }
        assumed =
            calls.into_iter().fold(assumed, |all, call| Term::Prim(Prim::And, vec![all, call]));
    }
    let body = Term::If(Arc::new(assumed), Arc::new(goal.body), Arc::new(Term::Bool(true)));
    let props = vec![Prop { binders: goal.binders, body }];
    env.add(Def::Func(Func { type_params: 0, ty: Ty::Bool, body: Term::Bool(true), props })).ok()
}

fn apply(function: Term, argument: Term) -> Term {
    Term::App(Arc::new(function), Arc::new(argument))
}

/// Adds the arguments of the calls in `term` that are under no binder of its own.
fn arguments(term: &Term, found: &mut Vec<Term>) {
    if let Term::App(_, argument) = term
        && !found.contains(argument)
    {
        found.push(Term::clone(argument));
    }
    let outside = match term {
        Term::Lam(..) => 0,
        Term::Let(..) | Term::Match(..) => 1,
        _ => usize::MAX,
    };
    term.children().take(outside).for_each(|child| arguments(child, found));
}

/// Replaces each `SelfRef` by a variable bound outside the `depth` that are in scope.
fn unbind(env: &Env, term: &mut Term, instances: &[Vec<Ty>], depth: usize) {
    let within = |term: &mut Term, bound: usize| unbind(env, term, instances, depth + bound);
    match term {
        Term::SelfRef(types) => {
            let outwards = instances.iter().rev().take_while(|other| *other != types).count();
            *term = Term::Var((depth + outwards) as u32);
        }
        Term::Var(_)
        | Term::Int(_)
        | Term::Bool(_)
        | Term::Rat(_)
        | Term::Float(_)
        | Term::Ref(..) => {}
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
