//! `oath-proofs.lock`: what was proven and how. Nothing in it is believed until it is replayed.

mod read;
mod write;

use std::collections::{BTreeMap, BTreeSet};

use oath_kernel::lang::Hash;
use oath_prover::{Effort, Record};
use serde_json::Value;

pub use read::Error;

use crate::{Id, Survey, Verdict};

const FAMILY: &str = "oath-proofs-lock/";
const VERSION: u32 = 1;

/// A whole lock. Its text is its `Display`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lock {
    /// The version of Z3 that the costs were measured with.
    pub solver: Option<String>,
    /// By name.
    pub definitions: BTreeMap<String, Shape>,
    /// By name.
    pub properties: BTreeMap<Id, Entry>,
    /// The prover's records, by key.
    pub plans: Plans,
}

/// The parts of a [`Definition`](crate::Definition) that a later run compares.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct Shape {
    pub signature: Option<String>,
    pub capabilities: BTreeSet<String>,
    pub body: Hash,
    pub code: Hash,
}

/// One property. The first three members are those of a [`Property`](crate::Property).
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct Entry {
    pub says: String,
    pub statement: Hash,
    pub meaning: Hash,
    /// Lemmas to prove first and offer, each a `(prop ...)` form.
    pub hints: Vec<String>,
    pub result: Recorded,
}

/// A verdict, with what it takes to reach it again.
#[derive(Clone, Debug, PartialEq)]
pub enum Recorded {
    /// A theorem.
    Proven {
        /// The key of its plan. A proof by evaluation has none.
        plan: Option<String>,
        /// The solver's resource count.
        cost: u64,
        /// The lemmas that the plan uses, for readers.
        using: Vec<String>,
        /// What a search said of its guard, where tests found no input that passes it.
        guard: Option<Guard>,
    },
    /// False on these inputs, in the hex of O1 bytes.
    Refuted(String),
    /// No verdict.
    Open {
        /// The reason's name.
        reason: String,
        /// How hard the search tried.
        effort: Effort,
        /// A hash of all that the search could see.
        context: Hash,
    },
}

/// Whether any input satisfies a property's guard.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs)]
pub enum Guard {
    Satisfiable,
    Vacuous,
    Undecided,
}

impl Recorded {
    /// Which of the three it is.
    pub fn verdict(&self) -> Verdict {
        match self {
            Self::Proven { .. } => Verdict::Proven,
            Self::Refuted(_) => Verdict::Refuted,
            Self::Open { .. } => Verdict::NoVerdict,
        }
    }

    /// The key of its plan.
    pub fn plan(&self) -> Option<&String> {
        if let Self::Proven { plan, .. } = self { plan.as_ref() } else { None }
    }

    /// The cost of its proof.
    pub fn cost(&self) -> Option<u64> {
        if let Self::Proven { cost, .. } = self { Some(*cost) } else { None }
    }
}

/// The prover's records, by key.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Plans(pub BTreeMap<String, Value>);

impl Plans {
    /// The keys of the lemmas that the plan under `key` uses directly.
    pub fn lemmas(&self, key: &str) -> impl Iterator<Item = &str> {
        let lemmas = self.0.get(key).and_then(|plan| plan.get("lemmas")?.as_array());
        lemmas.into_iter().flatten().filter_map(Value::as_str)
    }

    /// `roots` and the keys that they rest on, without looking past a key where `stop` holds.
    pub fn reach<'a>(
        &'a self,
        roots: impl Iterator<Item = &'a str>,
        stop: impl Fn(&str) -> bool,
    ) -> BTreeSet<&'a str> {
        let (mut pending, mut reached) = (Vec::from_iter(roots), BTreeSet::new());
        while let Some(key) = pending.pop() {
            if reached.insert(key) && !stop(key) {
                pending.extend(self.lemmas(key));
            }
        }
        reached
    }

    /// A copy for the prover.
    pub fn records(&self) -> Vec<Record> {
        self.0
            .iter()
            .map(|(key, value)| Record { key: key.clone(), value: value.clone() })
            .collect()
    }
}

impl Lock {
    /// A lock for `survey`, with those of `plans` that its `properties` rest on.
    pub fn new(
        survey: &Survey,
        solver: &str,
        properties: BTreeMap<Id, Entry>,
        mut plans: Plans,
    ) -> Self {
        let roots = properties.values().filter_map(|entry| Some(entry.result.plan()?.as_str()));
        let needed: BTreeSet<_> =
            plans.reach(roots, |_| false).into_iter().map(str::to_owned).collect();
        plans.0.retain(|key, _| needed.contains(key));
        let definitions = Self::shapes(survey);
        Self { solver: Some(solver.to_owned()), definitions, properties, plans }
    }

    /// What a lock for `survey` says of its definitions.
    pub fn shapes(survey: &Survey) -> BTreeMap<String, Shape> {
        let shape = |definition: &crate::Definition| Shape {
            signature: definition.signature.clone(),
            capabilities: definition.capabilities.clone(),
            body: definition.body,
            code: definition.code,
        };
        survey.definitions.iter().map(|(name, def)| (name.clone(), shape(def))).collect()
    }
}
