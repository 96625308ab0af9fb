//! The catalogue of small edits to a body. Their order and words are upstream's.

use std::{ops::ControlFlow, sync::Arc};

use num_bigint::BigInt;
use oath_kernel::lang::{Env, Func, Prim, Term};

use crate::rewrite::each_node;

/// One edit of a body. It holds the changed node only, since a long body has many mutants.
#[derive(Clone, Debug)]
pub struct Mutant {
    /// What was changed.
    pub description: String,
    position: usize,
    replacement: Term,
}

impl Mutant {
    /// The whole definition, with the edit made. It may be ill-typed.
    pub fn apply(&self, original: &Func) -> Func {
        let (mut func, mut position) = (original.clone(), 0);
        let _ = each_node(&mut func.body, |node| {
            if position == self.position {
                node.clone_from(&self.replacement);
                return ControlFlow::Break(());
            }
            position += 1;
            ControlFlow::Continue(())
        });
        func
    }
}

/// Every edit of `func`'s body, parents first. Some are ill-typed, and some repeat others.
pub fn mutants<'a>(env: &'a Env, func: &'a Func) -> impl Iterator<Item = Mutant> + 'a {
    func.body.subterms().enumerate().flat_map(|(position, node)| {
        let edits = edits(env, node).into_iter();
        edits.map(move |(description, replacement)| Mutant { description, position, replacement })
    })
}

fn swapped(items: &[Term], i: usize, j: usize) -> Vec<Term> {
    let mut items = items.to_vec();
    items.swap(i, j);
    items
}

fn edits(env: &Env, node: &Term) -> Vec<(String, Term)> {
    match node {
        Term::Prim(prim, operands) => primitive(*prim, operands),
        Term::Int(value) => [value + 1, value - 1, BigInt::ZERO]
            .map(|other| (format!("literal {value} → {other}"), Term::Int(other)))
            .into(),
        Term::If(test, then, otherwise) => {
            let swapped = Term::If(test.clone(), otherwise.clone(), then.clone());
            vec![("swapped if branches".to_owned(), swapped)]
        }
        Term::App(function, last) => call(function, last),
        Term::Ctor(data, index, tys, fields) => (1..fields.len())
            .map(|i| {
                let ctor = Term::Ctor(*data, *index, tys.clone(), swapped(fields, i - 1, i));
                (format!("swapped constructor arguments {},{i}", i - 1), ctor)
            })
            .collect(),
        Term::Match(data, value, arms) => {
            let pairs = (0..arms.len()).flat_map(|i| (i + 1..arms.len()).map(move |j| (i, j)));
            let swaps = pairs.map(|(i, j)| {
                let swapped = Term::Match(*data, value.clone(), swapped(arms, i, j));
                (format!("swapped match arms {i},{j}"), swapped)
            });
            let ctors = env.data(data).into_iter().flat_map(|data| &data.ctors);
            let collapses =
                ctors.zip(arms).enumerate().filter(|(_, (fields, _))| fields.is_empty());
            let collapses =
                collapses.map(|(i, (_, arm))| (format!("match collapsed to arm {i}"), arm.clone()));
            swaps.chain(collapses).collect()
        }
        _ => Vec::new(),
    }
}

fn primitive(prim: Prim, operands: &[Term]) -> Vec<(String, Term)> {
    let (other, is_ordered) = match prim {
        Prim::Add => (Prim::Sub, false),
        Prim::Sub => (Prim::Add, true),
        Prim::Mul => (Prim::Add, false),
        Prim::Div => (Prim::Mul, true),
        Prim::Rem => (Prim::Div, true),
        Prim::Lt => (Prim::Le, true),
        Prim::Le => (Prim::Lt, true),
        Prim::And => (Prim::Or, false),
        Prim::Or => (Prim::And, false),
        _ => return Vec::new(),
    };
    let name = prim.name();
    let mut edits =
        vec![(format!("{name} → {}", other.name()), Term::Prim(other, operands.into()))];
    if is_ordered {
        let swapped = Term::Prim(prim, swapped(operands, 0, 1));
        edits.push((format!("swapped operands of {name}"), swapped));
    }
    edits
}

fn call(function: &Arc<Term>, last: &Arc<Term>) -> Vec<(String, Term)> {
    let mut edits = Vec::new();
    if let Term::App(inner, before) = &**function {
        let swapped = Term::App(Arc::new(Term::App(inner.clone(), last.clone())), before.clone());
        edits.push(("swapped call arguments".to_owned(), swapped));
    }
    let (mut head, mut arguments) = (function, vec![last]);
    while let Term::App(inner, argument) = &**head {
        arguments.push(argument);
        head = inner;
    }
    if matches!(**head, Term::SelfRef(_)) {
        edits.extend(arguments.into_iter().rev().enumerate().map(|(i, argument)| {
            (format!("recursive call → its argument {i}"), Term::clone(argument))
        }));
    }
    edits
}
