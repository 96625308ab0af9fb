//! What a loop did, round by round.

use oath_kernel::lang::Hash;
use serde::Serialize;

#[derive(Debug, Default, Serialize)]
pub struct Looped {
    format: &'static str,
    pub ending: Ending,
    /// What changed under the loop, if that ended it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub disturbance: Option<String>,
    /// The targets, as the last reply that was taken left them.
    pub properties: Vec<Verdict>,
    pub rounds: Vec<Round>,
    /// All that was taken, as a unified diff.
    pub diff: String,
    /// The stored names that moved.
    pub moved: Vec<String>,
    /// The names that the store's policy moves only after `oath prove-worker`.
    pub pending: Vec<String>,
    /// The source files that were rewritten.
    pub written: Vec<String>,
    /// The file that holds what was taken, if the source files lack it.
    pub patch: Option<String>,
    #[serde(skip)]
    pub is_project: bool,
}

impl Looped {
    pub(super) fn new() -> Self {
        Self { format: "oath-loop/1", ..Self::default() }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ending {
    Proven,
    OutOfRounds,
    Repeated,
    OutOfTime,
    #[default]
    Interrupted,
    Disturbed,
}

#[derive(Clone, Debug, Serialize)]
pub struct Verdict {
    pub definition: String,
    pub property: String,
    pub verdict: oath_check::Verdict,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub vacuous: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub witness: Option<String>,
    /// The counterexample or the stuck case, as lines for people.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub details: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Round {
    pub round: usize,
    /// The SHA-256 of the task, which the journal has as the context.
    pub task: String,
    /// `None` if the command gave none.
    pub reply: Option<String>,
    pub outcome: Outcome,
    /// Why it was not taken, or what was left out of it.
    pub reasons: Vec<Reason>,
    /// The properties and lemmas that it proved.
    pub proven: Vec<String>,
    /// The properties that it rid of their counterexamples, and did not prove.
    pub mended: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proposal: Option<Proposal>,
    /// The end of what a command that failed wrote there.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub stderr: String,
}

impl Round {
    pub(super) fn new(round: usize, task: Hash) -> Self {
        Self { round, task: task.to_string(), ..Self::default() }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    /// It gains something and loses nothing.
    Taken,
    /// It does no harm, so the next round builds on it.
    Held,
    Rejected,
    /// It changes a promise.
    Proposal,
    Repeated,
    /// The command gave no reply, or the loop ended before the reply was judged.
    #[default]
    Failed,
}

#[derive(Clone, Debug, Serialize)]
pub struct Reason {
    pub kind: &'static str,
    pub message: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub details: Vec<String>,
}

impl Reason {
    pub(super) fn new(kind: &'static str, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), details: Vec::new() }
    }

    pub(super) fn with(self, details: &[String]) -> Self {
        Self { details: details.to_vec(), ..self }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Proposal {
    pub diff: String,
    /// Where the diff is kept.
    pub file: String,
}
