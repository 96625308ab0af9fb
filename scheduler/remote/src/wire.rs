//! What runs and workers say to each other. A change here needs a new [`PROTOCOL`].

use std::time::Duration;

use oath_scheduler::workers::{Outcome, assertion_names, decode, digest, encode, excerpt};
use oath_scheduler::{Answer, Query};
use serde::{Deserialize, Serialize};

/// Starts every name on the server, so that releases which differ never read each other's messages.
pub const PROTOCOL: &str = "oath1";

/// No goal holds a worker for longer than this.
const LONGEST_WATCHDOG: Duration = Duration::from_secs(3600);

/// A goal for a worker.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Job {
    pub text: String,
    pub options: Vec<(String, String)>,
    pub core: bool,
    pub seed: u32,
    /// The terms whose values are wanted from a model.
    pub terms: Vec<String>,
    pub budget: u64,
    pub watchdog: Duration,
}

/// What a worker made of a job.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Response {
    /// An outcome as the cache spells it.
    Answered {
        record: String,
        hung: bool,
    },
    Fault(String),
    /// No worker will take this job.
    Refused(String),
}

/// A worker's reply to the roll call.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Presence {
    pub id: String,
    pub version: String,
    pub jobs: u16,
}

pub fn to_bytes(message: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(message).expect("messages have no maps, and so no keys that JSON refuses")
}

/// Names a message in the queue.
pub fn ticket(payload: &[u8]) -> String {
    hex::encode(digest(&[payload]))
}

impl Job {
    pub fn new(query: &Query, seed: u32, terms: &[String]) -> Self {
        let Query { text, options, budget, watchdog, core, .. } = query.clone();
        Self { text, options, core, seed, terms: terms.to_vec(), budget, watchdog }
    }

    pub fn query(&self) -> Query {
        Query {
            options: self.options.clone(),
            core: self.core,
            watchdog: self.watchdog.min(LONGEST_WATCHDOG),
            ..Query::new(self.text.clone(), self.budget)
        }
    }

    /// The key of the shared answer: all that decides it, which the watchdog does not.
    pub fn goal_hash(&self) -> String {
        ticket(&to_bytes(&(
            &self.text,
            &self.options,
            self.core,
            self.seed,
            &self.terms,
            self.budget,
        )))
    }
}

impl Response {
    pub fn new(outcome: &Outcome) -> Self {
        match &outcome.answer {
            Answer::Fault(words) => Self::Fault(words.clone()),
            _ => Self::Answered { record: encode(outcome), hung: outcome.hung },
        }
    }

    /// The outcome, or why the job was refused. A response that does not fit `job` is a fault.
    pub fn read(payload: &[u8], job: &Job) -> Result<Outcome, String> {
        let query = job.query();
        let fault = |words| Outcome::failed(Answer::Fault(words), &query);
        let outcome = match serde_json::from_slice(payload) {
            Ok(Self::Refused(what)) => return Err(format!("a worker refused {}", excerpt(&what))),
            Ok(Self::Fault(words)) => Some(fault(format!("on a worker, {}", excerpt(&words)))),
            Ok(Self::Answered { record, hung }) => decode(record.as_bytes(), &query)
                .filter(|outcome| fits(outcome, job))
                .map(|outcome| Outcome { hung, ..outcome }),
            Err(_) => None,
        };
        Ok(outcome.unwrap_or_else(|| fault("a worker's reply is not an answer".into())))
    }
}

fn fits(outcome: &Outcome, job: &Job) -> bool {
    match (&outcome.answer, &outcome.values) {
        (Answer::Unsat { core }, _) => {
            let names = assertion_names(&job.text);
            core.iter().all(|name| names.contains(name))
        }
        (_, values) => values.as_ref().is_none_or(|values| values.len() == job.terms.len()),
    }
}

/// Whether another machine, at another time, would have come to the same outcome.
pub fn is_shareable(outcome: &Outcome) -> bool {
    use Answer::{Incomplete, OutOfBudget, Sat, Unsat};
    !outcome.hung && matches!(outcome.answer, Unsat { .. } | Sat | Incomplete | OutOfBudget)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_response_that_does_not_fit_its_job_is_a_fault() {
        let job = Job::new(&Query::new("(assert (! false :named h0))", 9), 0, &["x0".into()]);
        let read = |record: &str| {
            let response = Response::Answered { record: record.into(), hung: false };
            Response::read(&to_bytes(&response), &job).unwrap().answer
        };
        assert_eq!(read("unsat 3 h0"), Answer::Unsat { core: vec!["h0".into()] });
        for record in ["unsat 3 h1", "unsat", "sat 3 1 2", "proven 3", ""] {
            assert!(matches!(read(record), Answer::Fault(_)), "{record}");
        }
        assert!(matches!(Response::read(b"unsat", &job).unwrap().answer, Answer::Fault(_)));
    }
}
