//! One search's line to the farm, with a count of its work that no clock enters.

use std::time::{Duration, Instant};

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Op, Sort};
use oath_kernel::proof::{Arithmetic, Goal};
use oath_lemmas::terms::{code, distinct, inlined, is_nonlinear};
use oath_lemmas::tuning::TUNING;
use oath_receipt::Unsat;
use oath_scheduler::{Answer, Dialogue, Farm, Query, Reply, Round};

use crate::Limit;

/// What a goal needs of the solver. Its options follow from this alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Theory {
    pub arithmetic: Arithmetic,
    has_rationals: bool,
    pub has_floats: bool,
    /// Whether it divides by constants more than a few times, as a codec does.
    has_digits: bool,
}

impl Theory {
    fn of<'a>(formulas: impl IntoIterator<Item = &'a Expr>, arithmetic: Arithmetic) -> Self {
        let terms: Vec<&Expr> = formulas.into_iter().flat_map(Expr::subterms).collect();
        let sorts: Vec<Sort> = terms.iter().map(|term| term.sort()).collect();
        let divides = |term: &&Expr| {
            matches!(term.op(), Op::Prim(Prim::Div | Prim::Rem)) && !is_nonlinear(term)
        };
        Self {
            arithmetic,
            has_rationals: sorts.contains(&Sort::rat()),
            has_digits: distinct(terms.into_iter().filter(divides)).len() > 3,
            has_floats: sorts.contains(&Sort::float()),
        }
    }

    /// What `goal` needs.
    pub fn of_goal(goal: &Goal) -> Self {
        Self::of(goal.facts.iter().chain([&goal.conclusion]), goal.arithmetic)
    }

    /// What `formula` and the definitions that it reaches need.
    pub fn around(formula: &Expr, arithmetic: Arithmetic) -> Self {
        let reached = Self::of(code(formula), arithmetic);
        // Each call of a checksum divides for itself, and its check will count them all.
        let is_remainder = |term: &&Expr| *term.op() == Op::Prim(Prim::Rem);
        let is_nested =
            |term: &&Expr| is_remainder(term) && term.args()[0].subterms().iter().any(is_remainder);
        let checksums = inlined(formula).subterms().into_iter().filter(is_nested).count();
        let has_digits = reached.has_digits || checksums > 1;
        Self { has_digits, ..reached }
    }

    /// A query about `text`. A search's is given up sooner than a check of a finished proof.
    pub fn query(self, text: String, budget: u64, is_check: bool) -> Query {
        let is_linear = self.arithmetic == Arithmetic::Opaque && !self.has_rationals;
        let options = [
            // The default tactics for nonlinear numbers change method by the wall clock.
            (!self.has_floats).then_some(("tactic.default_tactic", "smt")),
            // The older simplex solver is faster, but loses its way among many quotients.
            (is_linear && !self.has_floats && !self.has_digits)
                .then_some(("smt.arith.solver", "2")),
        ];
        let options =
            options.into_iter().flatten().map(|(name, value)| (name.into(), value.into()));
        // The resource count does not bound time on nonlinear numbers, so their watchdog is short.
        let allowance = if is_linear || is_check || self.has_floats { 20 } else { 1 };
        let watchdog = Duration::from_secs(allowance)
            + Duration::from_micros(budget.min(20_000_000) * allowance.min(4));
        Query { options: options.collect(), watchdog, replay: is_check, ..Query::new(text, budget) }
    }
}

pub struct Solver<'a> {
    pub farm: &'a Farm,
    deadline: Option<Instant>,
    /// The dialogue so far, and what its solver was set up for.
    dialogue: Option<(Theory, Dialogue<'a>)>,
    pub work: u64,
    /// The last limit, other than the resource count, that ended a goal.
    pub limit: Option<Limit>,
    /// The solver's words, if it misbehaved. The search then ends, and is not remembered.
    pub fault: Option<String>,
}

impl<'a> Solver<'a> {
    pub fn new(farm: &'a Farm, deadline: Option<Instant>) -> Self {
        Self { farm, deadline, dialogue: None, work: 0, limit: None, fault: None }
    }

    pub fn is_interrupted(&self) -> bool {
        self.farm.has_stopped() || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// Whether nothing more should be asked.
    pub fn has_stopped(&self) -> bool {
        self.fault.is_some() || self.is_interrupted()
    }

    /// `query`, to be given up at the run's deadline.
    pub fn in_time(&self, query: Query) -> Query {
        Query { deadline: self.deadline, ..query }
    }

    /// Puts a goal to a solver that knows nothing else.
    pub fn solve(&mut self, query: Query) -> (Answer, u64, Option<Unsat>) {
        if self.has_stopped() {
            return (Answer::Cancelled, 0, None);
        }
        let (size, watchdog) = (query.text.len() as u64, query.watchdog);
        let (Reply { answer, cost, .. }, unsat) = self.farm.certify(self.in_time(query));
        self.work += TUNING.call_work + size / 4;
        self.account(&answer, cost, watchdog);
        (answer, cost, unsat)
    }

    /// Starts a new case of the dialogue, in which the solver may spend `budget`.
    pub fn begin(&mut self, theory: Theory, budget: u64) {
        self.dialogue.take_if(|(own, _)| *own != theory);
        let (_, dialogue) = self.dialogue.get_or_insert_with(|| {
            self.work += TUNING.call_work;
            let mut terms = theory.query(String::new(), 1_000_000, false);
            terms.options.push(("model.compact".into(), "false".into()));
            (theory, self.farm.dialogue(Query { deadline: self.deadline, ..terms }))
        });
        dialogue.begin(budget);
    }

    /// Gives the dialogue's lane back, as must be done before another search starts on this thread.
    pub fn hang_up(&mut self) {
        self.dialogue = None;
    }

    /// See [`Dialogue::check`].
    pub fn exchange(&mut self, commands: &str, assumed: &str, asked: &str) -> Round {
        let has_stopped = self.has_stopped();
        let Some((_, dialogue)) = self.dialogue.as_mut().filter(|_| !has_stopped) else {
            return Round { answer: Answer::Cancelled, cost: 0, values: Vec::new() };
        };
        let round = dialogue.check(commands, assumed, asked);
        self.work +=
            TUNING.exchange_work + commands.len() as u64 / 6 + 4 * round.values.len() as u64;
        self.account(&round.answer, round.cost, Duration::from_secs(2));
        round
    }

    fn account(&mut self, answer: &Answer, cost: u64, watchdog: Duration) {
        self.work += match answer {
            Answer::TimedOut | Answer::OutOfMemory => {
                self.limit =
                    Some(if *answer == Answer::TimedOut { Limit::Watchdog } else { Limit::Memory });
                watchdog.as_micros() as u64
            }
            Answer::Fault(words) => {
                self.fault = Some(words.clone());
                0
            }
            _ => cost / TUNING.units_per_work,
        };
    }
}
