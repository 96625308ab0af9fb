//! Nonlinear arithmetic, with `*`, `/` and `%` left uninterpreted.
//!
//! Z3's budget does not bound its time on nonlinear integers. So each product is rewritten to a sum
//! of monomials, and the solver reasons linearly about those. Where its model gives them impossible
//! values, two known inequalities are multiplied to rule that out.

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Op, Sort};
use oath_kernel::proof::Claim;
use oath_lemmas::terms::{distinct, is_nonlinear};
use oath_lemmas::tuning::TUNING;
use rustc_hash::FxHashMap;

use super::model::Model;
use super::polynomial::{Monomial, Polynomial};
use super::terms::Id;

const MOST_LITERALS: usize = 32;
const MOST_PRODUCTS: usize = 6;

/// The laws that all of this rests on, in the order of [`arithmetic_laws`].
#[derive(Clone, Copy)]
pub enum Basis {
    /// Equal factors have equal products.
    Substitution,
    /// A product of naturals is natural.
    Sign,
    /// What a quotient and a remainder are.
    Division,
    /// A multiple of a number is zero, that number, its negation, or at least twice as large.
    Multiple,
}

/// An instance of a law, with an identity of polynomials that makes it useful.
pub struct Product {
    pub basis: Basis,
    pub args: Vec<Expr>,
    pub identity: Expr,
    pub level: u8,
}

/// The claims of [`Basis`]. The solver proves each with its own arithmetic.
pub fn arithmetic_laws() -> [Claim; 4] {
    let [a, b, c, d] = [0, 1, 2, 3].map(|index| Expr::var(index, Sort::int()));
    let (zero, times) = (Expr::int(0), |x: &Expr, y| x.binary(Prim::Mul, y));
    let le = |x: &Expr, y: &Expr| x.binary(Prim::Le, y);
    let size = |x: &Expr| le(&zero, x).ite(x, &zero.binary(Prim::Sub, x));
    let (quotient, rest) = (a.binary(Prim::Div, &b), a.binary(Prim::Rem, &b));
    let division = Expr::all([
        a.equals(&times(&b, &quotient).binary(Prim::Add, &rest)),
        size(&rest).binary(Prim::Lt, &size(&b)),
        le(&zero, &a).implies(&le(&zero, &rest)),
        le(&a, &zero).implies(&le(&rest, &zero)),
    ]);
    let (product, by) = (times(&a, &b), |factor: i64| Expr::int(factor).binary(Prim::Mul, &a));
    let beyond = |limit: Expr, is_above: bool| {
        let (low, high) = if is_above { (&limit, &product) } else { (&product, &limit) };
        le(&zero, &a).implies(&le(low, high)).and(&le(&a, &zero).implies(&le(high, low)))
    };
    let near =
        [-1, 0, 1].map(|factor| b.equals(&Expr::int(factor)).implies(&product.equals(&by(factor))));
    let far = [
        le(&Expr::int(2), &b).implies(&beyond(by(2), true)),
        le(&b, &Expr::int(-2)).implies(&beyond(by(-2), false)),
    ];
    [
        a.equals(&c).and(&b.equals(&d)).implies(&times(&a, &b).equals(&times(&c, &d))),
        le(&zero, &a).and(&le(&zero, &b)).implies(&le(&zero, &times(&a, &b))),
        b.equals(&zero).negated().implies(&division),
        Expr::all(near.into_iter().chain(far)),
    ]
    .map(|body| {
        Claim::new(vec![Sort::int(); body.scope() as usize], body).expect("a formula over Int")
    })
}

impl Model {
    /// The instances that give each relevant quotient its meaning and each product its normal form.
    pub fn normal_products(&self) -> Vec<Product> {
        let nonlinear = self.relevant.iter().filter(|id| is_nonlinear(&self.terms[**id].expr));
        let product = |id: &Id| {
            let term = &self.terms[*id];
            if *term.expr.op() != Op::Prim(Prim::Mul) {
                let (args, identity) = (term.expr.args().to_vec(), Expr::bool(true));
                return Some(Product { basis: Basis::Division, args, identity, level: term.level });
            }
            let (left, right) = (
                self.expand(term.args[0], &mut vec![*id])?,
                self.expand(term.args[1], &mut vec![*id])?,
            );
            let (factors, identity) = self.multiplied(&left, &right)?;
            let is_normal = left.times(&right)?.expr(&self.terms) == term.expr;
            let args = [term.expr.args(), &factors].concat();
            (!is_normal).then_some(Product {
                basis: Basis::Substitution,
                args,
                identity,
                level: term.level,
            })
        };
        nonlinear.filter_map(product).collect()
    }

    /// Two remainders by one divisor differ by a multiple of it, which their quotients say.
    pub fn multiples(&self) -> Vec<Product> {
        let parts = |id: &Id| {
            let expanded = |id| self.expand(id, &mut Vec::new());
            let term = Some(&self.terms[*id]).filter(|term| is_nonlinear(&term.expr))?;
            let (dividend, divisor) = (expanded(term.args[0])?, expanded(term.args[1])?);
            let mut quotient = expanded(*id)?.plus(-1, &dividend.whole_part(&divisor))?;
            // A factor that was reduced first has lost a multiple of the divisor.
            for &rest in self.with_head(&Op::Prim(Prim::Rem)) {
                let cofactor = dividend.whole_part(&expanded(rest)?);
                if cofactor.0.keys().any(|monomial| !monomial.is_empty())
                    && expanded(self.terms[rest].args[1])? == divisor
                {
                    quotient = quotient.plus(1, &self.quotient_of(rest)?.times(&cofactor)?)?;
                }
            }
            let hidden = self.hidden_multiples(&dividend, &divisor)?;
            Some((quotient.plus(-1, &hidden)?, divisor, term.level))
        };
        let quotients = self.with_head(&Op::Prim(Prim::Div));
        let quotients: Vec<_> = quotients.iter().filter_map(parts).take(MOST_PRODUCTS).collect();
        let mut found = Vec::new();
        for (at, (quotient, divisor, level)) in quotients.iter().enumerate() {
            let mut factors = vec![(Some(quotient.clone()), *level)];
            for (other, by, own) in &quotients[..at] {
                let sign = [1, -1]
                    .into_iter()
                    .find(|sign| Polynomial::default().plus(*sign, by).as_ref() == Some(divisor));
                factors.extend(sign.map(|sign| {
                    (quotient.clone().plus(-sign, other), level.max(own) + TUNING.wide_level)
                }));
            }
            found.extend(factors.into_iter().filter_map(|(factor, level)| {
                let (args, identity) = self.multiplied(divisor, &factor?)?;
                Some(Product { basis: Basis::Multiple, args: args.into(), identity, level })
            }));
        }
        found
    }

    /// How often `divisor` goes into `dividend` by way of the numbers that it divides in this branch.
    fn hidden_multiples(&self, dividend: &Polynomial, divisor: &Polynomial) -> Option<Polynomial> {
        let expanded = |id| self.expand(id, &mut Vec::new());
        let side = |rest: Id, at: usize| expanded(self.terms[rest].args[at]);
        let (rests, mut found) = (self.with_head(&Op::Prim(Prim::Rem)), Polynomial::default());
        for &exact in rests.iter().filter(|rest| self.number(**rest) == Some(0)) {
            let (multiple, by) = side(exact, 0).zip(side(exact, 1))?;
            let is_other = by == *divisor && multiple != *dividend;
            let Some(times) = self.quotient_of(exact).filter(|_| is_other) else { continue };
            let mut count = dividend.whole_part(&multiple);
            // A remainder by that number has lost a multiple of it.
            for &rest in rests.iter().filter(|rest| side(**rest, 1).as_ref() == Some(&multiple)) {
                let cofactor = dividend.whole_part(&expanded(rest)?);
                count = count
                    .plus(-1, &self.quotient_of(rest).unwrap_or_default().times(&cofactor)?)?;
            }
            found = found.plus(1, &count.times(&times)?)?;
        }
        Some(found)
    }

    /// The quotient that goes with the remainder `rest`, if it bears on this branch.
    fn quotient_of(&self, rest: Id) -> Option<Polynomial> {
        let args = self.terms[rest].expr.args();
        let id = self.terms.find(&args[0].binary(Prim::Div, &args[1]));
        self.expand(id.filter(|id| self.is_relevant(*id))?, &mut Vec::new())
    }

    fn multiplied(&self, left: &Polynomial, right: &Polynomial) -> Option<([Expr; 2], Expr)> {
        let factors = [left, right].map(|factor| factor.expr(&self.terms));
        let identity =
            factors[0].binary(Prim::Mul, &factors[1]).equals(&left.times(right)?.expr(&self.terms));
        Some((factors, identity))
    }

    /// `id` as a polynomial, with calls replaced by the sums that they equal in this branch.
    fn expand(&self, id: Id, open: &mut Vec<Id>) -> Option<Polynomial> {
        self.count(4);
        let is_arithmetic = |id: &Id| {
            matches!(
                self.terms[*id].expr.op(),
                Op::Int(_) | Op::Prim(Prim::Add | Prim::Sub | Prim::Neg | Prim::Mul)
            )
        };
        let members = || self.members(id).iter().copied();
        let atom = members()
            .filter(|id| !is_arithmetic(id) && *self.terms[*id].expr.op() != Op::Ite)
            .min();
        let literal = members().find(|id| matches!(self.terms[*id].expr.op(), Op::Int(_)));
        let is_given = atom
            .is_some_and(|atom| !matches!(self.terms[atom].expr.op(), Op::Call(_) | Op::Sel(..)));
        let is_open =
            open.iter().any(|outer| self.class(*outer) == self.class(id)) || open.len() > 12;
        let chosen = match literal {
            _ if is_arithmetic(&id) => id,
            Some(literal) => literal,
            None => match members().filter(is_arithmetic).min().filter(|_| !is_given && !is_open) {
                Some(sum) => sum,
                None => return Some(Polynomial::of(&[atom.unwrap_or(id)])),
            },
        };
        let term = &self.terms[chosen];
        open.push(chosen);
        let args: Option<Vec<_>> = term.args.iter().map(|arg| self.expand(*arg, open)).collect();
        open.pop();
        match (term.expr.op(), args?.as_slice()) {
            (Op::Prim(Prim::Add), [left, right]) => left.clone().plus(1, right),
            (Op::Prim(Prim::Sub), [left, right]) => left.clone().plus(-1, right),
            (Op::Prim(Prim::Mul), [left, right]) => left.times(right),
            (_, [inner]) => Polynomial::default().plus(-1, inner),
            _ => self.number(chosen).map(Polynomial::constant),
        }
    }

    /// Products of what is known that this model breaks.
    pub fn broken_products(&self) -> Vec<Product> {
        let mut monomials: Vec<(Monomial, Id)> = Vec::new();
        for &id in self
            .with_head(&Op::Prim(Prim::Mul))
            .iter()
            .filter(|id| is_nonlinear(&self.terms[**id].expr))
        {
            let single = self.expand(id, &mut Vec::new()).and_then(|sum| {
                let monomial =
                    sum.0.keys().next().filter(|monomial| sum == Polynomial::of(monomial))?;
                (monomial.len() > 1).then(|| monomial.clone())
            });
            monomials.extend(single.map(|monomial| (monomial, id)));
        }
        if monomials.is_empty() {
            return Vec::new();
        }
        let ids: FxHashMap<&Monomial, Id> =
            monomials.iter().map(|(monomial, id)| (monomial, *id)).collect();
        let value = |monomial: &Monomial| match monomial.as_slice() {
            [] => Some(1),
            [atom] => self.number(*atom),
            _ => self.number(*ids.get(monomial)?),
        };
        let atoms = distinct(monomials.iter().flat_map(|(monomial, _)| monomial.clone()));
        let cofactors = |atom: Id| -> Vec<Polynomial> {
            let without = |(monomial, _): &(Monomial, Id)| {
                let mut rest = monomial.clone();
                rest.remove(monomial.iter().position(|own| *own == atom)?);
                Some(Polynomial::of(&rest))
            };
            distinct(monomials.iter().filter_map(without))
        };
        let (naturals, zeros) = self.known_signs(&atoms);
        let mut found: Vec<(usize, Product)> = Vec::new();
        let mut consider = |basis: Basis,
                            left: &Polynomial,
                            right: &Polynomial,
                            plainness: usize| {
            self.count(left.0.len() * right.0.len());
            let product = left.times(right)?;
            let is_new = |monomial: &&Monomial| monomial.len() > 1 && !ids.contains_key(monomial);
            let (new, old) = (
                product.0.keys().filter(is_new).count(),
                product.0.keys().filter(|monomial| ids.contains_key(monomial)).count(),
            );
            let is_wanted = match (basis, product.value(value)) {
                (Basis::Sign, Some(value)) => value < 0,
                (_, Some(value)) => value != 0,
                (Basis::Sign, None) => new == 1 && old > 1 && plainness < 2,
                (_, None) => new <= 2 && old > 0,
            };
            let ([left, right], identity) = is_wanted.then(|| self.multiplied(left, right))??;
            let args = match basis {
                Basis::Sign => vec![left, right],
                _ => vec![left, right.clone(), Expr::int(0), right],
            };
            let inner = product
                .0
                .keys()
                .filter_map(|monomial| ids.get(monomial))
                .map(|id| self.terms[*id].level)
                .max();
            let level = if new == 0 {
                0
            } else {
                inner.unwrap_or(0) + TUNING.wide_level + u8::from(matches!(basis, Basis::Sign))
            };
            found.push((plainness, Product { basis, args, identity, level }));
            Some(())
        };
        let multipliers = distinct(atoms.iter().flat_map(|atom| cofactors(*atom)));
        for (zero, multiplier) in
            zeros.iter().flat_map(|zero| multipliers.iter().map(move |by| (zero, by)))
        {
            consider(Basis::Substitution, zero, multiplier, 0);
        }
        for (at, left) in naturals.iter().enumerate() {
            naturals[..=at].iter().for_each(|right| _ = consider(Basis::Sign, left, right, 0));
        }
        for &atom in &atoms {
            let own = bounds(&Polynomial::of(&[atom]), value);
            for (sign, known) in
                own.iter().flat_map(|sign| naturals.iter().map(move |known| (sign, known)))
            {
                consider(Basis::Sign, sign, known, 1);
            }
            for sum in signed_sums(&cofactors(atom)) {
                for (sign, bound) in bounds(&sum, value)
                    .iter()
                    .flat_map(|bound| own.iter().map(move |sign| (sign, bound)))
                {
                    consider(Basis::Sign, sign, bound, 1 + sum.0.len());
                }
            }
        }
        found.sort_by_key(|(plainness, product)| (*plainness, product.identity.size()));
        let (broken, new): (Vec<_>, Vec<_>) =
            found.into_iter().map(|(_, product)| product).partition(|product| product.level == 0);
        broken.into_iter().take(MOST_PRODUCTS).chain(new).collect()
    }

    /// The polynomials over `atoms` that this branch's tests make natural, and those they make zero.
    fn known_signs(&self, atoms: &[Id]) -> (Vec<Polynomial>, Vec<Polynomial>) {
        let (mut naturals, mut zeros) = (Vec::new(), Vec::new());
        for term in self.relevant.iter().map(|id| (&self.terms[*id], self.number(*id))) {
            let (&Op::Prim(prim @ (Prim::Lt | Prim::Le | Prim::Eq)), Some(truth)) =
                (term.0.expr.op(), term.1)
            else {
                continue;
            };
            if term.0.expr.args()[0].sort() != Sort::int() {
                continue;
            }
            let side = |at: usize| self.expand(term.0.args[at], &mut Vec::new());
            let gap = || match (prim, truth == 1) {
                (Prim::Eq, false) => None,
                (_, true) => side(1)?
                    .plus(-1, &side(0)?)?
                    .plus(-i128::from(prim == Prim::Lt), &Polynomial::constant(1)),
                (_, false) => side(0)?
                    .plus(-1, &side(1)?)?
                    .plus(-i128::from(prim == Prim::Le), &Polynomial::constant(1)),
            };
            let gap = gap().filter(|gap| gap.0.keys().flatten().any(|atom| atoms.contains(atom)));
            if prim == Prim::Eq { zeros.extend(gap) } else { naturals.extend(gap) }
        }
        let few = |all: Vec<Polynomial>| distinct(all).into_iter().take(MOST_LITERALS).collect();
        (few(naturals), few(zeros))
    }
}

/// The tightest bounds near zero that `sum` has in the model, each as a polynomial that is natural.
fn bounds(sum: &Polynomial, value: impl Fn(&Monomial) -> Option<i128>) -> Vec<Polynomial> {
    let Some(own) = sum.value(value) else { return Vec::new() };
    let from = |sign: i128, limit: i128| Polynomial::constant(-limit).plus(sign, sum);
    let sides = [1, -1].into_iter().filter(|sign| own.saturating_mul(*sign) >= -1);
    let limits = sides
        .flat_map(|sign| distinct([0, 1].map(|most| (sign, own.saturating_mul(sign).min(most)))));
    limits.filter_map(|(sign, limit)| from(sign, limit)).collect()
}

/// Each sum or difference of up to three of `parts`, up to its sign.
fn signed_sums(parts: &[Polynomial]) -> Vec<Polynomial> {
    let mut sums: Vec<Polynomial> = Vec::new();
    for part in parts.iter().take(5) {
        let short = sums.iter().filter(|sum| sum.0.len() < 3);
        let longer: Vec<_> = short
            .flat_map(|sum| [1, -1].map(|sign| sum.clone().plus(sign, part)))
            .flatten()
            .collect();
        sums.extend(longer.into_iter().chain([part.clone()]));
    }
    sums
}
