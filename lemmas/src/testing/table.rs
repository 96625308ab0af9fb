//! A fixed table of test inputs for each list of sorts, shared by all conjectures over them.

use std::rc::Rc;

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Fun, Op, Sort};
use oath_kernel::proof::Claim;
use rustc_hash::FxHashMap;

use super::sample::small_int;
use super::{Hunt, Machine, Rng, Sampler, Val};
use crate::terms::{
    claim_of, code, constants, functions, horn, implication, is_recursive, is_stored, operands,
    reachable,
};
use crate::tuning::TUNING;

/// Test inputs: in each row, a value for every variable.
pub type Rows = Rc<Vec<Vec<Val>>>;

/// The longest list that a conjecture is tested on.
const LONGEST: i64 = 300;

/// How often one event is repeated at most.
const STREAK: usize = 48;

/// Tests conjectures.
#[derive(Default)]
pub struct Tester {
    /// The evaluator.
    pub machine: Machine,
    /// The literals that inputs use among others.
    pub constants: Vec<Expr>,
    /// The largest of them that the program divides by, if small numbers vanish under it.
    pub(super) divisor: Option<i64>,
    /// The program's operations that make a value from another of its sort.
    pub(super) builders: Vec<Fun>,
    /// Lists of events that get somewhere, and the states that they get to.
    pub(super) stock: FxHashMap<Sort, Vec<Val>>,
    /// Values on which a guess was false, though its tests had passed.
    pub(super) lessons: FxHashMap<Sort, Vec<Val>>,
    /// Each claim that was tested thoroughly, with a counterexample if one was found.
    trials: FxHashMap<Claim, Option<Vec<Val>>>,
    tables: FxHashMap<Vec<Sort>, Rows>,
    verdicts: FxHashMap<(Claim, usize), bool>,
}

impl Tester {
    /// A tester for statements about the code that `formula` reaches.
    pub fn new(formula: &Expr) -> Self {
        let divisions = code(formula)
            .into_iter()
            .flat_map(Expr::subterms)
            .filter_map(|it| operands(it, Prim::Div));
        let divisor = divisions.map(|(_, by)| small_int(by)).max().filter(|by| *by > 4);
        let mut tester = Self { constants: constants(formula), divisor, ..Self::default() };
        tester.build_with(functions(formula));
        tester.stock_runs(formula);
        tester
    }

    /// Has inputs made by the operations among `funs` and what they reach, too.
    pub fn build_with(&mut self, funs: impl IntoIterator<Item = Fun>) {
        for fun in reachable(funs, TUNING.horizon) {
            let own = fun.params().iter().filter(|param| **param == fun.result()).count();
            let builds = !fun.result().ctors().is_empty() && own == 1 && fun.params().len() > 1;
            if is_stored(fun) && builds && !self.builders.contains(&fun) {
                self.builders.push(fun);
            }
        }
    }

    /// A value for each sort, of about this size. Some are made by the program's own operations.
    pub fn draw(&mut self, rng: &mut Rng, sorts: &[Sort], size: usize) -> Vec<Val> {
        let mut row = Sampler::varied(rng, &self.constants).values(&mut self.machine, sorts, size);
        for (value, &sort) in row.iter_mut().zip(sorts) {
            if let Some(stock) = self.stock.get(&sort).filter(|_| rng.below(5) < 3) {
                *value = stock[rng.below(stock.len())];
                if let Some(factor) = self.divisor.filter(|_| rng.below(4) == 0) {
                    *value = self.scaled(*value, factor, &mut 200);
                }
            } else if self.builders.iter().any(|fun| fun.result() == sort) && rng.below(5) == 0 {
                *value = self.machine.simplest(sort);
                // One operation throughout keeps whatever that operation keeps.
                let choice = rng.draw();
                for _ in 0..size.min(12) + 1 {
                    *value = self.built_upon(choice as usize, rng, *value, sort).unwrap_or(*value);
                }
            }
        }
        row
    }

    /// Keeps the values of a counterexample, to try on later guesses.
    pub fn remember(&mut self, claim: &Claim, row: &[Val]) {
        self.trials.insert(claim.clone(), Some(row.to_vec()));
        for (sort, value) in claim.variables().iter().zip(row) {
            self.lessons.entry(*sort).or_default().push(*value);
        }
    }

    /// Whether `claim` is false on these closed terms, or on a small change to them. It remembers how.
    pub fn is_false_near(&mut self, claim: &Claim, inputs: &[Expr]) -> bool {
        let row: Vec<Val> = inputs.iter().map(|input| self.machine.value_of(input)).collect();
        let mut hunt = Hunt::new(self, claim.variables(), claim.body());
        // A test only samples what is said of all values.
        let is_sampled = claim.body().subterms().iter().any(|term| *term.op() == Op::Always);
        let found = match is_sampled || row.contains(&Val::UNDEFINED) {
            true => None,
            false if hunt.offer(self, &row) => Some(row),
            false => hunt.breed(self, TUNING.near_tests),
        };
        found.inspect(|row| self.remember(claim, row)).is_some()
    }

    /// Whether tests meet the premises of `formula`, and the most thorough find nothing against it.
    pub fn holds(&mut self, formula: &Expr) -> bool {
        let claim = claim_of(formula);
        self.passes(&claim, TUNING.few_tests) && self.survives(&claim)
    }

    /// `conclusion` under as few of `conditions` as tests allow, if it holds under all.
    pub fn with_fewest(&mut self, mut conditions: Vec<Expr>, conclusion: &Expr) -> Option<Expr> {
        self.holds(&implication(&conditions, conclusion)).then_some(())?;
        for at in (0..conditions.len()).rev() {
            let dropped = conditions.remove(at);
            if !self.holds(&implication(&conditions, conclusion)) {
                conditions.insert(at, dropped);
            }
        }
        Some(implication(&conditions, conclusion))
    }

    /// Whether `claim` withstands the most thorough tests that a conjecture gets.
    pub fn survives(&mut self, claim: &Claim) -> bool {
        if let Some(known) = self.trials.get(claim) {
            return known.is_none();
        }
        let (sorts, mut rng) = (claim.variables(), Rng::new(1));
        let mut hunt = Hunt::new(self, sorts, claim.body());
        let rows = self.rows(sorts, TUNING.few_tests);
        let mut long: Vec<_> = (0..40).map(|at| self.draw(&mut rng, sorts, 6 + at / 4)).collect();
        // A program that names a number may treat a list of that length differently.
        let lengths = self.constants.iter().map(small_int).filter(|n| (12..=LONGEST).contains(n));
        if let Some(length) = lengths.max().filter(|_| sorts.iter().any(|sort| is_recursive(*sort)))
        {
            let mut sampler = Sampler::small(&mut rng);
            long.push(
                sorts
                    .iter()
                    .map(|sort| sampler.value(&mut self.machine, *sort, length as usize + 2))
                    .collect(),
            );
        }
        // A count with a threshold, such as a score, moves far only in a streak of like events.
        for (at, streak) in [(1, STREAK), (7, STREAK), (13, STREAK / 4), (19, STREAK / 4)] {
            let repeat = |(value, sort): (&Val, &Sort)| self.in_streaks(*value, *sort, streak);
            let row = long[at].iter().zip(sorts).map(repeat).collect();
            long.push(row);
        }
        let mut fixed = rows.iter().take(TUNING.few_tests).chain(&long);
        let found = fixed.find(|row| hunt.offer(self, row)).cloned();
        let found =
            found.or_else(|| hunt.probe(self)).or_else(|| hunt.breed(self, TUNING.many_tests));
        self.trials.entry(claim.clone()).or_insert(found).is_none()
    }

    /// The values on which `claim` was found false.
    pub fn counterexample(&self, claim: &Claim) -> Option<&[Val]> {
        self.trials.get(claim)?.as_deref()
    }

    /// At least `count` rows for these sorts. Asking for more keeps the earlier ones.
    pub fn rows(&mut self, sorts: &[Sort], count: usize) -> Rows {
        let mut table = self.tables.remove(sorts).unwrap_or_default();
        for row in table.len()..count {
            let mut rng = Rng::new(Rng::new(row as u64).draw());
            let size = [3, 2, 4, 1, 3, 2, 5, 2, 3, 1, 4, 7][row % 12];
            Rc::make_mut(&mut table).push(self.draw(&mut rng, sorts, size));
        }
        self.tables.insert(sorts.to_vec(), table.clone());
        table
    }

    /// Whether `claim` is false on none of `count` tests, and its conditions hold on a few.
    pub fn passes(&mut self, claim: &Claim, count: usize) -> bool {
        if let Some(known) = self.verdicts.get(&(claim.clone(), count)) {
            return *known;
        }
        let (conditions, conclusion) = horn(claim.body());
        let condition = self.machine.compile(&Expr::all(conditions));
        let conclusion = self.machine.compile(&conclusion);
        let (mut support, mut undefined, mut done, mut passes) = (0, 0, 0, true);
        // Most conjectures fail early, so the table grows only as far as it is needed.
        while passes && done < count && undefined < 30 + done / 4 {
            let end = count.min(32 + done * 4);
            for row in &self.rows(claim.variables(), end)[done..end] {
                let value = match self.machine.run(&condition, row) {
                    Val::TRUE => self.machine.run(&conclusion, row),
                    Val::FALSE => continue,
                    undefined => undefined,
                };
                support += usize::from(value == Val::TRUE);
                undefined += usize::from(value == Val::UNDEFINED);
                if value == Val::FALSE {
                    passes = false;
                    break;
                }
            }
            done = end;
        }
        let passes = passes && support >= 2;
        self.verdicts.insert((claim.clone(), count), passes);
        passes
    }
}
