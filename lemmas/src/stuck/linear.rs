//! A normal form for sums of integers, so that equal terms on two sides cancel.

use num_traits::ToPrimitive;
use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Op, Sort};

use crate::terms::{negation, operands};

#[derive(Default)]
struct Sum {
    terms: Vec<(Expr, i64)>,
    constant: i64,
}

impl Sum {
    fn add(&mut self, expr: &Expr, factor: i64) -> Option<()> {
        let number = |expr: &Expr| if let Op::Int(n) = expr.op() { n.to_i64() } else { None };
        match (expr.op(), expr.args()) {
            (Op::Int(n), _) => {
                self.constant = self.constant.checked_add(n.to_i64()?.checked_mul(factor)?)?;
            }
            (Op::Prim(prim @ (Prim::Add | Prim::Sub)), [left, right]) => {
                self.add(left, factor)?;
                self.add(right, if *prim == Prim::Add { factor } else { factor.checked_neg()? })?;
            }
            (Op::Prim(Prim::Neg), [inner]) => self.add(inner, factor.checked_neg()?)?,
            (Op::Prim(Prim::Mul), [left, right]) if number(left).or(number(right)).is_some() => {
                let (scale, inner) =
                    number(left).map(|n| (n, right)).or(number(right).map(|n| (n, left)))?;
                self.add(inner, factor.checked_mul(scale)?)?;
            }
            _ => match self.terms.iter_mut().find(|(known, _)| known == expr) {
                Some((_, count)) => *count = count.checked_add(factor)?,
                None => self.terms.push((expr.clone(), factor)),
            },
        }
        Some(())
    }

    /// The sum of the parts with this sign, made positive.
    fn side(&self, sign: i64) -> Option<Expr> {
        let scaled = |(term, count): &(Expr, i64)| match count.unsigned_abs() {
            1 => term.clone(),
            count => Expr::int(count).binary(Prim::Mul, term),
        };
        let terms = self.terms.iter().filter(|(_, count)| count.signum() == sign).map(scaled);
        let constant =
            (self.constant.signum() == sign).then(|| Expr::int(self.constant.unsigned_abs()));
        terms.chain(constant).reduce(|sum, term| sum.binary(Prim::Add, &term))
    }
}

/// `expr` in normal form, if it is a small sum or a comparison of two.
pub fn normalise(expr: &Expr) -> Option<Expr> {
    let Op::Prim(prim) = *expr.op() else { return None };
    if expr.args()[0].sort() != Sort::int() || expr.size() > 500 {
        return None;
    }
    let mut sum = Sum::default();
    let side = |sum: &Sum, sign| sum.side(sign).unwrap_or_else(|| Expr::int(0));
    match prim {
        Prim::Add | Prim::Sub | Prim::Neg => {
            sum.add(expr, 1)?;
            sum.terms.sort_by_key(|(term, _)| term.digest());
            let plus = side(&sum, 1);
            Some(sum.side(-1).map_or(plus.clone(), |minus| plus.binary(Prim::Sub, &minus)))
        }
        Prim::Eq | Prim::Lt | Prim::Le => {
            sum.add(&expr.args()[0], 1)?;
            sum.add(&expr.args()[1], -1)?;
            sum.terms.sort_by_key(|(term, _)| term.digest());
            let (left, right) = (side(&sum, 1), side(&sum, -1));
            // One spelling for each comparison, so that a fact decides its opposite too.
            Some(if prim == Prim::Lt {
                right.binary(Prim::Le, &left).negated()
            } else {
                left.binary(prim, &right)
            })
        }
        _ => None,
    }
}

/// Whether two of `literals` are bounds on one sum that leave no integer between them.
pub(super) fn clash<'a>(literals: impl Iterator<Item = &'a Expr>) -> bool {
    // Each bound as a sum that is at least zero.
    let slack = |literal: &Expr| {
        let (atom, sign) = negation(literal).map_or((literal, 1), |atom| (atom, -1));
        let (low, high) = operands(atom, Prim::Le)
            .filter(|(low, _)| low.sort() == Sort::int() && atom.size() < 200)?;
        let mut sum = Sum { constant: sign.min(0), ..Sum::default() };
        sum.add(high, sign)?;
        sum.add(low, -sign)?;
        sum.terms.retain(|(_, count)| *count != 0);
        Some(sum)
    };
    let slacks: Vec<Sum> = literals.filter_map(slack).collect();
    let clashes = |a: &Sum, b: &Sum| {
        a.constant.saturating_add(b.constant) < 0
            && a.terms.len() == b.terms.len()
            && a.terms
                .iter()
                .all(|(term, count)| b.terms.contains(&(term.clone(), count.saturating_neg())))
    };
    slacks.iter().enumerate().any(|(at, a)| slacks[..at].iter().any(|b| clashes(a, b)))
}
