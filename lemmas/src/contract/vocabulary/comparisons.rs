//! Premises and conclusions that compare two numbers.

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Op, Sort};

use super::super::bits::Bits;
use super::super::clause::Conclusion;
use super::{MOST_NUMBERS, Number, Study, is_sum};
use crate::terms::{distinct, is_literal};
use crate::testing::small_int;

impl Study<'_> {
    /// How each two numbers compare in the model, and each with the constants.
    pub(super) fn comparisons(&mut self) {
        let count = self.table.rows.len();
        let constant = |value: i64, weight| Number {
            term: Expr::int(value),
            values: vec![Some(value); count].into(),
            in_model: Some(value),
            is_about: false,
            weight,
        };
        let numbers = std::mem::take(&mut self.numbers);
        let valued: Vec<&Number> =
            numbers.iter().filter(|number| number.in_model.is_some()).collect();
        for (at, left) in valued.iter().enumerate() {
            let traced = || self.table.traced.rows().filter_map(|row| left.values[row]);
            let known: Vec<i64> = self.explorer.tester.constants.iter().map(small_int).collect();
            let is_natural =
                |n: &i64| n.abs() <= 1 || known.iter().any(|known| known.abs_diff(*n) <= 1);
            let limits = [traced().min(), traced().max()].into_iter().flatten().filter(is_natural);
            let limits: Vec<Number> = distinct([0].into_iter().chain(limits))
                .into_iter()
                .map(|n| constant(n, 2 * i32::from(n != 0)))
                .collect();
            let peers = valued[..at].iter().copied().filter(|right| {
                !is_sum(&left.term) && !is_sum(&right.term) || (left.is_about != right.is_about)
            });
            peers.chain(&limits).for_each(|right| self.compare(left, right));
        }
        // The model has not been asked what the result's measure makes of an argument.
        for (result, given) in valued
            .iter()
            .filter(|number| number.is_about)
            .flat_map(|result| numbers.iter().map(move |given| (result, given)))
        {
            if given.in_model.is_none() && !given.is_about && given.term.op() == result.term.op() {
                self.bound(result, given);
                self.bound(given, result);
            }
        }
        self.numbers = numbers;
    }

    fn bound(&mut self, low: &Number, high: &Number) {
        let pair = |row: usize| low.values[row].zip(high.values[row]);
        let [good, bad] = [true, false].map(|holds| {
            Bits::of(low.values.len(), |row| {
                pair(row).is_some_and(|(low, high)| (low <= high) == holds)
            })
        });
        let formula = low.term.binary(Prim::Le, &high.term);
        self.conclusions.push(Conclusion { formula, good, bad, weight: low.weight + high.weight });
    }

    fn compare(&mut self, left: &Number, right: &Number) {
        let (low, high) =
            if left.in_model <= right.in_model { (left, right) } else { (right, left) };
        if !self.is_apt(&low.term.equals(&high.term)) {
            return;
        }
        let gap = high.in_model.zip(low.in_model).map_or(0, |(high, low)| high.saturating_sub(low));
        let count = self.table.rows.len();
        self.explorer.tester.machine.work += count as u64 / 6;
        let gaps: Vec<Option<i64>> = high
            .values
            .iter()
            .zip(&*low.values)
            .map(|(high, low)| Some((*high)? - (*low)?))
            .collect();
        let rows = |test: &dyn Fn(i64) -> bool| Bits::of(count, |row| gaps[row].is_some_and(test));
        let (below, level, above) =
            (rows(&|gap| gap < 0), rows(&|gap| gap == 0), rows(&|gap| gap > 0));
        let (a, b) = (&low.term, &high.term);
        let (lt, le) = (|a: &Expr, b| a.binary(Prim::Lt, b), |a: &Expr, b| a.binary(Prim::Le, b));
        // Each is true in the model: itself, its opposite, their rows, and what it adds in weight.
        let mut relations = vec![(le(a, b), lt(b, a), level.or(above), below, 1)];
        if gap == 0 {
            relations.push((le(b, a), lt(a, b), level.or(below), above, 1));
            relations.push((a.equals(b), a.equals(b).negated(), level, above.or(below), 4));
        } else {
            relations.push((lt(a, b), le(b, a), above, level.or(below), 3));
            relations.push((a.equals(b).negated(), a.equals(b), above.or(below), level, 0));
        }
        // Numbers that meet only at zero are likely to count different things, as a time and an id do.
        let meet = level.rows().filter(|row| low.values[*row] != Some(0)).count();
        let are_strangers = !is_literal(a) && !is_literal(b) && meet * 40 < count;
        let weight = left.weight + right.weight + 7 * i32::from(are_strangers);
        let is_about = left.is_about || right.is_about;
        for (formula, opposite, rows, others, extra) in relations {
            self.premise(&formula, rows, weight + 2 + 6 * i32::from(is_about));
            // A bound that is never reached is not the real one.
            if is_about && (extra != 3 || !level.is_empty()) {
                self.conclusions.push(Conclusion {
                    formula: opposite,
                    good: others,
                    bad: rows,
                    weight: weight + extra,
                });
            }
        }
        if is_about && gap > 1 && !rows(&|gap| gap == 1).is_empty() {
            let formula = le(b, &a.binary(Prim::Add, &Expr::int(1)));
            let (good, bad) = (rows(&|gap| gap <= 1), rows(&|gap| gap > 1));
            self.conclusions.push(Conclusion { formula, good, bad, weight: weight + 6 });
        }
    }

    /// The model gives no values to rationals, so each comparison of two is tried either way.
    pub(super) fn rational_comparisons(&mut self) {
        let mut terms: Vec<Expr> =
            self.objects.iter().filter(|term| term.sort() == Sort::rat()).cloned().collect();
        terms.truncate(MOST_NUMBERS / 2);
        terms.push(Expr::new(Op::Rat(Box::default()), Vec::new()));
        for (low, high) in terms
            .iter()
            .flat_map(|low| terms.iter().map(move |high| (low, high)))
            .filter(|(low, high)| low != high)
        {
            let test = low.binary(Prim::Le, high);
            let weight = self.weight(&test) + 2;
            self.atom(&test, weight);
            self.propose_unasked(&test, weight + 2);
        }
    }
}
