//! The whole record of one attempt, for a person who wants to know what the solver did.

use std::time::Duration;

use crate::process::{Output, Stop};
use crate::script::{ASK_DETAILS, ASK_END};
use crate::{Answer, Query, reply};

/// Parts the answer from the statistics.
const DIVIDER: &str = "oath-statistics\n";

/// A fresh run of a query.
#[derive(Clone, Debug)]
pub struct Transcript {
    /// The text of a file that gives the same answer under bare `z3 FILE`.
    pub script: String,
    /// The answer, without a core.
    pub answer: Answer,
    /// The resource count.
    pub cost: u64,
    /// The time from the start of the process to its last word.
    pub elapsed: Duration,
    /// All that the solver printed before its statistics.
    pub stdout: String,
    /// All that it printed on stderr.
    pub stderr: String,
    /// Z3's statistics, as it printed them.
    pub statistics: String,
}

/// The commands to run for `script`.
pub(crate) fn commands(script: &str) -> String {
    let statistics = format!("(echo \"{}\")\n(get-info :all-statistics)\n", DIVIDER.trim_end());
    format!("{script}{ASK_DETAILS}{statistics}{ASK_END}")
}

impl Transcript {
    pub(crate) fn read(script: String, query: &Query, output: Output, elapsed: Duration) -> Self {
        let (stdout, statistics, stop) = match output.stdout.split_once(DIVIDER) {
            Some((stdout, statistics)) => (stdout, statistics, Stop::Finished),
            None => (output.stdout.as_str(), "", output.stop),
        };
        let stderr = output.stderr.clone();
        let outcome = reply::check(&Output { stdout: stdout.into(), stderr, stop }, query);
        Self {
            script,
            answer: outcome.answer,
            cost: outcome.cost,
            elapsed,
            stdout: stdout.into(),
            statistics: statistics.into(),
            stderr: output.stderr,
        }
    }
}
