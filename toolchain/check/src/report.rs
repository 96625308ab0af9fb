//! The result of a check. It holds no clock and no cache count, so equal inputs give equal bytes.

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
    /// `zone`, `claim`, `shape` or `contract`.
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
}

impl Solvers {
    /// The lock's version, if it is another.
    pub fn other(&self) -> Option<&str> {
        self.locked.as_deref().filter(|locked| *locked != self.version)
    }
}

impl Report {
    /// Sorts the rows and works out the outcome.
    pub fn settle(&mut self) {
        self.properties
            .sort_by(|a, b| (&a.definition, &a.property).cmp(&(&b.definition, &b.property)));
        let outcomes = self.notices().into_iter().map(|notice| notice.outcome());
        self.outcome = outcomes.max().unwrap_or(Outcome::Passed);
    }
}
