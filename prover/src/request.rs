//! What a caller asks of the prover.

use std::sync::Arc;
use std::time::Instant;

pub use oath_kernel::lang::PropertyId;
use oath_kernel::lang::{Env, Hash, Prop, Term};
use oath_steps::{Script, Subject};
use serde::{Deserialize, Serialize};

/// How long the search goes on before a property is left open.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Effort {
    /// About half a CPU-second for a property that stays open.
    Quick,
    /// About five.
    #[default]
    Normal,
    /// About sixty.
    Deep,
}

/// A certificate to keep for later runs. It is a hint: only its replay proves anything.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// The hash of the statement, in hex. A later record replaces an earlier one with its key.
    pub key: String,
    /// The statement and its certificate, in a versioned form that only the prover reads.
    pub value: serde_json::Value,
}

/// A [`Record`] as it was kept. It is read only if a run needs it.
#[derive(Clone, Debug)]
pub struct RecordText {
    /// Its key.
    pub key: String,
    /// Its value.
    pub json: Arc<str>,
}

impl From<Record> for RecordText {
    fn from(Record { key, value }: Record) -> Self {
        Self { key, json: value.to_string().into() }
    }
}

/// One run of the prover.
pub struct Request<'a> {
    /// Every definition that the targets depend on.
    pub env: &'a Env,
    /// The properties to settle. Their dependencies' properties are proven as lemmas.
    pub targets: Vec<PropertyId>,
    /// The stated lemmas among the definitions of `env`. Each is a function whose body is the
    /// generic claim under one lambda for each binder, and whose one property is that claim at Int.
    pub lemmas: Vec<Hash>,
    /// Every property and lemma that the author stated, targets included. It does not depend on
    /// which targets were asked for, so neither does a verdict.
    pub stated: Vec<PropertyId>,
    /// How hard to try.
    pub effort: Effort,
    /// A lower limit on the rounds. A target that needs more is left open, as interrupted.
    pub most_rounds: usize,
    /// When to give up on whatever is still open.
    pub deadline: Option<Instant>,
    /// The records of earlier runs, replayed before any search.
    pub records: Vec<RecordText>,
    /// Recorded counterexamples, one closed term for each binder. They are run again first.
    pub witnesses: Vec<(PropertyId, Vec<Term>)>,
    /// Lemmas to prove first and offer to a property. `SelfRef` is the property's definition.
    pub hints: Vec<(PropertyId, Prop)>,
    /// The proofs that the author wrote. Each is followed where no record replays.
    pub scripts: Vec<(Subject, Arc<Script>)>,
    /// Whether to search where no record replays.
    pub search: bool,
    /// The solver that must not dispute any proof, and may confirm it.
    pub second_solver: Option<&'a oath_scheduler::SecondSolver>,
    /// Where to note what each worker did when.
    pub timeline: Option<&'a crate::Timeline>,
    /// Where to note what each turn waited for.
    pub turn_log: Option<&'a crate::TurnLog>,
}

impl<'a> Request<'a> {
    /// A search at normal effort that starts from nothing.
    pub fn new(env: &'a Env, targets: Vec<PropertyId>) -> Self {
        Self {
            env,
            targets,
            lemmas: Vec::new(),
            stated: Vec::new(),
            effort: Effort::Normal,
            most_rounds: usize::MAX,
            deadline: None,
            records: Vec::new(),
            witnesses: Vec::new(),
            hints: Vec::new(),
            scripts: Vec::new(),
            search: true,
            second_solver: None,
            timeline: None,
            turn_log: None,
        }
    }
}
