//! Conclusions that only an invariant of a run needs, and that the failing branch has no words for.

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Sort};

use super::{Number, Study};
use crate::invent::Invention;
use crate::run::Run;
use crate::terms::{
    BOUND, callee, contains, distinct, items, list_shape, parts, replaced, var_index,
};
use crate::testing::small_int;

const MOST_FIELDS: usize = 6;
const MOST_POTENTIALS: usize = 2;

impl Study<'_> {
    pub(super) fn invariants(&mut self) {
        let Some(run) = Run::of(&self.table.subject).filter(Run::is_from_constant) else { return };
        let (fields, starts) = (parts(&run.call), parts(&run.call.args()[run.state]));
        let moved = self.moved_observers(fields.iter().zip(&starts));
        for fact in moved.iter().filter(|term| term.sort() == Sort::bool()) {
            self.propose_unasked(fact, 4);
            self.propose_unasked(&fact.negated(), 8);
        }
        for field in &fields {
            if let Some((nil, ..)) = list_shape(field.sort()) {
                self.propose_unasked(&field.is(nil), 6);
            }
            items(field.sort())
                .into_iter()
                .for_each(|item| _ = self.horizons(field, item, &fields));
        }
        self.potentials(&moved, &fields);
    }

    /// What the branch asks of a value that a field starts as, asked of that field.
    fn moved_observers<'e>(&self, fields: impl Iterator<Item = (&'e Expr, &'e Expr)>) -> Vec<Expr> {
        let asked = self.atoms.iter().map(|(atom, ..)| atom);
        let asked: Vec<&Expr> = asked.chain(self.numbers.iter().map(|it| &it.term)).collect();
        let mut found = Vec::new();
        for (field, start) in fields.filter(|(_, start)| var_index(start).is_some()) {
            let looks = |term: &&&Expr| {
                callee(term).is_some() && term.args().contains(start) && !self.is_about(term)
            };
            let looking = asked.iter().filter(looks).filter(|_| !start.sort().ctors().is_empty());
            found.extend(looking.map(|term| replaced(term, start, field)));
        }
        found
    }

    /// That a number in each item stays on one side of a field, such as the next id or the clock,
    /// or within one of the program's constants of it.
    fn horizons(&mut self, container: &Expr, item: Sort, fields: &[Expr]) -> Option<()> {
        let every = self.setting.inventions.function(Invention::Every(item), container.sort())?;
        let ctors = 0..container.sort().ctors().len();
        let held = ctors.flat_map(|ctor| container.fields(ctor)).find(|it| it.sort() == item)?;
        let constants = self.explorer.tester.constants.iter().map(small_int).filter(|n| *n > 1);
        let mut slacks = distinct([-1, 0].into_iter().chain(constants));
        slacks.sort_unstable();
        let (each, is_number) = (Expr::var(BOUND, item), |it: &&Expr| it.sort() == Sort::int());
        for view in parts(&each).iter().filter(is_number) {
            for field in fields.iter().filter(is_number).take(MOST_FIELDS) {
                if !self.is_apt(&replaced(&view.equals(field), &each, &held)) {
                    continue;
                }
                for (low, high) in [(view, field), (field, view)] {
                    let within = |slack: i64| {
                        let test = match slack {
                            -1 => low.binary(Prim::Lt, high),
                            0 => low.binary(Prim::Le, high),
                            _ => low.binary(Prim::Le, &high.binary(Prim::Add, &Expr::int(slack))),
                        };
                        every.call(vec![test.abstracted(BOUND, item), container.clone()])
                    };
                    let least = slacks.iter().find(|slack| self.is_invariant(&within(**slack)));
                    // A bound that no test reaches is an accident of the tests.
                    if let Some(&slack) = least
                        && (slack <= 0 || !self.is_invariant(&within(slack - 1)))
                    {
                        self.invented_fact(&within(slack), 10);
                    }
                }
            }
        }
        Some(())
    }

    /// Tightens a bound by what the state still has to spend, so that each step can pay its way.
    fn potentials(&mut self, moved: &[Expr], fields: &[Expr]) {
        let (one, zero) = (Expr::int(1), Expr::int(0));
        let mut savings: Vec<Expr> =
            moved.iter().filter(|term| term.sort() == Sort::int()).cloned().collect();
        if savings.is_empty() {
            return;
        }
        for field in fields.iter().filter(|it| it.sort().ctors().iter().all(Vec::is_empty)) {
            let phases = 0..field.sort().ctors().len();
            savings.extend(phases.map(|ctor| field.is(ctor).ite(&one, &zero)));
        }
        let columns: Vec<Vec<i64>> = savings
            .iter()
            .map(|term| self.column(term).iter().map(|it| it.as_int().unwrap_or(0)).collect())
            .collect();
        let is_spent = |it: &&Number| it.is_about && !savings.contains(&it.term);
        let budgets = || self.numbers.iter().filter(|it| !it.is_about);
        let pairs =
            self.numbers.iter().filter(is_spent).flat_map(|a| budgets().map(move |b| (a, b)));
        let tightened = |(spent, budget): (&Number, &Number)| {
            let gaps = budget.values.iter().zip(&*spent.values);
            let gaps = gaps.map(|(high, low)| high.as_ref()?.checked_sub((*low)?));
            let mut gaps: Vec<i64> = gaps.collect::<Option<_>>()?;
            let slack = gaps.iter().min().map(|least| -least).filter(|it| (0..=1).contains(it))?;
            let mut sum = spent.term.clone();
            for (term, column) in savings.iter().zip(&columns) {
                let fits =
                    gaps.iter().zip(column).all(|(gap, own)| (0..=gap + slack).contains(own));
                if fits && column.iter().any(|own| *own > 0) {
                    gaps.iter_mut().zip(column).for_each(|(gap, own)| *gap -= own);
                    sum = sum.binary(Prim::Add, term);
                }
            }
            let limit = budget.term.binary(Prim::Add, &Expr::int(slack));
            moved.iter().any(|it| contains(&sum, it)).then(|| sum.binary(Prim::Le, &limit))
        };
        let found: Vec<Expr> = pairs.filter_map(tightened).take(MOST_POTENTIALS).collect();
        found.iter().for_each(|bound| self.propose_unasked(bound, 2));
    }
}
