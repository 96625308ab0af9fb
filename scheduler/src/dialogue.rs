//! A solver that keeps its assertions from one check to the next.
//!
//! Its answers depend on all that went before, so they are not cached one by one, and no proof
//! rests on them. A dialogue starts from `(reset)`, so the same commands get the same answers.

use std::time::{Duration, Instant};

use crate::pool::Loan;
use crate::process::Process;
use crate::reply::{self, Outcome};
use crate::script::{self, ASK_CORE, ASK_DETAILS, ASK_END};
use crate::{Answer, Farm, Query};

/// How long Z3 may take to read a model that it has found. No resource count covers that, and the
/// values that it makes up for trees with no numbers in them can grow exponentially.
const VALUES_PATIENCE: Duration = Duration::from_secs(2);

/// A series of checks. It holds a lane until it is dropped.
pub struct Dialogue<'a> {
    farm: &'a Farm,
    /// The options and limits. Its budget is for everything since the last [`Self::begin`].
    terms: Query,
    settings: String,
    lane: Option<Loan<'a>>,
    process: Option<Process>,
    unsent: String,
    has_scope: bool,
    /// Z3's resource count so far, and when this scope began.
    count: u64,
    count_at_start: u64,
}

/// What one check found.
#[derive(Clone, Debug)]
pub struct Round {
    /// The answer. A core names assumptions.
    pub answer: Answer,
    /// The resource count of this check alone.
    pub cost: u64,
    /// For `sat`, the value of each symbol asked about, with 0 and 1 for truth values.
    pub values: Vec<Option<i128>>,
}

impl Farm {
    /// Opens a dialogue under the options and the watchdog of `terms`. No solver runs yet.
    pub fn dialogue(&self, terms: Query) -> Dialogue<'_> {
        let terms = Query { core: true, ..terms };
        Dialogue {
            farm: self,
            settings: script::settings(&terms, self.z3.context.config.seed),
            terms,
            lane: None,
            process: None,
            unsent: String::new(),
            has_scope: false,
            count: 0,
            count_at_start: 0,
        }
    }
}

impl Dialogue<'_> {
    /// Forgets all declarations and assertions. What follows may spend `budget` in all.
    pub fn begin(&mut self, budget: u64) {
        self.terms.budget = budget;
        let pop = if self.has_scope { "(pop)" } else { "" };
        self.unsent = format!("{pop}(set-option :rlimit {})(push)\n", self.terms.limit());
        self.count_at_start = self.count;
    }

    /// Sends `commands`, checks under the `assumed` symbols, and reads the `asked` ones from a model.
    /// After any answer but `sat` or `unsat`, nothing more can be asked before [`Self::begin`].
    pub fn check(&mut self, commands: &str, assumed: &str, asked: &str) -> Round {
        let (started, before) = (Instant::now(), self.count);
        let (answer, values) =
            self.exchange(commands, assumed, asked).unwrap_or_else(|answer| (answer, Vec::new()));
        let mut cost = self.count - before;
        if !matches!(answer, Answer::Sat | Answer::Unsat { .. }) {
            cost = self.terms.budget.saturating_sub(before - self.count_at_start);
            // A solver that met its limit starts afresh. After anything worse it is retired.
            let healthy = self
                .process
                .take()
                .filter(|_| matches!(answer, Answer::OutOfBudget | Answer::Incomplete));
            if let Some((lane, process)) = self.lane.as_mut().zip(healthy) {
                lane.take_back(&self.settings, process);
            }
            (self.has_scope, self.count, self.count_at_start) = (false, 0, 0);
        }
        if answer != Answer::Cancelled {
            self.farm.count(&Outcome::new(answer.clone(), cost), started.elapsed());
        }
        Round { answer, cost, values }
    }

    fn exchange(
        &mut self,
        commands: &str,
        assumed: &str,
        asked: &str,
    ) -> Result<(Answer, Vec<Option<i128>>), Answer> {
        let farm = self.farm;
        if let Some(error) = farm.broken() {
            return Err(Answer::Fault(error.to_string()));
        }
        self.lane = self.lane.take().or_else(|| farm.dialogues.borrow(&self.settings, false));
        let lane = self.lane.as_mut().filter(|_| !farm.is_cancelled()).ok_or(Answer::Cancelled)?;
        let process = match self.process.take() {
            Some(process) => process,
            None => lane
                .lend(&farm.z3.context, &self.settings)
                .map_err(|why| farm.excuse(&farm.z3, why))?,
        };
        let process = self.process.insert(process);
        let Query { watchdog, deadline, .. } = self.terms;
        let mut ask = |text: String, patience: Duration| {
            lane.ask(process, &farm.z3.context, &(text + ASK_END), (patience, deadline))
        };
        let text = format!(
            "{}{commands}(check-sat-assuming ({assumed}))\n{ASK_DETAILS}",
            std::mem::take(&mut self.unsent)
        );
        self.has_scope = true;
        let whole = Query { budget: self.count_at_start + self.terms.limit(), ..Query::new("", 0) };
        let outcome = reply::check(&ask(text, watchdog), &whole);
        match outcome.answer {
            _ if outcome.hung => {
                return Err(Answer::Fault("the solver hung after it answered".into()));
            }
            Answer::Sat | Answer::Unsat { .. } => self.count = outcome.cost.max(self.count),
            answer => return Err(answer),
        }
        Ok(match outcome.answer {
            Answer::Sat if asked.is_empty() => (Answer::Sat, Vec::new()),
            Answer::Sat => (
                Answer::Sat,
                reply::scalars(&ask(format!("(get-value ({asked}))\n"), VALUES_PATIENCE))?,
            ),
            _ => {
                (Answer::Unsat { core: reply::names(&ask(ASK_CORE.into(), watchdog))? }, Vec::new())
            }
        })
    }
}

impl Drop for Dialogue<'_> {
    fn drop(&mut self) {
        if let (Some(lane), Some(process)) = (&mut self.lane, self.process.take()) {
            lane.take_back(&self.settings, process);
        }
    }
}
