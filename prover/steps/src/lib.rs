//! The steps of a written proof, as plain data. Internal to oath, with no stable interface.
//!
//! The syntax crate makes a [`Script`], a store keeps it, and the prover follows it. Nothing trusts
//! one: it only says which certificate to try.

mod in_hex;
mod phrase;

use oath_kernel::lang::{Env, Hash, Ty};
use serde::{Deserialize, Serialize};

pub use phrase::{Phrase, instantiated};

/// What a script is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Subject {
    /// The function or lemma, which is what `SelfRef` means in the script.
    pub definition: Hash,
    /// One of its properties. With none, the claim is that every call of it is safe.
    pub property: Option<usize>,
}

/// A proof, as its author wrote it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Script {
    /// The file that it is in.
    pub file: String,
    /// Where it starts.
    pub place: Place,
    /// The names of the claim's variables.
    pub variables: Vec<String>,
    /// Whatever these leave open is searched for.
    pub steps: Vec<Step>,
}

/// Where something is written, and how it starts.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Place {
    pub line: usize,
    pub column: usize,
    pub text: String,
}

/// One step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Step {
    pub place: Place,
    pub action: Action,
}

/// What a step does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    /// Allows hypotheses at values that are smaller in the lexicographic order on these terms.
    Measure(Vec<Phrase>),
    /// Allows them at the values for which this call calls itself.
    Recursion(Phrase),
    /// Divides the case by the value of a term. An arm's steps come before those that follow.
    Cases(Phrase, Vec<Arm>),
    /// Proves a formula by these steps, and assumes it.
    Have(Phrase, Vec<Step>),
    /// Assumes a lemma at these values. With none, it is offered at any.
    Use(Lemma, Vec<Phrase>),
    /// Assumes the claim itself at these values.
    Hypothesis(Vec<Phrase>),
    /// Assumes that a call equals its function's body.
    Unfold(Phrase),
}

/// The steps for one value of a split.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Arm {
    pub place: Place,
    /// The constructor's position. For a condition, `true` comes first.
    pub index: usize,
    /// The names of its fields, which join the variables in scope.
    pub fields: Vec<String>,
    pub steps: Vec<Step>,
}

/// A statement that a step uses.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lemma {
    /// Its definition, unless that is the script's own.
    #[serde(with = "in_hex::hash")]
    pub definition: Option<Hash>,
    /// Its position among the properties.
    pub property: usize,
    /// The type arguments of a generic lemma.
    #[serde(with = "in_hex::types")]
    pub types: Vec<Ty>,
}

impl Lemma {
    /// The property that it is, in a script about the definition `this`.
    pub fn subject(&self, this: Hash) -> Subject {
        Subject { definition: self.definition.unwrap_or(this), property: Some(self.property) }
    }
}

impl Script {
    /// Every step, in the order in which they are written.
    pub fn all_steps(&self) -> impl Iterator<Item = &Step> {
        let mut pending = Vec::from_iter(self.steps.iter().rev());
        std::iter::from_fn(move || {
            let step = pending.pop()?;
            match &step.action {
                Action::Cases(_, arms) => {
                    pending.extend(arms.iter().flat_map(|arm| &arm.steps).rev());
                }
                Action::Have(_, steps) => pending.extend(steps.iter().rev()),
                _ => {}
            }
            Some(step)
        })
    }

    /// The lemmas that it names.
    pub fn lemmas(&self) -> impl Iterator<Item = &Lemma> {
        self.all_steps().filter_map(|step| match &step.action {
            Action::Use(lemma, _) => Some(lemma),
            _ => None,
        })
    }

    /// Whether all that it mentions is there and has the types that it had. A stored script does not
    /// follow the edits to what it is about.
    pub fn fits(&self, env: &Env, this: Hash) -> bool {
        let is_typed =
            |phrase: &Phrase| env.type_of(&phrase.term, Some(this), &phrase.scope).is_ok();
        let is_there = |lemma: &Lemma| {
            let definition = env.func(&lemma.subject(this).definition);
            definition.is_some_and(|func| lemma.property < func.props.len())
        };
        self.lemmas().all(is_there)
            && self.all_steps().all(|step| match &step.action {
                Action::Recursion(one)
                | Action::Cases(one, _)
                | Action::Have(one, _)
                | Action::Unfold(one) => is_typed(one),
                Action::Measure(all) | Action::Use(_, all) | Action::Hypothesis(all) => {
                    all.iter().all(is_typed)
                }
            })
    }

    /// A hash of what its steps do, which no layout, name of a variable or file enters.
    pub fn meaning(&self) -> Hash {
        fn strip(value: &mut serde_json::Value) {
            if let Some(members) = value.as_object_mut() {
                members.retain(|name, _| name != "place" && name != "fields");
                members.values_mut().for_each(strip);
            }
            value.as_array_mut().into_iter().flatten().for_each(strip);
        }
        let mut steps = serde_json::to_value(&self.steps).expect("plain data");
        strip(&mut steps);
        Hash::of(steps.to_string().as_bytes())
    }

    /// A hash of all of it.
    pub fn digest(&self) -> Hash {
        Hash::of(&serde_json::to_vec(self).expect("plain data"))
    }
}
