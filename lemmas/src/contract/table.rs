//! Test inputs for one call: those that the goal's own tests give it, changes to those, and any.

use std::rc::Rc;

use oath_kernel::logic::{Expr, Fun, Op, Sort};
use oath_kernel::proof::Claim;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Sighting;
use super::bits::{Bits, ROWS};
use super::clause::Clause;
use super::summary::{Summary, Wording};
use crate::terms::{callee, distinct, var_index, variables};
use crate::testing::{Hunt, Machine, Rng, Sampler, Tester, Val};
use crate::tuning::TUNING;

/// The rows of each kind. What is left of a table is for counterexamples.
const TRACED: usize = 190;
const NEAR: usize = 80;
const FILLED: usize = 420;
/// The most steps that an observer may take on a row, on average.
const DEAREST_ROW: u64 = 400;

/// The tables of one search.
pub(crate) struct Samples {
    pub(super) goal: Claim,
    /// The arguments that each function gets when the goal runs on inputs that meet its premises.
    traced: Option<FxHashMap<Fun, Vec<Vec<Val>>>>,
    tables: FxHashMap<Expr, Option<Table>>,
}

pub(super) struct Table {
    pub subject: Expr,
    /// The subject's variables, then the spare ones.
    pub sorts: Vec<Sort>,
    own: usize,
    pub rows: Vec<Vec<Val>>,
    /// The rows that the goal's tests gave.
    pub traced: Bits,
    columns: FxHashMap<Expr, Rc<Vec<Val>>>,
    /// The invented facts that hold of each part of the arguments, on the traced rows.
    pub invariants: FxHashMap<Expr, bool>,
    tested: FxHashSet<Expr>,
    /// By the terms of their topic.
    pub summaries: FxHashMap<(Vec<Expr>, Wording), Vec<Summary>>,
}

impl Samples {
    pub fn of(goal: &Claim) -> Self {
        Self { goal: goal.clone(), traced: None, tables: FxHashMap::default() }
    }

    /// The table for `subject`, unless it is seldom defined.
    pub(super) fn take(&mut self, tester: &mut Tester, subject: &Expr) -> Option<Table> {
        let table = self.tables.remove(subject).unwrap_or_else(|| {
            let traced = self.traced.get_or_insert_with(|| trace(tester, &self.goal));
            Table::new(tester, subject, traced.get(&callee(subject)?).map_or(&[], Vec::as_slice))
        });
        self.tables.insert(subject.clone(), None);
        table
    }

    pub(super) fn put_back(&mut self, table: Table) {
        self.tables.insert(table.subject.clone(), Some(table));
    }
}

fn trace(tester: &mut Tester, goal: &Claim) -> FxHashMap<Fun, Vec<Vec<Val>>> {
    let (sorts, mut rng) = (goal.variables(), Rng::new(2));
    let mut hunt = Hunt::new(tester, sorts, goal.body());
    let mut rows = Vec::new();
    for round in 0..TUNING.traced_tests {
        let (row, support) = (tester.draw(&mut rng, sorts, 1 + round % 12), hunt.support);
        hunt.offer(tester, &row);
        rows.extend((hunt.support > support).then_some(row));
    }
    // Each pause keeps the inputs of that moment, which later ones replace.
    let mut bred = Vec::new();
    for _ in 0..8 {
        hunt.breed(tester, TUNING.traced_tests / 2);
        bred.extend(hunt.examples().cloned());
    }
    let rows = distinct(bred.into_iter().rev().take(TUNING.traced_tests).chain(rows));
    let machine = &mut tester.machine;
    let program = machine.compile(goal.body());
    machine.forget_calls();
    machine.trace = Some(Vec::new());
    rows.iter().for_each(|row| _ = machine.run(&program, row));
    let mut calls: FxHashMap<Fun, Vec<Vec<Val>>> = FxHashMap::default();
    for (fun, args) in machine.trace.take().unwrap_or_default() {
        calls.entry(fun).or_default().push(args);
    }
    calls
}

/// Reads the values of the variables in `pattern` off `value`, as far as they can be.
fn take_apart(machine: &Machine, pattern: &Expr, value: Val, row: &mut [Val]) {
    let parts = match pattern.op() {
        Op::Var(index, _) => return row[*index as usize] = value,
        Op::Ctor(_, wanted) => {
            machine.data(value).filter(|(ctor, _)| ctor == wanted).map(|it| it.1)
        }
        Op::Lambda(wanted) => {
            machine.closure(value).filter(|(fun, _)| fun == wanted).map(|it| it.1)
        }
        _ => None,
    };
    for (inner, part) in pattern.args().iter().zip(parts.unwrap_or_default()) {
        take_apart(machine, inner, *part, row);
    }
}

impl Table {
    fn new(tester: &mut Tester, subject: &Expr, calls: &[Vec<Val>]) -> Option<Self> {
        let sorts: Vec<Sort> = variables(subject).iter().map(Expr::sort).collect();
        let (mut rng, everywhere): (_, Vec<usize>) = (Rng::new(3), (0..sorts.len()).collect());
        let args: Vec<_> = subject.args().iter().map(|arg| tester.machine.compile(arg)).collect();
        let any = tester.draw(&mut rng, &sorts, 2);
        let fitting = calls.iter().filter_map(|call| {
            let (machine, mut row) = (&mut tester.machine, any.clone());
            subject
                .args()
                .iter()
                .zip(call)
                .for_each(|(arg, value)| take_apart(machine, arg, *value, &mut row));
            args.iter()
                .zip(call)
                .all(|(arg, value)| machine.run(arg, &row) == *value)
                .then_some(row)
        });
        let fitting: Vec<Vec<Val>> = distinct(fitting);
        let mut rows: Vec<_> =
            fitting.iter().step_by(fitting.len() / TRACED + 1).cloned().collect();
        let traced = Bits::of(rows.len(), |_| true);
        for at in (0..rows.len()).cycle().take(NEAR) {
            rows.push(tester.mutated(&mut rng, &sorts, &everywhere, &rows[at]));
        }
        let wild = tester.rows(&sorts, FILLED - rows.len());
        rows.extend(wild.iter().take(FILLED - rows.len()).cloned());
        let (columns, invariants, tested, summaries) = Default::default();
        let (subject, own) = (subject.clone(), sorts.len());
        let mut table =
            Self { subject, sorts, own, rows, traced, columns, invariants, tested, summaries };
        let values = table.column(&mut tester.machine, &table.subject.clone());
        (values.iter().filter(|value| **value != Val::UNDEFINED).count() > FILLED / 4)
            .then_some(table)
    }

    /// The sighting's terms over this table's variables, and the branch's term for each variable.
    pub fn adopt(
        &mut self,
        tester: &mut Tester,
        sighting: &Sighting,
    ) -> (Vec<Expr>, Vec<(Expr, Expr)>) {
        let mut renamed = Expr::vars(0, &self.sorts[..self.own]);
        for actual in &sighting.actuals[self.own..] {
            let is_free =
                |variable: &Expr| variable.sort() == actual.sort() && !renamed.contains(variable);
            let free = Expr::vars(0, &self.sorts).into_iter().find(is_free);
            renamed.push(free.unwrap_or_else(|| self.add_spare(tester, actual.sort())));
        }
        let terms = sighting.terms.iter().map(|term| term.substitute(&renamed)).collect();
        (terms, renamed.into_iter().zip(sighting.actuals.iter().cloned()).collect())
    }

    /// A key or a bound matters where it is, or is next to, something in the arguments.
    fn add_spare(&mut self, tester: &mut Tester, sort: Sort) -> Expr {
        let mut rng = Rng::new(self.sorts.len() as u64);
        for row in &mut self.rows {
            let mut inside = Vec::new();
            for (value, own) in row.iter().zip(&self.sorts) {
                tester.machine.gather(*value, *own, sort, &mut 60, &mut inside);
            }
            let shifted = |value: Option<&Val>, by| value?.as_int().and_then(|n| Val::int(n + by));
            let any = inside.get(rng.below(inside.len().max(1)));
            let value = match rng.below(10) {
                0 => shifted(inside.iter().max(), 1),
                1 => shifted(inside.iter().min(), -1),
                2 => shifted(any, 1),
                3 => None,
                4 if sort != Sort::int() || rng.below(2) == 0 => {
                    Some(tester.machine.simplest(sort))
                }
                _ => any.copied().filter(|_| sort.ctors().is_empty() || rng.below(3) == 0),
            };
            let size = rng.below(4);
            let drawn = || {
                Sampler::varied(&mut rng, &tester.constants).value(&mut tester.machine, sort, size)
            };
            row.push(value.unwrap_or_else(drawn));
        }
        self.sorts.push(sort);
        Expr::var(self.sorts.len() - 1, sort)
    }

    /// Whether `term` is one of the variables beyond the subject's.
    pub fn is_spare(&self, term: &Expr) -> bool {
        var_index(term).is_some_and(|index| index >= self.own)
    }

    /// The value of `term` on each row.
    pub fn column(&mut self, machine: &mut Machine, term: &Expr) -> Rc<Vec<Val>> {
        let column = self.columns.entry(term.clone()).or_default();
        if column.len() < self.rows.len() {
            let program = machine.compile(term);
            let new = self.rows[column.len()..].iter().map(|row| machine.run(&program, row));
            Rc::make_mut(column).extend(new);
        }
        column.clone()
    }

    /// Whether a column for `term` is worth its work, to judge by a few rows.
    pub fn is_cheap(&self, machine: &mut Machine, term: &Expr) -> bool {
        self.columns.contains_key(term) || {
            let (program, before) = (machine.compile(term), machine.work);
            self.rows.iter().step_by(FILLED / 8).for_each(|row| _ = machine.run(&program, row));
            machine.work - before <= 8 * DEAREST_ROW
        }
    }

    /// The rows on which the subject recurs more than once, or all if that cannot be told.
    pub fn deep_rows(&mut self, machine: &mut Machine) -> Bits {
        let descent = callee(&self.subject).and_then(|fun| fun.definition().descent.first());
        let arg = descent
            .map(|at| self.subject.args()[*at].clone())
            .filter(|arg| var_index(arg).is_some());
        let Some(arg) = arg else { return Bits::of(self.rows.len(), |_| true) };
        let sizes = self.column(machine, &Fun::size(arg.sort(), false).call(vec![arg]));
        let mut kinds = distinct(sizes.iter().filter_map(|size| size.as_int()));
        kinds.sort_unstable();
        let least = kinds.get(2).copied().unwrap_or(0);
        Bits::of(sizes.len(), |row| sizes[row].as_int().is_some_and(|size| size >= least))
    }

    /// Keeps a counterexample to a guess.
    fn learn(&mut self, row: Vec<Val>) {
        if self.rows.len() == ROWS {
            self.rows.drain(FILLED..(FILLED + ROWS) / 2);
            self.columns.values_mut().for_each(|column| Rc::make_mut(column).truncate(FILLED));
        }
        self.rows.push(row);
    }

    /// Breeds rows that meet `premise`, if few do.
    pub fn meet(&mut self, tester: &mut Tester, premise: &Expr) {
        let (column, deep) =
            (self.column(&mut tester.machine, premise), self.deep_rows(&mut tester.machine));
        let met = Bits::of(column.len(), |row| column[row] == Val::TRUE);
        if met.and(deep).len() < 4 * TUNING.least_support
            && self.tested.insert(premise.implies(premise))
        {
            let mut hunt = Hunt::new(tester, &self.sorts, &premise.implies(premise));
            met.spread(12).chain(0..12).for_each(|row| _ = hunt.offer(tester, &self.rows[row]));
            let mut bred = Vec::new();
            for _ in 0..4 {
                hunt.breed(tester, TUNING.contract_tests);
                bred.extend(hunt.examples().cloned());
            }
            distinct(bred.into_iter().rev())
                .into_iter()
                .take(NEAR / 3)
                .for_each(|row| self.learn(row));
        }
    }

    /// Learns that `formula` is false on `values`, which are for its variables in order of
    /// occurrence, and on the rows near those that are too.
    pub fn recant(&mut self, tester: &mut Tester, formula: &Expr, values: &[Val]) {
        self.tested.remove(formula);
        let used: Vec<usize> = variables(formula).iter().filter_map(var_index).collect();
        let (mut row, mut rng) = (self.rows[0].clone(), Rng::new(5));
        used.iter().zip(values).for_each(|(at, value)| row[*at] = *value);
        let (program, mut found) = (tester.machine.compile(formula), vec![row]);
        for _ in 0..NEAR {
            let parent = rng.below(found.len());
            let row = tester.mutated(&mut rng, &self.sorts, &used, &found[parent]);
            found.extend((tester.machine.run(&program, &row) == Val::FALSE).then_some(row));
        }
        distinct(found).into_iter().take(NEAR / 8).for_each(|row| self.learn(row));
    }

    /// Whether `formula`, which is what `clause` says, passes tests bred from the rows. If not, the
    /// table learns the counterexample.
    pub fn withstands(&mut self, tester: &mut Tester, formula: &Expr, clause: &Clause) -> bool {
        if self.tested.contains(formula) {
            return true;
        }
        let mut hunt = Hunt::new(tester, &self.sorts, formula);
        let seeds = clause.seeds.iter().flat_map(|seeds| seeds.spread(12));
        // Learning a counterexample may have dropped some rows.
        seeds.filter_map(|row| self.rows.get(row)).for_each(|row| _ = hunt.offer(tester, row));
        match hunt.probe(tester).or_else(|| hunt.breed(tester, TUNING.contract_tests)) {
            Some(row) => self.learn(row),
            None => return self.tested.insert(formula.clone()),
        }
        false
    }
}
