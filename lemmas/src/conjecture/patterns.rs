//! The shallow shapes of the calls in a stuck clause: the terms that a lemma would be about.

use oath_kernel::logic::{Expr, Op};

use crate::stuck::Clause;
use crate::terms::{callee, distinct, var_index, variables};

const MAX_VARIABLES: usize = 6;

/// Each call with its arguments kept to a depth of two at most, smallest first.
pub fn patterns(clauses: &[Clause]) -> Vec<Expr> {
    let formulas =
        clauses.iter().flat_map(|clause| clause.0.iter().rev().map(|(_, formula)| formula));
    let calls =
        formulas.flat_map(|formula| formula.subterms()).filter(|term| callee(term).is_some());
    let mut found = Vec::new();
    for call in distinct(calls) {
        let compound: Vec<&Expr> = call.args().iter().filter(|arg| is_shown(arg)).collect();
        let mut kept: Vec<Vec<&Expr>> = vec![Vec::new(), compound.clone()];
        for arg in &compound {
            kept.push(vec![arg]);
            kept.extend(
                arg.args().iter().filter(|inner| is_shown(inner)).map(|inner| vec![*arg, inner]),
            );
        }
        for kept in kept {
            found.extend([true, false].map(|shared| Outline::new(&kept, shared).of(call, 0)));
        }
    }
    found.retain(|pattern| {
        (1..=MAX_VARIABLES).contains(&variables(pattern).len()) && pattern.size() < 16
    });
    let mut found = distinct(found);
    found.sort_by_key(|pattern| {
        pattern.subterms().iter().filter(|term| var_index(term).is_none()).count()
    });
    found
}

fn is_shown(term: &Expr) -> bool {
    !matches!(term.op(), Op::Var(..) | Op::Ite | Op::Sel(..) | Op::Lambda(_) | Op::Apply)
}

/// Replaces all but some terms by variables, numbered in order.
struct Outline<'a> {
    kept: &'a [&'a Expr],
    /// Whether equal terms become one variable.
    shared: bool,
    hidden: Vec<Expr>,
}

impl<'a> Outline<'a> {
    fn new(kept: &'a [&'a Expr], shared: bool) -> Self {
        Self { kept, shared, hidden: Vec::new() }
    }

    fn of(&mut self, term: &Expr, depth: usize) -> Expr {
        let is_kept = depth <= 2 && self.kept.contains(&term);
        let is_constant = depth > 1 && term.args().is_empty() && term.scope() == 0 && self.shared;
        if depth == 0 || is_kept || is_constant || matches!(term.op(), Op::Lambda(_)) {
            return term.with_args(term.args().iter().map(|arg| self.of(arg, depth + 1)).collect());
        }
        let is_function = matches!(term.sort().shape(), oath_kernel::logic::Shape::Arrow(..));
        let earlier = self
            .hidden
            .iter()
            .position(|known| known == term)
            .filter(|_| self.shared || is_function);
        let index = earlier.unwrap_or_else(|| {
            self.hidden.push(term.clone());
            self.hidden.len() - 1
        });
        Expr::var(index, term.sort())
    }
}
