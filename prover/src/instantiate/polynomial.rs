//! Polynomials whose atoms are the terms of a dialogue.

use std::collections::BTreeMap;

use oath_kernel::lang::Prim;
use oath_kernel::logic::Expr;
use smallvec::SmallVec;

use super::terms::{Id, Terms};

const MOST_MONOMIALS: usize = 40;
const HIGHEST_DEGREE: usize = 5;

/// Atoms in order, each as often as its power.
pub type Monomial = SmallVec<[Id; 4]>;

/// No coefficient is zero. Operations give `None` where the result would be too large.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Polynomial(pub BTreeMap<Monomial, i128>);

impl Polynomial {
    pub fn constant(value: i128) -> Self {
        Self((value != 0).then(|| (Monomial::new(), value)).into_iter().collect())
    }

    pub fn of(atoms: &[Id]) -> Self {
        Self([(atoms.into(), 1)].into())
    }

    fn add_term(&mut self, monomial: Monomial, coefficient: i128) -> Option<()> {
        let sum = self.0.remove(&monomial).unwrap_or(0).checked_add(coefficient)?;
        let fits = monomial.len() <= HIGHEST_DEGREE && self.0.len() < MOST_MONOMIALS;
        self.0.extend((sum != 0).then_some((monomial, sum)));
        fits.then_some(())
    }

    /// `self + factor * other`.
    pub fn plus(mut self, factor: i128, other: &Self) -> Option<Self> {
        for (monomial, coefficient) in &other.0 {
            self.add_term(monomial.clone(), coefficient.checked_mul(factor)?)?;
        }
        Some(self)
    }

    pub fn times(&self, other: &Self) -> Option<Self> {
        let mut product = Self::default();
        for ((left, a), (right, b)) in
            self.0.iter().flat_map(|left| other.0.iter().map(move |right| (left, right)))
        {
            let mut monomial: Monomial = left.iter().chain(right).copied().collect();
            monomial.sort_unstable();
            product.add_term(monomial, a.checked_mul(*b)?)?;
        }
        Some(product)
    }

    /// The terms that `divisor` divides, divided by it, if it is a single atom.
    pub fn whole_part(&self, divisor: &Self) -> Self {
        let atom = divisor.0.keys().flatten().next().filter(|atom| *divisor == Self::of(&[**atom]));
        let divided = |(monomial, coefficient): (&Monomial, &i128)| {
            let mut rest = monomial.clone();
            rest.remove(monomial.iter().position(|own| Some(own) == atom)?);
            Some((rest, *coefficient))
        };
        Self(self.0.iter().filter_map(divided).collect())
    }

    /// Its value, given that of each monomial.
    pub fn value(&self, of: impl Fn(&Monomial) -> Option<i128>) -> Option<i128> {
        let add = |sum: i128, (monomial, coefficient): (&Monomial, &i128)| {
            sum.checked_add(of(monomial)?.checked_mul(*coefficient)?)
        };
        self.0.iter().try_fold(0, add)
    }

    pub fn expr(&self, terms: &Terms) -> Expr {
        let term = |(monomial, coefficient): (&Monomial, &i128)| {
            let atoms = monomial.iter().rev().map(|atom| terms[*atom].expr.clone());
            match (atoms.reduce(|rest, atom| atom.binary(Prim::Mul, &rest)), coefficient) {
                (Some(product), 1) => product,
                (Some(product), _) => Expr::int(*coefficient).binary(Prim::Mul, &product),
                (None, _) => Expr::int(*coefficient),
            }
        };
        self.0
            .iter()
            .rev()
            .map(term)
            .reduce(|sum, term| sum.binary(Prim::Add, &term))
            .unwrap_or_else(|| Expr::int(0))
    }
}

#[test]
fn a_difference_of_squares_cancels() {
    let (x, y) = (Polynomial::of(&[0]), Polynomial::of(&[1]));
    let product = x.clone().plus(1, &y).unwrap().times(&x.plus(-1, &y).unwrap());
    assert_eq!(product, Polynomial::of(&[0, 0]).plus(-1, &Polynomial::of(&[1, 1])));
}
