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
    /// What it is about.
    pub kind: Kind,
}

/// The families of laws, in the order in which they are offered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The sign and size of a remainder.
    Range,
    /// How nearby dividends and divisors compare. These follow from the other families.
    Shift,
    /// Division as a product, and how two products compare.
    Product,
    /// How three products compare, of which there are many instances.
    Sum,
}

/// The laws of these kinds.
pub fn laws(kinds: &[Kind]) -> Vec<Claim> {
    LAWS.iter().filter(|law| kinds.contains(&law.kind)).map(|law| law.claim.clone()).collect()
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

static LAWS: LazyLock<Vec<Law>> = LazyLock::new(|| {
    let [a, b, p, q] = [0, 1, 2, 3].map(|index| Expr::var(index, Sort::int()));
    let n = |value: i64| Expr::int(value);
    let of = |prim| move |left: &Expr, right: &Expr| left.binary(prim, right);
    let (add, sub, mul, lt, le) =
        (of(Prim::Add), of(Prim::Sub), of(Prim::Mul), of(Prim::Lt), of(Prim::Le));
    let neg = |x: &Expr| sub(&n(0), x);
    let abs = |x: &Expr| lt(x, &n(0)).ite(&neg(x), x);
    let mut laws = Vec::new();
    let mut state = |kind, triggers: &[&[&Expr]], body: Expr| {
        let claim =
            Claim::new(vec![Sort::int(); body.scope() as usize], body).expect("a formula over Int");
        let triggers = triggers.iter().map(|set| set.iter().copied().cloned().collect()).collect();
        laws.push(Law { claim, triggers, kind });
    };

    let (quotient, remainder) = (a.binary(Prim::Div, &b), a.binary(Prim::Rem, &b));
    let divides: &[&[&Expr]] = &[&[&quotient], &[&remainder]];
    let nonzero = b.equals(&n(0)).negated();
    let signed = le(&n(0), &a).implies(&le(&n(0), &remainder));
    let signed = signed.and(&le(&a, &n(0)).implies(&le(&remainder, &n(0))));
    state(Kind::Range, divides, nonzero.implies(&lt(&abs(&remainder), &abs(&b)).and(&signed)));
    state(
        Kind::Product,
        divides,
        nonzero.implies(&a.equals(&add(&mul(&b, &quotient), &remainder))),
    );

    let is = |quotient: &Expr, q: &Expr, remainder: &Expr, r: &Expr| {
        quotient.equals(q).and(&remainder.equals(r))
    };
    let near_zero = (-1..=1).map(|k| {
        let rest = sub(&a, &mul(&n(k), &b));
        let fits = lt(&abs(&rest), &abs(&b))
            .and(&le(&abs(&rest), &abs(&a)).and(&le(&abs(&mul(&n(k), &b)), &abs(&a))));
        fits.implies(&is(&quotient, &n(k), &remainder, &rest))
    });
    state(Kind::Shift, divides, Expr::all(near_zero));
    let (p_quotient, p_remainder) = (p.binary(Prim::Div, &b), p.binary(Prim::Rem, &b));
    let both: &[&[&Expr]] = &[&[&remainder, &p_remainder]];
    let stepped = is(&p_quotient, &add(&quotient, &n(1)), &p_remainder, &remainder);
    let crossed = is(&p_quotient, &quotient, &p_remainder, &add(&remainder, &b));
    state(Kind::Shift, both, nonzero.and(&p.equals(&add(&a, &b))).implies(&stepped.or(&crossed)));
    for k in -1..=1 {
        let whole = p.equals(&add(&sub(&a, &remainder), &mul(&n(k), &b)));
        let exact = is(&p_quotient, &add(&quotient, &n(k)), &p_remainder, &n(0));
        state(Kind::Shift, &[&[&remainder, &p_quotient]], nonzero.and(&whole).implies(&exact));
    }
    let (by_p, rest_by_p) = (a.binary(Prim::Div, &p), a.binary(Prim::Rem, &p));
    let mirrored = is(&by_p, &neg(&quotient), &rest_by_p, &remainder);
    state(
        Kind::Shift,
        &[&[&remainder, &rest_by_p]],
        nonzero.and(&p.equals(&neg(&b))).implies(&mirrored),
    );
    let congruent = (-1..=1).map(|k| p_remainder.equals(&add(&remainder, &mul(&n(k), &b))));
    let congruent = congruent.fold(Expr::bool(false), |any, case| any.or(&case));
    for multiple in [mul(&q, &b), mul(&b, &q)] {
        let shifted = nonzero.and(&p.equals(&add(&a, &multiple)));
        state(Kind::Shift, &[&[&remainder, &p_remainder, &multiple]], shifted.implies(&congruent));
    }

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
    state(Kind::Product, &[&[&ab]], ab.equals(&mul(&b, &a)));
    state(Kind::Product, &[&[&ab]], multiple(&a, &b, &ab));
    state(Kind::Product, &[&[&ab, &ap]], multiple(&a, &sub(&b, &p), &sub(&ab, &ap)));
    let pq = mul(&p, &q);
    state(
        Kind::Product,
        &[&[&ab, &pq]],
        p.equals(&neg(&a)).implies(&multiple(&a, &add(&b, &q), &sub(&ab, &pq))),
    );
    state(
        Kind::Sum,
        &[&[&ab, &ap, &aq]],
        multiple(&a, &sub(&sub(&b, &p), &q), &sub(&sub(&ab, &ap), &aq)),
    );
    laws
});
