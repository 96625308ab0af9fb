//! What is asked of the solver, and what comes back.

use std::time::{Duration, Instant};

use crate::process::Wait;

/// One satisfiability check.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Query {
    /// SMT-LIB declarations and assertions, with no options and no `check-sat`.
    pub text: String,
    /// Z3's options, such as `("smt.mbqi", "false")`. Each distinct list has processes of its own.
    pub options: Vec<(String, String)>,
    /// The limit on Z3's resource count.
    pub budget: u64,
    /// The limit on wall-clock time, for theories that the resource count does not bound.
    pub watchdog: Duration,
    /// When whoever asks stops waiting. The answer is then [`Answer::Cancelled`].
    pub deadline: Option<Instant>,
    /// Whether `unsat` should come with a core of the `:named` assertions.
    pub core: bool,
    /// Whether this rechecks a stored plan. It then goes first, and ignores remembered time-outs.
    pub replay: bool,
}

impl Query {
    /// A search query under Z3's default options, with a watchdog of a minute and no core.
    pub fn new(text: impl Into<String>, budget: u64) -> Self {
        let (text, watchdog) = (text.into(), Duration::from_secs(60));
        Self { text, options: vec![], budget, watchdog, deadline: None, core: false, replay: false }
    }

    pub(crate) fn wait(&self) -> Wait {
        (self.watchdog, self.deadline)
    }

    /// The budget as Z3 can take it: it reads 32 bits, and takes zero for no limit.
    pub(crate) fn limit(&self) -> u64 {
        self.budget.clamp(1, u32::MAX.into())
    }
}

/// What one check established.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    /// The assertions have no model.
    Unsat {
        /// Names of assertions that suffice, sorted. Empty unless the query asked for them.
        core: Vec<String>,
    },
    /// The solver claims a model.
    Sat,
    /// The solver gave up with budget to spare, so more would not help.
    Incomplete,
    /// The resource count reached the budget.
    OutOfBudget,
    /// The watchdog fired.
    TimedOut,
    /// The solver reached its memory cap.
    OutOfMemory,
    /// The solver crashed or misbehaved, as described.
    Fault(String),
    /// The farm was cancelled, or the deadline passed.
    Cancelled,
}

/// An answer and how it was reached.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reply {
    /// The answer.
    pub answer: Answer,
    /// The resource count of this goal alone; the whole budget if a limit stopped it.
    pub cost: u64,
    /// Whether the answer was already known.
    pub cached: bool,
    /// The time in the solver, without any wait for a lane. Zero when cached.
    pub elapsed: Duration,
    /// The lane that solved it, from 0.
    pub lane: Option<usize>,
}
