//! Formulas as claims, and as conditions with a conclusion.

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, FunKind, Op};
use oath_kernel::proof::Claim;
use rustc_hash::FxHashSet;

use super::{callee, operands, var_index, variables};

/// The claim that `formula` holds, with its variables numbered in order of occurrence.
pub fn claim_of(formula: &Expr) -> Claim {
    let old = variables(formula);
    let body = formula.replace(&mut |term| {
        var_index(term)?;
        Some(Expr::var(old.iter().position(|known| known == term)?, term.sort()))
    });
    Claim::new(old.iter().map(Expr::sort).collect(), body).expect("a formula, renumbered")
}

/// [`claim_of`], with the values for that claim's variables which put `values` in `formula`.
pub fn claim_at(formula: &Expr, values: &[Expr]) -> (Claim, Vec<Expr>) {
    let own = variables(formula);
    (claim_of(formula), own.iter().map(|variable| variable.substitute(values)).collect())
}

/// `term` with its variables numbered as [`claim_of`] numbers them in `formula`, if that has them all.
pub fn renumbered_like(term: &Expr, formula: &Expr) -> Option<Expr> {
    let order = variables(formula);
    variables(term).iter().all(|variable| order.contains(variable)).then(|| {
        term.replace(&mut |part| {
            Some(Expr::var(order.iter().position(|known| known == part)?, part.sort()))
        })
    })
}

/// The formula that `conclusion` holds under all of `conditions`.
pub fn implication(conditions: &[Expr], conclusion: &Expr) -> Expr {
    conditions.iter().rfold(conclusion.clone(), |rest, condition| condition.implies(&rest))
}

/// The conditions of a formula and what they imply.
pub fn horn(formula: &Expr) -> (Vec<Expr>, Expr) {
    let (mut conditions, mut rest) = (Vec::new(), formula);
    // A whole formula may say `(or (not p) q)`. After an `if`, the choice is what is concluded.
    while let Some((unless, next)) = operands(rest, Prim::Or) {
        conditions.extend(conjuncts(&unless.negated()));
        rest = next;
    }
    while let (Op::Ite, [test, yes, no]) = (rest.op(), rest.args()) {
        let (condition, next) = match (yes.as_bool(), no.as_bool()) {
            (_, Some(true)) => (test.clone(), yes),
            (Some(true), _) => (test.negated(), no),
            _ => break,
        };
        conditions.extend(conjuncts(&condition));
        rest = next;
    }
    (conditions, rest.clone())
}

/// The formulas that `formula` joins with `and`.
pub fn conjuncts(formula: &Expr) -> Vec<Expr> {
    let (mut found, mut pending, mut seen) = (Vec::new(), vec![formula], FxHashSet::default());
    while let Some(next) = pending.pop() {
        match operands(next, Prim::And) {
            _ if !seen.insert(next) => {}
            Some((left, right)) => pending.extend([right, left]),
            None => found.push(next.clone()),
        }
    }
    found
}

/// `formula` with every call taken to be safe.
pub fn without_safety(formula: &Expr) -> Expr {
    formula.replace(&mut |term| {
        matches!(callee(term)?.kind(), FunKind::Safe(_) | FunKind::Bytes).then(|| Expr::bool(true))
    })
}
