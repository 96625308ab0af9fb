//! The whole record of one attempt, for a person who wants to know what the solver did.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::process::{Output, Stop};
use crate::script::{ASK_DETAILS, ASK_END};
use crate::{Answer, Query, reply};

/// Parts the answer from the statistics.
const DIVIDER: &str = "oath-statistics\n";

/// Starts the lines on stderr in which Z3 counts a quantifier's instances.
const PROFILE_TAG: &str = "[quantifier_instances]";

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
    /// How often each quantifier was instantiated, by `:qid`, most first. Empty unless asked for.
    pub instantiations: Vec<(String, u64)>,
}

/// The commands to run for `script`. Z3 prints its profile when it drops a solver, hence the reset.
pub(crate) fn commands(script: &str, profile: bool) -> String {
    let options = if profile { "(set-option :smt.qi.profile true)\n" } else { "" };
    let statistics = format!("(echo \"{}\")\n(get-info :all-statistics)\n", DIVIDER.trim_end());
    format!("{options}{script}{ASK_DETAILS}{statistics}(reset)\n{ASK_END}")
}

impl Transcript {
    pub(crate) fn read(script: String, query: &Query, output: Output, elapsed: Duration) -> Self {
        let (stdout, statistics, stop) = match output.stdout.split_once(DIVIDER) {
            Some((stdout, statistics)) => (stdout, statistics, Stop::Finished),
            None => (output.stdout.as_str(), "", output.stop),
        };
        let complaints = output.stderr.lines().filter(|line| !line.starts_with(PROFILE_TAG));
        let stderr = complaints.collect::<Vec<_>>().join("\n");
        let outcome = reply::check(&Output { stdout: stdout.into(), stderr, stop }, query);
        Self {
            script,
            answer: outcome.answer,
            cost: outcome.cost,
            elapsed,
            stdout: stdout.into(),
            statistics: statistics.into(),
            instantiations: instantiations(&output.stderr),
            stderr: output.stderr,
        }
    }
}

fn instantiations(stderr: &str) -> Vec<(String, u64)> {
    let mut counts = BTreeMap::<&str, u64>::new();
    for line in stderr.lines().filter_map(|line| line.strip_prefix(PROFILE_TAG)) {
        let mut fields = line.split(" : ").map(str::trim);
        if let (Some(name), Some(Ok(count))) = (fields.next(), fields.next().map(str::parse)) {
            let total = counts.entry(name).or_default();
            *total = total.saturating_add(count);
        }
    }
    let mut counts: Vec<_> = counts.into_iter().map(|(name, n)| (name.to_owned(), n)).collect();
    counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    counts
}
