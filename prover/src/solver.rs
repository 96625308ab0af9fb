//! Puts the kernel's goals to the farm, and keeps a count of the work that no clock enters.

use std::time::{Duration, Instant};

use oath_kernel::lang::Hash;
use oath_kernel::proof::Goal;
use oath_scheduler::{Answer, Farm, Query};
use rustc_hash::FxHashMap;

use crate::Limit;
use crate::plan::Style;

/// Work is counted in about microseconds of a laptop core: so much a call, and a resource unit.
const WORK_PER_CALL: u64 = 3_000;
const UNITS_PER_WORK: u64 = 5;

/// One search's line to the farm.
pub struct Solver<'a> {
    pub farm: &'a Farm,
    deadline: Option<Instant>,
    replay: bool,
    /// What this search has asked already, which it is not charged for twice.
    asked: FxHashMap<(Hash, Style), (Answer, u64)>,
    pub work: u64,
    /// The last limit, other than the resource count, that ended an attempt.
    pub limit: Option<Limit>,
    /// The solver's words, if it misbehaved.
    pub fault: Option<String>,
}

impl<'a> Solver<'a> {
    pub fn new(farm: &'a Farm, deadline: Option<Instant>, replay: bool) -> Self {
        Self {
            farm,
            deadline,
            replay,
            asked: FxHashMap::default(),
            work: 0,
            limit: None,
            fault: None,
        }
    }

    pub fn is_interrupted(&self) -> bool {
        self.farm.has_stopped() || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// The answer to `goal`, and its cost.
    pub fn solve(&mut self, goal: &Goal, style: Style) -> (Answer, u64) {
        if goal.conclusion.as_bool() == Some(true) {
            return (Answer::Unsat { core: Vec::new() }, 0);
        }
        self.ask(&self.query(goal.script().text, style), style)
    }

    pub fn ask(&mut self, query: &Query, style: Style) -> (Answer, u64) {
        let key = (Hash::of(query.text.as_bytes()), style);
        if let Some(known) = self.asked.get(&key) {
            self.work += 200;
            return known.clone();
        }
        if self.is_interrupted() {
            return (Answer::Cancelled, 0);
        }
        let reply = self.farm.solve(query);
        let (answer, mut cost) = (reply.answer, reply.cost);
        match &answer {
            Answer::OutOfBudget => cost = query.budget,
            Answer::TimedOut | Answer::OutOfMemory => {
                self.limit =
                    Some(if answer == Answer::TimedOut { Limit::Watchdog } else { Limit::Memory });
                cost = query.watchdog.as_micros() as u64 * UNITS_PER_WORK;
            }
            Answer::Fault(words) => {
                self.fault = Some(words.clone());
                cost = 100 * WORK_PER_CALL;
            }
            _ => {}
        }
        self.work += WORK_PER_CALL + query.text.len() as u64 / 4 + cost / UNITS_PER_WORK;
        self.asked.insert(key, (answer.clone(), cost));
        (answer, cost)
    }

    pub fn query(&self, text: String, style: Style) -> Query {
        let quantified = text.contains("(forall ");
        let mut options = Vec::new();
        if quantified {
            options.extend([
                ("auto_config", "false"),
                ("smt.mbqi", "false"),
                ("smt.case_split", "3"),
            ]);
            let (eager, lazy) =
                if style.patient || style.nonlinear { ("10", "12") } else { ("5", "5") };

            options.extend([("smt.qi.eager_threshold", eager), ("smt.qi.lazy_threshold", lazy)]);
        } else if !text.contains("Real") && !text.contains("Float64") && !text.contains("(fp") {
            // The default tactic for nonlinear integers changes method by the wall clock.
            options.push(("tactic.default_tactic", "smt"));
        }
        // The older simplex solver is faster on linear integers, and its resource count bounds its time.
        if !style.nonlinear && !options.is_empty() {
            options.push(("smt.arith.solver", "2"));
        }
        // The resource count does not bound time on nonlinear integers, so their watchdog is short.
        let allowance = if style.nonlinear && !self.replay { 1 } else { 20 };
        let watchdog =
            Duration::from_secs(allowance) + Duration::from_micros(style.budget * allowance.min(4));
        let options =
            options.into_iter().map(|(name, value)| (name.into(), value.into())).collect();
        Query {
            text,
            options,
            budget: style.budget,
            watchdog,
            core: quantified,
            replay: self.replay,
        }
    }
}
