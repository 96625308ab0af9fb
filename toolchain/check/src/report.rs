//! The result of a check. It holds no clock and no cache count, so equal inputs give equal bytes.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::shard::Part;

/// The value of a report's `format`.
pub const FORMAT: &str = "oath-check/1";

/// A whole report, or one shard's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    /// Always [`FORMAT`].
    pub format: String,
    /// Follows from the rest; see [`Report::settle`].
    pub outcome: Outcome,
    /// The Z3 of this run, and the lock's.
    pub solver: Solvers,
    /// Whether the lock describes the sources.
    pub lock: LockState,
    /// Which shard this is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Part>,
    /// One row for each name and property, sorted.
    pub properties: Vec<Row>,
    /// The rules of `oath.toml`, where there is one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub law: Vec<Ruling>,
    /// What is accepted in spite of the gate.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub accepted: Vec<Accepted>,
    /// The commit that the sources were compared with.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base: Option<String>,
    /// Whether an update was asked for, and would have forgotten a promise.
    #[serde(default, skip_serializing_if = "is_false")]
    pub update_refused: bool,
    /// Why the check has no result.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

/// A reason for which the gate fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Breach {
    /// An input makes the property false.
    Refuted,
    /// An input makes it raise an error.
    Raises,
    /// No input passes its guard.
    Vacuous,
    /// It was proven, and has no verdict.
    LostProof,
    /// It may mean less than it did.
    Weakened,
    /// It is gone.
    Dropped,
    /// The lock lacks it. An update mends that, so it is never accepted.
    NotLocked,
    /// A rule of `oath.toml` is gone or may mean less.
    Rule,
}

impl Breach {
    pub(crate) const OF_PROPERTIES: [Self; 6] = [
        Self::Refuted,
        Self::Raises,
        Self::Vacuous,
        Self::LostProof,
        Self::Weakened,
        Self::Dropped,
    ];

    /// Whether it is a fault of the sources as they are, rather than of a change to them.
    pub fn is_fault(self) -> bool {
        matches!(self, Self::Refuted | Self::Raises | Self::Vacuous)
    }
}

/// A breach that somebody has accepted.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Accepted {
    /// The property or the rule.
    pub subject: String,
    pub change: Breach,
    pub reason: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub was: Option<String>,
}

/// How a check ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// Nothing regressed.
    Passed,
    /// Something did.
    Failed,
    /// The solver left something unchecked.
    Incomplete,
}

/// Versions of Z3.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Solvers {
    pub version: String,
    pub locked: Option<String>,
    /// Whether the report rests on any answer from a worker.
    #[serde(default)]
    pub remote: bool,
}

/// How the lock stands to the sources.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs)]
pub enum LockState {
    Current,
    Stale,
    Updated,
}

/// What is known of a property.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs)]
pub enum Verdict {
    Proven,
    Refuted,
    NoVerdict,
}

/// How a property stands to the lock.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs)]
pub enum Change {
    #[default]
    None,
    LostProof,
    NewRefutation,
    Deleted,
    StatementChanged,
    NewProperty,
    NewProof,
    NoLongerRefuted,
    /// The solver failed, which says nothing about the code.
    Unchecked,
}

/// One property.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[allow(missing_docs)]
pub struct Row {
    pub definition: String,
    pub property: String,
    pub change: Change,
    /// Why it fails the gate. What is accepted is left out.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub breaches: BTreeSet<Breach>,
    /// `None` once it is deleted.
    pub verdict: Option<Verdict>,
    /// The lock's verdict.
    pub was: Option<Verdict>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub witness: Option<String>,
    /// The edited definitions that it depends on.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub causes: Vec<String>,
    /// Lines for people.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub details: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub renamed_from: Option<String>,
    /// The properties that its proof uses, directly or through discovered lemmas.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lemmas: Vec<(String, String)>,
    /// Whether a second solver closed every goal of its proof too, if one was asked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confirmed: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub locked_cost: Option<u64>,
    /// Its recorded plan no longer fitted, and a search found another.
    #[serde(skip_serializing_if = "is_false")]
    pub reproven: bool,
    #[serde(skip_serializing_if = "is_false")]
    pub too_dear: bool,
    /// It is not proven, and `--require-proven` was given.
    #[serde(skip_serializing_if = "is_false")]
    pub proof_required: bool,
    #[serde(skip_serializing_if = "is_false")]
    pub vacuous: bool,
    #[serde(skip_serializing_if = "is_false")]
    pub newly_vacuous: bool,
    /// It raises an error on a known input.
    #[serde(skip_serializing_if = "is_false")]
    pub raises: bool,
    /// Its words changed, by more than a rename.
    #[serde(skip_serializing_if = "is_false")]
    pub reworded: bool,
    /// Why it may mean less than it did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weakened: Option<String>,
    /// The solver seeds under which its plan does not replay.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub brittle_seeds: Vec<u32>,
    /// Its hints that are no longer well formed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unusable_hints: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
}

fn is_false(flag: &bool) -> bool {
    !flag
}

/// What one rule of `oath.toml` says of the project, or of one definition that breaks it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Ruling {
    /// `zone`, `claim`, `shape` or `contract`; or `rule`, for one that is gone or may mean less.
    pub kind: String,
    pub rule: String,
    pub status: Standing,
    pub message: String,
    /// The shortest chain of calls that shows a violation.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub path: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
}

/// Whether a rule is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    /// It is.
    Holds,
    /// It is not, and an exception or a waiver says why.
    Waived,
    /// A call through a function value may break it.
    Unresolved,
    /// It is not.
    Violated,
}

impl Row {
    /// `definition.property`.
    pub fn name(&self) -> String {
        format!("{}.{}", self.definition, self.property)
    }

    /// Whether it is proven, and a second solver agrees.
    pub fn is_confirmed(&self) -> bool {
        self.confirmed == Some(true)
    }
}

impl Solvers {
    /// The lock's version, if it is another.
    pub fn other(&self) -> Option<&str> {
        self.locked.as_deref().filter(|locked| *locked != self.version)
    }
}

impl Report {
    /// A report with nothing in it yet.
    pub fn new(solver: Solvers) -> Self {
        Self {
            format: FORMAT.to_owned(),
            outcome: Outcome::Passed,
            solver,
            lock: LockState::Current,
            shard: None,
            properties: Vec::new(),
            law: Vec::new(),
            accepted: Vec::new(),
            base: None,
            update_refused: false,
            error: None,
        }
    }

    /// The report of a check that `error` stopped.
    pub fn stopped(error: String) -> Self {
        let solver = Solvers { version: String::new(), locked: None, remote: false };
        Self { outcome: Outcome::Incomplete, error: Some(error), ..Self::new(solver) }
    }

    /// Sorts the rows and works out the outcome.
    pub fn settle(&mut self) {
        self.properties
            .sort_by(|a, b| (&a.definition, &a.property).cmp(&(&b.definition, &b.property)));
        self.accepted.sort();
        let outcomes = self.notices().into_iter().map(|notice| notice.outcome());
        self.outcome = outcomes.max().unwrap_or(Outcome::Passed);
    }
}
