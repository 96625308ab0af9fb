//! What runs and workers say to each other. A change here needs a new [`PROTOCOL`].

use std::fmt;
use std::time::Duration;

use oath_scheduler::workers::excerpt;
use serde::{Deserialize, Serialize};

/// Starts every name on the server, so that releases which differ never read each other's messages.
const PROTOCOL: &str = "oath2";

/// No worker may be set to spend longer on a task, so no run waits longer for one that has begun.
pub const LONGEST_TASK: Duration = Duration::from_secs(3600);

/// What decides a search's result. A run uses only the workers that have its own.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edition {
    /// Z3's version.
    pub solver: String,
    /// A hash of the search's code.
    pub search: String,
}

/// A worker's reply to the roll call.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Presence {
    pub id: String,
    pub edition: Edition,
    pub jobs: u16,
}

/// What a worker tells the run whose task it has. It is the last word of the message's subject.
pub mod says {
    /// That it is still at work. The reply is empty.
    pub const WORKING: &str = "working";
    /// A question about the task, to which the run replies.
    pub const ASKING: &str = "asking";
    /// The result.
    pub const DONE: &str = "done";
    /// Why there is none.
    pub const FAILED: &str = "failed";
}

pub fn roll_call() -> String {
    format!("{PROTOCOL}.workers")
}

/// The stream that is the queue.
pub fn queue() -> String {
    format!("{PROTOCOL}-tasks")
}

pub fn all_tasks() -> String {
    format!("{PROTOCOL}.task.*.*")
}

/// Where a worker says `what` about the task with this ticket.
pub fn to_run(ticket: &str, what: &str) -> String {
    format!("{PROTOCOL}.run.{ticket}.{what}")
}

/// The ticket of a task, or what a message to a run says.
pub fn last_word(subject: &str) -> &str {
    subject.rsplit('.').next().unwrap_or_default()
}

impl Edition {
    /// Its name on the server, which is also that of the consumer that its workers share.
    pub fn name(&self) -> String {
        format!("{}-{}", self.solver, self.search)
            .replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_")
    }

    /// The subject of the task with this ticket.
    pub fn task(&self, ticket: &str) -> String {
        format!("{PROTOCOL}.task.{}.{ticket}", self.name())
    }
}

impl fmt::Display for Edition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Z3 {} and search {}", excerpt(&self.solver), excerpt(&self.search))
    }
}
