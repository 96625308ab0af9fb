//! `oath-proofs.lock`: what was proven and how. Nothing in it is believed until it is replayed.

mod merge;
mod plans;
mod read;
mod write;

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use oath_kernel::lang::Hash;

pub use plans::{Plan, Plans};
pub use read::Error;

use crate::{Breach, Id, Promise, Property, Specs, Survey, Verdict};

const FAMILY: &str = "oath-proofs-lock/";
const VERSION: u32 = 2;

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
    /// The code that the properties mention.
    pub specs: Specs,
    /// The rules of `oath.toml`, each as a key and what it says.
    pub rules: BTreeMap<String, String>,
    /// What was accepted in spite of the gate.
    pub accepted: Acceptances,
    /// Whether it was read from the first format, which has no promises, rules or acceptances.
    pub is_first_format: bool,
    /// The properties that only one side of a merge conflict had.
    pub contested: BTreeSet<Id>,
}

/// By the name of a property or the key of a rule, and by what became of it.
pub type Acceptances = BTreeMap<(String, Breach), Acceptance>;

/// Somebody's word that one breach is meant.
#[derive(Clone, Debug, PartialEq)]
pub struct Acceptance {
    /// Why, for reviewers.
    pub reason: String,
    /// A hash of what was accepted, so that it covers nothing else. What is gone has none.
    pub state: Option<Hash>,
    /// What was promised before, for reviewers.
    pub was: Option<String>,
}

/// How hard a search tried.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize,
)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs)]
pub enum Effort {
    Quick,
    Normal,
    Deep,
}

/// The parts of a [`Definition`](crate::Definition) that a later run compares.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct Shape {
    pub signature: Option<String>,
    pub lemma: bool,
    pub capabilities: BTreeSet<String>,
    pub body: Hash,
    pub code: Hash,
}

/// One property. The first four members are those of a [`Property`].
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct Entry {
    pub says: String,
    pub statement: Hash,
    pub meaning: Hash,
    /// The first format has none.
    pub promise: Option<Arc<Promise>>,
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
        /// Inputs on which it raises an error, in the hex of O1 bytes.
        raises: Option<String>,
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

impl Entry {
    /// An entry with no hints.
    pub fn new(property: &Property, result: Recorded) -> Self {
        Self {
            says: property.says.clone(),
            statement: property.statement,
            meaning: property.meaning,
            promise: Some(property.promise.clone()),
            hints: Vec::new(),
            result,
        }
    }

    /// Whether it has the statement of `property`, whatever the names and the function's own body.
    pub fn says_what(&self, property: &Property) -> bool {
        match &self.promise {
            Some(promise) => promise.form == property.promise.form,
            None => self.meaning == property.meaning,
        }
    }
}

impl Recorded {
    /// What is wrong with the property, whatever came before.
    pub fn fault(&self) -> Option<Breach> {
        match self {
            Self::Refuted(_) => Some(Breach::Refuted),
            Self::Open { raises: Some(_), .. } => Some(Breach::Raises),
            Self::Proven { guard: Some(Guard::Vacuous), .. } => Some(Breach::Vacuous),
            _ => None,
        }
    }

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

impl Lock {
    /// A lock for `survey`, with those of `plans` that its `properties` rest on.
    pub fn new(
        survey: &Survey,
        solver: &str,
        properties: BTreeMap<Id, Entry>,
        plans: Plans,
    ) -> Self {
        let (definitions, specs) = (Self::shapes(survey), survey.specs.clone());
        let solver = Some(solver.to_owned());
        Self { solver, definitions, properties, plans, specs, ..Self::default() }.pruned()
    }

    /// This lock with the properties of `part`, and without those in `gone`.
    pub fn with_part(&self, mut part: Self, gone: &BTreeSet<Id>) -> Self {
        let mut lock = self.clone();
        lock.properties.retain(|id, _| !gone.contains(id));
        for id in gone.iter().chain(part.properties.keys()) {
            let name = &id.definition;
            // An entry of the first format is read with its definition's old code.
            let is_needed = lock.entries_of(name).any(|(other, entry)| {
                !part.properties.contains_key(other)
                    && (entry.promise.is_none() || !part.definitions.contains_key(name))
            });
            match part.definitions.get(name) {
                _ if is_needed => {}
                Some(shape) => drop(lock.definitions.insert(name.clone(), shape.clone())),
                None => drop(lock.definitions.remove(name)),
            }
        }
        lock.properties.append(&mut part.properties);
        lock.plans.0.append(&mut part.plans.0);
        lock.specs.0.append(&mut part.specs.0);
        Self { solver: lock.solver.clone().or(part.solver), accepted: part.accepted, ..lock }
            .pruned()
    }

    /// Without the plans and specification functions that no property needs.
    fn pruned(mut self) -> Self {
        let roots =
            self.properties.values().filter_map(|entry| Some(entry.result.plan()?.as_str()));
        let plans: BTreeSet<_> =
            self.plans.reach(roots, |_| false).into_iter().map(str::to_owned).collect();
        self.plans.0.retain(|key, _| plans.contains(key));
        let promises = self.properties.values().filter_map(|entry| entry.promise.as_ref());
        let roots = promises.flat_map(|promise| promise.mentions.values().copied());
        let specs = BTreeSet::from_iter(self.specs.reach(roots.collect(), |_| false));
        self.specs.0.retain(|hash, _| specs.contains(hash));
        self
    }

    /// Whether `id` was the claim of a lemma.
    pub fn is_lemma(&self, id: &Id) -> bool {
        self.definitions.get(&id.definition).is_some_and(|shape| shape.lemma)
    }

    /// The properties of the definition `name`.
    pub fn entries_of(&self, name: &str) -> impl Iterator<Item = (&Id, &Entry)> + use<'_> {
        let first = Id { definition: name.to_owned(), property: String::new() };
        let name = name.to_owned();
        self.properties.range(first..).take_while(move |(id, _)| id.definition == name)
    }

    /// What a lock for `survey` says of its definitions.
    pub fn shapes(survey: &Survey) -> BTreeMap<String, Shape> {
        let shape = |definition: &crate::Definition| Shape {
            signature: definition.signature.clone(),
            lemma: definition.lemma,
            capabilities: definition.capabilities.clone(),
            body: definition.body,
            code: definition.code,
        };
        survey.definitions.iter().map(|(name, def)| (name.clone(), shape(def))).collect()
    }
}
