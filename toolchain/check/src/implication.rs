//! States "these properties imply that one, whatever the code that they are about" as a property.
//!
//! Each function under test becomes a binder. Oath has no nested quantifier, so each premise is
//! assumed at the conclusion's own terms. That can miss an implication, and can never invent one.

use std::{collections::BTreeSet, sync::Arc};

use oath_kernel::lang::{Def, Env, Func, Hash, Prim, Prop, Term, Ty};

use crate::{Id, Lock, fingerprint::skeleton, promise::carrier, rewrite::each_function};

const MOST_INSTANCES: usize = 32;

/// At which terms a premise is assumed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Instances {
    /// The conclusion's variables in their order, which can raise no error.
    Variables,
    /// Also its variables in other orders, and the arguments of its calls.
    Arguments,
}

/// Adds a definition whose only property says that `premises` imply `conclusion` for any functions
/// in place of `subjects`. None of them may use `SelfRef`. `None` if that cannot be stated.
pub fn implication(
    env: &mut Env,
    subjects: &BTreeSet<Hash>,
    premises: &[Prop],
    conclusion: &Prop,
    instances: Instances,
) -> Option<Hash> {
    let (mut mentions, mut functions) = (Vec::new(), Vec::new());
    for term in premises.iter().chain([conclusion]).flat_map(|prop| prop.body.subterms()) {
        if let Term::Ref(hash, types) = term
            && subjects.contains(hash)
            && !mentions.contains(&term)
        {
            mentions.push(term);
            functions.push(env.func(hash)?.ty.substitute(types));
        }
    }
    let open = |env: &Env, prop: &Prop| {
        let mut body = prop.body.clone();
        each_function(env, &mut body, prop.binders.len(), &mut |term, depth| {
            if let Some(outwards) = mentions.iter().rev().position(|mention| *mention == term) {
                *term = Term::Var((depth + outwards) as u32);
            }
        });
        Prop { binders: [&functions[..], &prop.binders].concat(), body }
    };

    let goal = open(env, conclusion);
    let variables = Vec::from_iter((0..conclusion.binders.len() as u32).rev().map(Term::Var));
    let mut terms = variables.clone();
    arguments(&goal.body, &mut terms);
    let typed = terms
        .into_iter()
        .filter_map(|term| Some((env.type_of(&term, None, &goal.binders).ok()?, term)));
    let terms: Vec<_> = typed.collect();

    let mut assumed = Term::Bool(true);
    for premise in premises {
        let test = env.add(predicate(open(env, premise))).ok()?;
        let own =
            (0..functions.len()).rev().map(|at| Term::Var((conclusion.binders.len() + at) as u32));
        let head = own.fold(Term::Ref(test, Vec::new()), apply);
        let mut calls = match instances {
            Instances::Variables => Vec::new(),
            Instances::Arguments => applications(head.clone(), &premise.binders, &terms),
        };
        if conclusion.binders.starts_with(&premise.binders) {
            let call = variables[..premise.binders.len()].iter().cloned().fold(head, apply);
            calls.extend((!calls.contains(&call)).then_some(call));
        }
        assumed =
            calls.into_iter().fold(assumed, |all, call| Term::Prim(Prim::And, vec![all, call]));
    }
    let body = Term::If(Arc::new(assumed), Arc::new(goal.body), Arc::new(Term::Bool(true)));
    env.add(carrier(Prop { binders: goal.binders, body })).ok()
}

/// That the functions `a` and `b`, of type `ty`, agree on every input.
pub fn equality(a: Term, b: Term, mut ty: Ty) -> Prop {
    let mut binders = Vec::new();
    while let Ty::Fun(from, to) = ty {
        binders.push(*from);
        ty = *to;
    }
    let call = |function| (0..binders.len() as u32).rev().map(Term::Var).fold(function, apply);
    let body = Term::Prim(Prim::Eq, vec![call(a), call(b)]);
    Prop { binders, body }
}

/// Adds the definitions whose properties show that the functions which `id` mentions give the same
/// results in both `locks`. `None` if more than their code changed, or if that would not be enough.
pub fn same_results(env: &mut Env, locks: [&Lock; 2], id: &Id) -> Option<Vec<Hash>> {
    let [old, new] = locks.map(|lock| {
        let promise = lock.properties.get(id)?.promise.as_ref()?;
        promise.mentions.values().all(|hash| lock.specs.restore(env, *hash)).then_some(promise)
    });
    let (old, new) = (old?, new?);
    if skeleton(env, &old.form) != skeleton(env, &new.form) {
        return None;
    }
    let tested = crate::compare::under_test(&old.form.body);
    let pairs = old.form.body.subterms().zip(new.form.body.subterms());
    let swapped = pairs.filter_map(|(was, now)| match (was, now) {
        (Term::Ref(old, _), Term::Ref(new, _)) if old != new => Some((old, was, now)),
        _ => None,
    });
    let question = |(old, was, now): (&Hash, &Term, &Term)| {
        let ty = env.type_of(was, None, &[]).ok().filter(|_| !tested.contains(old))?;
        env.add(carrier(equality(was.clone(), now.clone(), ty))).ok()
    };
    swapped.map(question).collect()
}

/// `prop` as a function of its binders.
fn predicate(Prop { binders, body }: Prop) -> Def {
    let (ty, body) = binders.into_iter().rfold((Ty::Bool, body), |(result, body), binder| {
        (Ty::Fun(Box::new(binder.clone()), Box::new(result)), Term::Lam(binder, Arc::new(body)))
    });
    Def::Func(Func { type_params: 0, ty, body, props: Vec::new() })
}

/// `head` applied to each choice of `terms` that fits `parameters`.
fn applications(head: Term, parameters: &[Ty], terms: &[(Ty, Term)]) -> Vec<Term> {
    parameters.iter().fold(vec![head], |calls, parameter| {
        let fitting = || terms.iter().filter(|(ty, _)| ty == parameter);
        let longer = calls
            .iter()
            .flat_map(|call| fitting().map(|(_, term)| apply(call.clone(), term.clone())));
        longer.take(MOST_INSTANCES).collect()
    })
}

pub(crate) fn apply(function: Term, argument: Term) -> Term {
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
