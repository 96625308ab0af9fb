//! Which properties a proof run is about, and its verdicts in the author's names.

mod render;
mod row;
mod selection;
mod written;

use std::{collections::BTreeMap, time::Duration};

use oath_scheduler::Farm;
use serde::Serialize;

use crate::outdated::OldCallee;

pub use render::describe_inputs;
pub(crate) use row::Speller;
pub use row::{Input, Row, RowVerdict, Stuck};
pub(crate) use selection::Selection;
pub use written::Remark;
pub(crate) use written::unneeded;

/// The verdicts of one run.
#[derive(Debug, Serialize)]
pub struct Proved {
    format: &'static str,
    pub solver: SolverUse,
    /// One for each selected name and property, sorted.
    pub properties: Vec<Row>,
    /// The selected names whose verdicts are about an old definition of something that they use.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub old_callees: BTreeMap<String, OldCallee>,
    /// The steps and lemmas that the proofs do without.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unused: Vec<Remark>,
    /// Whether the farm was cancelled before the run ended.
    pub interrupted: bool,
    /// Whether the second solver disputed a proof.
    #[serde(skip)]
    pub disputed: bool,
    #[serde(skip)]
    pub elapsed: Duration,
    /// The names that were asked for and have no property.
    #[serde(skip)]
    pub unspecified: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct SolverUse {
    pub version: String,
    pub calls: u64,
    pub cache_hits: u64,
    /// How many searches were made by workers.
    pub remote_answers: u64,
    /// cvc5's version, if it was asked to confirm the proofs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub second_version: Option<String>,
}

impl SolverUse {
    pub fn of(farm: &Farm) -> Self {
        let stats = farm.stats();
        Self {
            version: farm.version().to_owned(),
            calls: stats.calls,
            cache_hits: stats.cache_hits,
            remote_answers: stats.remote,
            second_version: None,
        }
    }
}

impl Proved {
    pub(crate) fn new(mut properties: Vec<Row>, farm: &Farm, elapsed: Duration) -> Self {
        properties.sort_by(|a, b| (&a.definition, &a.property).cmp(&(&b.definition, &b.property)));
        Self {
            format: "oath-prove/1",
            solver: SolverUse::of(farm),
            properties,
            old_callees: BTreeMap::new(),
            unused: Vec::new(),
            interrupted: farm.is_cancelled(),
            disputed: false,
            elapsed,
            unspecified: Vec::new(),
        }
    }

    /// How many properties are proven, refuted and open.
    pub fn counts(&self) -> [usize; 3] {
        let mut counts = [0; 3];
        for row in &self.properties {
            counts[match row.verdict {
                RowVerdict::Proven { .. } => 0,
                RowVerdict::Refuted { .. } => 1,
                RowVerdict::NoVerdict { .. } => 2,
            }] += 1;
        }
        counts
    }
}
