//! Conclusions that are fitted to the rows: affine equations, bounds by sums, and whole terms.

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Op, Sort};

use super::super::affine::{Fit, fit};
use super::super::bits::Bits;
use super::super::clause::Conclusion;
use super::{Number, Study, is_sum};
use crate::conjecture::bank::{Bank, Column, ROWS};
use crate::terms::{callee, distinct, is_ctor, is_recursive, unfolded, variables};
use crate::testing::Val;

const MOST_TARGETS: usize = 5;
const MOST_COLUMNS: usize = 12;
/// Fewer rows than this fit too many equations.
const LEAST_ROWS: u32 = 24;

impl Study<'_> {
    /// Sets of rows on which to fit: all, the traced, and those that are like the failing branch.
    fn situations(&self) -> Vec<Bits> {
        let all = Bits::of(self.table.rows.len(), |_| true);
        let narrowed = |start: Bits| {
            let narrow = |rows: Bits, test: &Bits| {
                Some(rows.and(*test)).filter(|rows| rows.len() >= LEAST_ROWS).unwrap_or(rows)
            };
            self.tests.iter().fold(start, narrow)
        };
        let sets = [all, self.table.traced, narrowed(all), narrowed(self.table.traced)];
        let mut sets = distinct(sets.into_iter().chain(self.tests.iter().copied().take(8)));
        sets.retain(|rows| rows.len() >= LEAST_ROWS);
        sets
    }

    pub(super) fn equations(&mut self) {
        let (numbers, situations) = (std::mem::take(&mut self.numbers), self.situations());
        let mut atoms: Vec<&Number> =
            numbers.iter().filter(|number| !is_sum(&number.term)).collect();
        atoms.sort_by_key(|number| (number.is_about, number.weight));
        let targets = atoms.iter().filter(|number| number.is_about && number.in_model.is_some());
        for (rank, target) in targets.take(MOST_TARGETS).enumerate() {
            let mut fitted: Vec<Bits> = Vec::new();
            for situation in &situations {
                let defined = |number: &Number| {
                    Bits::of(number.values.len(), |row| number.values[row].is_some())
                };
                let situation = situation.and(defined(target));
                if fitted.iter().any(|good| situation.is_within(*good)) {
                    continue;
                }
                let rows: Vec<usize> = situation.spread(40).collect();
                let is_usable = |other: &&&Number| {
                    let has = rows.iter().filter(|row| other.values[**row].is_some()).count();
                    other.term != target.term && has * 10 >= rows.len() * 9
                };
                let (about, plain): (Vec<&Number>, Vec<&Number>) =
                    atoms.iter().filter(is_usable).partition(|other| other.is_about);
                // An equation among several results is found once, for the last of them.
                let earlier =
                    about.into_iter().take(if rank + 1 == MOST_TARGETS { 6 } else { rank });
                let others: Vec<&Number> =
                    plain.into_iter().take(MOST_COLUMNS).chain(earlier).collect();
                let columns: Vec<_> = others.iter().map(|other| &*other.values).collect();
                self.explorer.tester.machine.work +=
                    (rows.len() * columns.len().pow(2)) as u64 / 20;
                fitted.extend(
                    fit(&target.values, &columns, &rows)
                        .and_then(|fit| self.affine(target, &others, &fit)),
                );
            }
        }
        self.numbers = numbers;
        if self.setting.synthesise && !self.is_of_run() {
            self.whole_terms(&situations);
        }
    }

    /// Proposes the equation, and returns where it holds.
    fn affine(&mut self, target: &Number, others: &[&Number], fit: &Fit) -> Option<Bits> {
        let mut parts: Vec<(i64, &Number)> =
            fit.coefficients.iter().copied().zip(others.iter().copied()).collect();
        parts.retain(|(coefficient, _)| *coefficient != 0);
        parts.push((-fit.scale, target));
        if parts.len() > 6 {
            return None;
        }
        let side = |sign: i64| {
            let scaled =
                parts.iter().rev().filter(|(coefficient, _)| coefficient.signum() == sign).map(
                    |(coefficient, number)| match coefficient.abs() {
                        1 => number.term.clone(),
                        factor => Expr::int(factor).binary(Prim::Mul, &number.term),
                    },
                );
            let constant = (fit.constant.signum() == sign).then(|| Expr::int(fit.constant.abs()));
            scaled
                .chain(constant)
                .reduce(|sum, term| sum.binary(Prim::Add, &term))
                .unwrap_or_else(|| Expr::int(0))
        };
        let formula = side(-1).equals(&side(1));
        let residue = |row: usize| {
            let add = |sum: i64, (factor, number): &(i64, &Number)| {
                sum.checked_add(number.values[row]?.checked_mul(*factor)?)
            };
            parts.iter().try_fold(fit.constant, add)
        };
        let count = target.values.len();
        let (good, bad) = (
            Bits::of(count, |row| residue(row) == Some(0)),
            Bits::of(count, |row| residue(row).is_some_and(|rest| rest != 0)),
        );
        if self.truth(&formula) != Some(true) {
            let weight =
                target.weight + parts.iter().map(|(_, number)| number.weight).sum::<i32>() / 3 - 2;
            self.conclusions.push(Conclusion { formula, good, bad, weight });
        }
        Some(good)
    }

    /// `a + b <= c + constant` and its like, where the model breaks it and the usual rows reach it.
    pub(super) fn sum_bounds(&mut self) {
        let count = self.table.rows.len();
        let usual = Some(self.table.traced)
            .filter(|rows| rows.len() >= LEAST_ROWS)
            .unwrap_or_else(|| Bits::of(count, |_| true));
        let rows: Vec<usize> = usual.rows().collect();
        let atoms: Vec<&Number> = self
            .numbers
            .iter()
            .filter(|number| number.in_model.is_some() && !is_sum(&number.term))
            .take(10)
            .collect();
        for (at, a) in atoms.iter().enumerate() {
            for (b, c) in atoms[..=at].iter().flat_map(|b| atoms.iter().map(move |c| (b, c))) {
                if c.term == a.term
                    || c.term == b.term
                    || ![a, b, c].iter().any(|number| number.is_about)
                {
                    continue;
                }
                let excess = |a: Option<i64>, b: Option<i64>, c: Option<i64>| {
                    a?.checked_add(b?)?.checked_sub(c?)
                };
                let at_row = |row: usize| excess(a.values[row], b.values[row], c.values[row]);
                for sign in [1, -1] {
                    let Some(in_model) =
                        excess(a.in_model, b.in_model, c.in_model).map(|n| n * sign)
                    else {
                        continue;
                    };
                    let mut seen = rows.iter().filter_map(|row| at_row(*row)).map(|n| n * sign);
                    self.explorer.tester.machine.work += 2;
                    let most = seen
                        .try_fold(i64::MIN, |most, n| (n < in_model.min(3)).then_some(most.max(n)));
                    let Some(most) = most.filter(|most| *most >= -2) else { continue };
                    // Each term must matter: the bound is reached at several values of each.
                    let reached: Vec<usize> = rows
                        .iter()
                        .copied()
                        .filter(|row| at_row(*row) == Some(most * sign))
                        .collect();
                    if [a, b, c].iter().any(|number| {
                        distinct(reached.iter().map(|row| number.values[*row])).len() < 2
                    }) {
                        continue;
                    }
                    let sum = a.term.binary(Prim::Add, &b.term);
                    if !self.is_apt(&sum.equals(&c.term)) {
                        continue;
                    }
                    let (low, high) = if sign == 1 { (&sum, &c.term) } else { (&c.term, &sum) };
                    let high = if most == 0 {
                        high.clone()
                    } else {
                        high.binary(Prim::Add, &Expr::int(most))
                    };
                    let [good, bad] = [true, false].map(|holds| {
                        Bits::of(count, |row| {
                            at_row(row).is_some_and(|n| (n * sign <= most) == holds)
                        })
                    });
                    let weight = 5 + (a.weight + b.weight + c.weight) * 2 / 3;
                    self.conclusions.push(Conclusion {
                        formula: low.binary(Prim::Le, &high),
                        good,
                        bad,
                        weight,
                    });
                }
            }
        }
    }

    /// Small terms that equal the result, or a view of it, in the narrowest situations.
    fn whole_terms(&mut self, situations: &[Bits]) {
        let is_target = |term: &&Expr| {
            self.is_about(term)
                && !is_ctor(term)
                && !matches!(term.op(), Op::Sel(..) if is_recursive(term.args()[0].sort()))
        };
        let ints =
            self.numbers.iter().map(|number| &number.term).filter(|term| callee(term).is_some());
        let mut targets: Vec<Expr> = self
            .objects
            .iter()
            .chain(ints)
            .filter(is_target)
            .filter(|term| !term.sort().holds_function())
            .cloned()
            .collect();
        targets.sort_by_cached_key(|term| self.weight(term));
        targets.truncate(4);
        let mut given = distinct(targets.iter().flat_map(variables));
        let is_leaf = |term: &&Expr| {
            matches!(term.op(), Op::Lambda(_)) || (is_ctor(term) && term.scope() == 0)
        };
        given.extend(targets.iter().flat_map(Expr::subterms).filter(is_leaf).cloned());
        let is_view = |term: &&Expr| {
            !self.is_about(term)
                && !term.args().is_empty()
                && variables(term).iter().all(|variable| given.contains(variable))
        };
        let views: Vec<Expr> = self.objects.iter().filter(is_view).take(4).cloned().collect();
        let given = distinct(given.into_iter().chain(views));
        for situation in situations.iter().skip(1).take(2) {
            let mut rows: Vec<usize> = situation.spread(ROWS).collect();
            rows.truncate(ROWS);
            let inputs: Vec<Vec<Val>> =
                rows.iter().map(|row| self.table.rows[*row].clone()).collect();
            let bank = Bank::new(
                &mut self.explorer.tester.machine,
                &self.explorer.signature,
                &given,
                &inputs,
            );
            for target in &targets {
                let values = self.column(target);
                let column: Column = std::array::from_fn(|at| values[rows[at]]);
                let mut found = bank.stored_matches(target.sort(), &column);
                found.retain(|term| !self.is_about(term));
                if found.is_empty() && target.sort() != Sort::bool() {
                    found = bank.searched_matches(
                        &mut self.explorer.tester.machine,
                        target.sort(),
                        &column,
                    );
                    found.retain(|term| !self.is_about(term));
                }
                // Another call of the same function says nothing new of it.
                found.retain(|term| {
                    unfolded(term, &|fun| !fun.definition().recursive).op() != target.op()
                });
                for term in found.iter().take(4) {
                    self.propose_equality(target, term, -self.weight(term) * 2 / 3);
                }
            }
        }
    }
}
