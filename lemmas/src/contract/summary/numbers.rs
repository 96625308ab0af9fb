//! Summaries of a number: the polynomial that it equals, or its tightest bounds.

use num_integer::Integer;
use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Op};

use super::super::affine::fit;
use super::super::bits::Bits;
use super::super::clause::Conclusion;
use super::sheet::{Number, Sheet};
use crate::invent::Invention;
use crate::terms::{
    callee, code, contains, counts_down, distinct, functions, guards, is_nonlinear, is_numeral,
    operands, var_index,
};
use crate::testing::small_int;
use crate::tuning::TUNING;

const MOST_INDICATORS: usize = 5;
const MOST_FACTORS: usize = 4;
const MOST_TERMS: usize = 5;
const MOST_TESTS: usize = 8;
const MOST_BOUNDS: usize = 8;
const MOST_VALUES: usize = 3;
/// Enough to decide every monomial of four factors.
const FITTED_ROWS: usize = 56;

impl Sheet<'_> {
    /// Proposes conclusions about a target that is an Int.
    pub(super) fn numbers(&mut self) {
        let target = self.number(&self.target.clone(), 0);
        let (mut columns, whole) = (std::mem::take(&mut self.numbers), self.situations());
        // The call from a least start says less than a closed form does, so it comes last.
        let subject = callee(&self.table.subject);
        let is_restart = |number: &mut Number| {
            !contains(&number.term, &self.table.subject)
                && self.companion.is_none()
                && functions(&number.term).iter().any(|fun| Some(*fun) == subject)
        };
        let restarts: Vec<Number> = columns.extract_if(.., is_restart).collect();
        let [squares, cubes] = self.products(&columns);
        let countdowns = self.countdowns(&columns);
        // Two measures that always agree are of one kind, though the program never says so.
        let usual = whole.last().copied().unwrap_or(self.within);
        let agrees =
            |number: &Number| usual.rows().all(|row| number.values[row] == target.values[row]);
        columns.retain(|number| agrees(number) || self.is_apt(&target.term.equals(&number.term)));
        let indicators = self.indicators(&columns);
        let stages: [&[&Vec<Number>]; 5] = [
            &[&columns, &indicators],
            &[&columns, &squares],
            &[&columns, &squares, &cubes],
            &[&columns, &restarts, &indicators],
            &[&columns, &countdowns, &squares],
        ];
        let tries = whole.iter().flat_map(|rows| stages.map(|stage| (*rows, stage)));
        let (alone, cases) = ([&columns], self.cases(MOST_TESTS));
        let mut fitted: Vec<Bits> = Vec::new();
        for (rows, stage) in tries.chain(cases.into_iter().map(|rows| (rows, &alone[..]))) {
            let is_new = stage.len() == 1 || std::ptr::eq(stage, stages[0]) || !stage[1].is_empty();
            if is_new && fitted.iter().all(|good| !rows.is_within(*good)) {
                let all: Vec<&Number> = stage.iter().copied().flatten().collect();
                fitted.extend(self.equation(&target, all, rows));
            }
        }
        // No role says so of an invented count, but what it counts is no bound on it.
        let is_tally = callee(&target.term).and_then(|fun| self.inventions.origin(fun));
        let key =
            target.term.args().first().filter(|_| matches!(is_tally, Some((Invention::Tally, _))));
        columns.retain(|number| !self.is_foreign(&number.term) && key != Some(&number.term));
        self.bounds(&target, &columns[..columns.len().min(MOST_BOUNDS)]);
        if fitted.iter().all(|good| !usual.is_within(*good)) {
            self.congruence(&target, &columns[..columns.len().min(MOST_FACTORS)], usual);
        }
        self.stated_multiples(&target, &columns);
        self.few_values(&target);
        self.answer_questions();
    }

    /// That the target is at most a multiple of a measure which the goal names. It may be far less.
    fn stated_multiples(&mut self, target: &Number, numbers: &[Number]) {
        let goal = self.explorer.statements[0].clone();
        for (factor, measure) in
            goal.subterms().into_iter().filter_map(|it| operands(it, Prim::Mul))
        {
            let is_alike = |it: &&Number| {
                small_int(factor) > 1 && callee(measure).is_some() && it.term.op() == measure.op()
            };
            for number in
                numbers.iter().filter(|_| target.term.op() != measure.op()).filter(is_alike)
            {
                let limit = self.number(&factor.binary(Prim::Mul, &number.term), 0);
                let excess = target
                    .values
                    .iter()
                    .zip(&*limit.values)
                    .filter_map(|(a, b)| (*a)?.checked_sub((*b)?));
                if let Some(slack) = excess.max().filter(|slack| slack.abs() <= small_int(factor)) {
                    let limit = limit.term.binary(Prim::Add, &Expr::int(slack));
                    let fact = self.fact(&target.term.binary(Prim::Le, &limit), 0);
                    self.conclusions.push(fact.conclusion(number.weight));
                }
            }
        }
    }

    /// That the target has each of its values, if it has so few that it is more a kind than a count.
    fn few_values(&mut self, target: &Number) {
        let values = distinct(target.values.iter().flatten());
        for value in values.iter().filter(|_| values.len() <= MOST_VALUES) {
            let fact = self.fact(&target.term.equals(&Expr::int(**value)), 0);
            self.conclusions.push(fact.conclusion(0));
        }
    }

    /// That the target, or its distance from one of `numbers`, is a multiple of a constant.
    fn congruence(&mut self, target: &Number, numbers: &[Number], rows: Bits) {
        for other in [None].into_iter().chain(numbers.iter().map(Some)) {
            let distance = |row: usize| {
                target.values[row]?.checked_sub(other.map_or(Some(0), |it| it.values[row])?)
            };
            let distances = distinct(rows.rows().filter_map(distance).map(i64::unsigned_abs));
            let modulus = distances.iter().fold(0, |modulus, distance| distance.gcd(&modulus));
            if modulus > 1 && distances.len() > MOST_VALUES {
                let less = |other: &Number| target.term.binary(Prim::Sub, &other.term);
                let distance = other.map_or(target.term.clone(), less);
                let remainder = distance.binary(Prim::Rem, &Expr::int(modulus));
                let fact = self.fact(&remainder.equals(&Expr::int(0)), 0);
                return self.conclusions.push(fact.conclusion(other.map_or(0, |it| it.weight)));
            }
        }
    }

    /// For how many of its steps the subject has anything left of a count that it runs down.
    fn countdowns(&mut self, numbers: &[Number]) -> Vec<Number> {
        let (subject, zero) = (self.table.subject.clone(), Expr::int(0));
        let Some(fun) = callee(&subject) else { return Vec::new() };
        let Some(&along) = fun.definition().descent.first() else { return Vec::new() };
        let is_measure = |number: &&Number| number.term.args() == &subject.args()[along..=along];
        let mut found = Vec::new();
        for at in (0..subject.args().len()).filter(|at| counts_down(fun, *at)) {
            for steps in numbers.iter().filter(is_measure).take(2).map(|number| &number.term) {
                let count = &subject.args()[at];
                let least = count.binary(Prim::Le, steps).ite(count, steps);
                found.push(self.number(&count.binary(Prim::Le, &zero).ite(&zero, &least), 4));
            }
        }
        found
    }

    /// One, or a number, where a test of the arguments holds, and else zero.
    fn indicators(&mut self, numbers: &[Number]) -> Vec<Number> {
        let is_test = |formula: &Expr| match formula.op() {
            Op::Prim(Prim::Eq) => formula.args().iter().all(|side| side.scope() > 0),
            _ => true,
        };
        let mut tests: Vec<(Expr, i32)> = self
            .facts
            .iter()
            .filter(|fact| is_test(&fact.formula) && !self.is_usual(fact))
            .map(|fact| (fact.formula.clone(), fact.weight))
            .collect();
        // A count changes by the items that equal its key, far more often than by their order.
        let is_keyed = |test: &Expr| {
            *test.op() == Op::Prim(Prim::Eq) && test.args().iter().any(|it| self.table.is_spare(it))
        };
        tests.sort_by_key(|(test, weight)| weight - 3 * i32::from(is_keyed(test)));
        let (one, zero) = (Expr::int(1), Expr::int(0));
        let mut terms: Vec<(Expr, i32)> = Vec::new();
        for (rank, (test, weight)) in tests.iter().take(MOST_INDICATORS).enumerate() {
            terms.push((test.ite(&one, &zero), *weight));
            let kept = numbers.iter().filter(|number| callee(&number.term).is_some());
            let kept = kept.take(usize::from(rank < 2));
            terms.extend(kept.map(|it| (test.ite(&it.term, &zero), weight + it.weight + 2)));
        }
        // What a lookup has found counts only where it is there, and perhaps only under its key.
        for found in numbers.iter().filter(|number| !guards(&number.term).is_empty()) {
            let exists = guards(&found.term);
            let keyed = tests.iter().map(|(test, _)| test).filter(|test| guards(test) == exists);
            for test in [&Expr::bool(true)].into_iter().chain(keyed.take(2)) {
                let test = Expr::all(exists.iter().chain([test]).cloned());
                terms.push((test.ite(&found.term, &zero), found.weight + 2));
            }
        }
        terms.iter().map(|(term, weight)| self.number(term, *weight)).collect()
    }

    /// The monomials of degree two and three. Few are tried unless the subject multiplies or works on numerals.
    fn products(&mut self, numbers: &[Number]) -> [Vec<Number>; 2] {
        let mut parts = code(&self.target).into_iter().flat_map(Expr::subterms);
        if !is_numeral(self.table.subject.sort()) && !parts.any(is_nonlinear) {
            // Adding a parameter once for each item multiplies too.
            let (given, measures): (Vec<_>, Vec<_>) =
                numbers.iter().partition(|number| var_index(&number.term).is_some());
            let pairs =
                given.iter().take(2).flat_map(|a| measures.iter().take(2).map(move |b| (a, b)));
            let products = pairs.map(|(a, b)| self.number(&a.term.binary(Prim::Mul, &b.term), 4));
            return [products.collect(), Vec::new()];
        }
        let factors = &numbers[..numbers.len().min(MOST_FACTORS)];
        let (mut squares, mut cubes) = (Vec::new(), Vec::new());
        for (i, a) in factors.iter().enumerate() {
            for (j, b) in factors[..=i].iter().enumerate() {
                let product = b.term.binary(Prim::Mul, &a.term);
                let thirds = factors[..=j].iter();
                cubes.extend(thirds.map(|c| (c.term.binary(Prim::Mul, &product), 6)));
                squares.push((product, 4));
            }
        }
        [squares, cubes]
            .map(|all| all.iter().map(|(term, weight)| self.number(term, *weight)).collect())
    }

    /// Proposes the sum of `columns` that `target` is on `rows`, and returns where that holds.
    fn equation(&mut self, target: &Number, mut columns: Vec<&Number>, rows: Bits) -> Option<Bits> {
        let count = target.values.len();
        let defined = rows.and(Bits::of(count, |row| target.values[row].is_some()));
        let rows: Vec<usize> = defined.spread(FITTED_ROWS).collect();
        let is_usable = |column: &&Number| {
            rows.iter().filter(|row| column.values[**row].is_some()).count() * 10 >= rows.len() * 9
        };
        columns.retain(is_usable);
        let values: Vec<_> = columns.iter().map(|column| &*column.values).collect();
        self.explorer.tester.machine.work += (rows.len() * values.len().pow(2)) as u64 / 20;
        let fit = fit(&target.values, &values, &rows)?;
        let mut parts: Vec<(i64, &Number)> = fit.coefficients.into_iter().zip(columns).collect();
        parts.retain(|(coefficient, _)| *coefficient != 0);
        if parts.len() > MOST_TERMS {
            return None;
        }
        let scaled = |factor: i64, term: &Expr| match factor {
            1 => term.clone(),
            _ => Expr::int(factor).binary(Prim::Mul, term),
        };
        let terms = parts.iter().map(|(factor, number)| scaled(*factor, &number.term));
        let terms = terms.chain((fit.constant != 0).then(|| Expr::int(fit.constant)));
        let sum = terms.reduce(|sum, term| sum.binary(Prim::Add, &term));
        let formula = scaled(fit.scale, &target.term).equals(&sum.unwrap_or_else(|| Expr::int(0)));
        let fact = self.fact(&formula, 0);
        let weight = parts.iter().map(|(_, number)| number.weight).sum::<i32>() / 3;
        self.conclusions.push(fact.conclusion(weight + 6 * i32::from(parts.is_empty())));
        Some(fact.yes)
    }

    /// That the target is within one of a number, or of a sum of two, on one side.
    fn bounds(&mut self, target: &Number, numbers: &[Number]) {
        let count = target.values.len();
        let zero = Number { term: Expr::int(0), weight: 0, values: vec![Some(0); count].into() };
        let mut limits: Vec<[&Number; 2]> = vec![[&zero, &zero]];
        for (at, a) in numbers.iter().enumerate() {
            limits.push([a, &zero]);
            let is_measure = |number: &&Number| var_index(&number.term).is_none();
            let others = numbers[..=at].iter().filter(|b| is_measure(b) || is_measure(&a));
            limits.extend(others.filter(|_| at < 6).map(|b| [a, b]));
        }
        // One step of the program may add one of its constants to what the observer found before.
        let constants: Vec<i64> = self.explorer.tester.constants.iter().map(small_int).collect();
        let is_own = |number: &Number| number.term.op() == target.term.op();
        let mut tight: Vec<(Expr, i64, Bits)> = Vec::new();
        let usual = *self.situations().last().unwrap_or(&self.within);
        for ([a, b], sign) in limits.into_iter().flat_map(|limit| [(limit, 1), (limit, -1)]) {
            self.explorer.tester.machine.work += count as u64 / 8;
            let excess = |row: usize| {
                let limit = a.values[row]?.checked_add(b.values[row]?)?;
                target.values[row]?.checked_sub(limit)?.checked_mul(sign)
            };
            let excess: Vec<Option<i64>> = (0..count).map(excess).collect();
            let most = usual.rows().filter_map(|row| excess[row]).max();
            let is_sum = b.term.scope() > 0;
            // Where none holds on the usual rows, one may under some premise.
            let is_natural =
                |most: &i64| most.abs() <= 1 || (is_own(a) && constants.contains(most));
            let slacks = most.filter(is_natural).or((!is_sum).then_some(0));
            let Some(slack) = slacks else { continue };
            let reached = Bits::of(count, |row| excess[row] == Some(slack)).and(self.within);
            // Each term must matter: the bound is reached at several values of each.
            let matters = |number: &Number| {
                number.term.scope() == 0
                    || distinct(reached.rows().map(|row| number.values[row])).len() > 2
            };
            if reached.len() < TUNING.least_support || !matters(a) || !matters(b) {
                continue;
            }
            let sum = if is_sum { a.term.binary(Prim::Add, &b.term) } else { a.term.clone() };
            let limit = match slack {
                0 => sum,
                _ => sum.binary(Prim::Add, &Expr::int(slack * sign)),
            };
            let (low, high) =
                if sign == 1 { (&target.term, &limit) } else { (&limit, &target.term) };
            let [good, bad] = [true, false].map(|holds| {
                Bits::of(count, |row| excess[row].is_some_and(|n| (n <= slack) == holds))
            });
            let is_like = |number: &Number| {
                is_own(number)
                    || self.companion.as_ref().is_some_and(|own| contains(&number.term, own))
            };
            let weight =
                6 + a.weight + b.weight + 4 * i32::from(is_sum) - 2 * i32::from(is_like(a));
            let formula = low.binary(Prim::Le, high);
            if self.is_apt(&formula) {
                self.conclusions.push(Conclusion { formula, good, bad, weight });
                // A loop needs to know when what it passes on has become smaller.
                if is_own(a) && !is_sum && (slack, sign) == (0, 1) && bad.is_empty() {
                    let strict = self.fact(&low.binary(Prim::Lt, high), 0);
                    self.conclusions.push(strict.conclusion(weight + 2));
                }
                tight.extend(bad.is_empty().then_some((limit, sign, reached)));
            }
        }
        // Where one of two bounds on a side is always reached, the target is the nearer of them.
        let defined = Bits::of(count, |row| target.values[row].is_some()).and(self.within);
        tight.retain(|(.., reached)| !defined.is_within(*reached));
        for (at, (a, sign, reached)) in tight.iter().enumerate() {
            let completes =
                |it: &&(Expr, i64, Bits)| it.1 == *sign && defined.is_within(reached.or(it.2));
            if let Some((b, ..)) = tight[..at].iter().find(completes) {
                let (yes, no) = if *sign == 1 { (a, b) } else { (b, a) };
                let fact = self.fact(&target.term.equals(&a.binary(Prim::Le, b).ite(yes, no)), 0);
                self.conclusions.push(fact.conclusion(3));
            }
        }
    }
}
