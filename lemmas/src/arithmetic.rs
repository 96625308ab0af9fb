//! Laws of `/`, `%` and `*` on variables, each proven by the solver before it is used.
//!
//! With these operators left opaque and the laws as triggered facts, goals about variable
//! divisors become linear, so the solver's budget bounds its time on them.

use std::sync::LazyLock;

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Op, Sort};
use oath_kernel::proof::Claim;

use crate::terms::is_literal;

/// A law, and the terms over its variables that call for it.
pub struct Law {
    /// What it says.
    pub claim: Claim,
    /// Alternatives, each a set of terms.
    pub triggers: Vec<Vec<Expr>>,
    /// 0 for the laws of one division, 1 for those of one or two products, 2 for three products.
    pub level: u8,
}

/// Whether `term` divides by, or multiplies two, integers that are not literals.
pub fn is_nonlinear(term: &Expr) -> bool {
    term.sort() == Sort::int()
        && match term.op() {
            Op::Prim(Prim::Div | Prim::Rem) => !is_literal(&term.args()[1]),
            Op::Prim(Prim::Mul) => !term.args().iter().any(is_literal),
            _ => false,
        }
}

/// The law that `claim` states, if it is one.
pub fn law(claim: &Claim) -> Option<&'static Law> {
    LAWS.iter().find(|law| law.claim == *claim)
}

/// All the laws, cheapest first.
pub static LAWS: LazyLock<Vec<Law>> = LazyLock::new(|| {
    let [a, b, p, q] = [0, 1, 2, 3].map(|index| Expr::var(index, Sort::int()));
    let n = |value: i64| Expr::int(value);
    let of = |prim| move |left: &Expr, right: &Expr| left.binary(prim, right);
    let (add, sub, mul, lt, le) =
        (of(Prim::Add), of(Prim::Sub), of(Prim::Mul), of(Prim::Lt), of(Prim::Le));
    let neg = |x: &Expr| sub(&n(0), x);
    let abs = |x: &Expr| lt(x, &n(0)).ite(&neg(x), x);
    let mut laws = Vec::new();
    let mut state = |level, triggers: &[&[&Expr]], body: Expr| {
        let claim =
            Claim::new(vec![Sort::int(); body.scope() as usize], body).expect("a formula over Int");
        let triggers = triggers.iter().map(|set| set.iter().copied().cloned().collect()).collect();
        laws.push(Law { claim, triggers, level });
    };

    let (quotient, remainder) = (a.binary(Prim::Div, &b), a.binary(Prim::Rem, &b));
    let divides: &[&[&Expr]] = &[&[&quotient], &[&remainder]];
    let nonzero = b.equals(&n(0)).negated();
    let signed = le(&n(0), &a).implies(&le(&n(0), &remainder));
    let signed = signed.and(&le(&a, &n(0)).implies(&le(&remainder, &n(0))));
    state(0, divides, nonzero.implies(&lt(&abs(&remainder), &abs(&b)).and(&signed)));
    state(1, divides, nonzero.implies(&a.equals(&add(&mul(&b, &quotient), &remainder))));

    // A multiple of `factor` by `count` is decided near zero, and bounded beyond.
    let multiple = |factor: &Expr, count: &Expr, product: &Expr| {
        let twice = mul(&n(2), factor);
        let beyond =
            |product: &Expr| lt(factor, &n(0)).ite(&le(product, &twice), &le(&twice, product));
        let near =
            (-1..=1).map(|k| count.equals(&n(k)).implies(&product.equals(&mul(&n(k), factor))));
        let far = [
            le(&n(2), count).implies(&beyond(product)),
            le(count, &n(-2)).implies(&beyond(&neg(product))),
        ];
        Expr::all(near.chain(far))
    };
    let (ab, ap, aq) = (mul(&a, &b), mul(&a, &p), mul(&a, &q));
    state(1, &[&[&ab]], ab.equals(&mul(&b, &a)));
    state(1, &[&[&ab]], multiple(&a, &b, &ab));
    state(1, &[&[&ab, &ap]], multiple(&a, &sub(&b, &p), &sub(&ab, &ap)));
    let pq = mul(&p, &q);
    state(
        1,
        &[&[&ab, &pq]],
        p.equals(&neg(&a)).implies(&multiple(&a, &add(&b, &q), &sub(&ab, &pq))),
    );
    state(2, &[&[&ab, &ap, &aq]], multiple(&a, &sub(&sub(&b, &p), &q), &sub(&sub(&ab, &ap), &aq)));
    laws
});
