//! The tools' arguments. The comments on members become their descriptions in the schemas.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, de::Error};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Nothing {}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Name {
    /// The name of a stored definition.
    pub name: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Context {
    /// The definitions to build on.
    #[schemars(length(min = 1))]
    pub names: Vec<String>,
    /// About how many tokens to spend. What is left out is named. 0 or absent means no limit.
    pub budget: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Put {
    /// One or more import, data, type, defn, lemma or proof forms, each after those that it uses.
    pub source: String,
    /// Who the journal says wrote it.
    pub author: Option<String>,
    /// The hash from the `context` call that the source was written against.
    pub context: Option<String>,
    /// Take new bodies only: refuse a changed signature or property, and a body that breaks one.
    #[serde(default)]
    pub keep_spec: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Eval {
    /// A closed expression, such as (reverse (list 1 2 3)).
    pub expr: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Log {
    /// Show only this name's entries.
    pub name: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Prove {
    /// NAME for all of a function's properties, or NAME.PROPERTY for one.
    pub name: String,
    /// How long to search before a property is left open. The default is normal.
    pub effort: Option<Effort>,
    /// Seconds after which whatever is unsettled is left without a verdict.
    #[serde(default, deserialize_with = "seconds")]
    #[schemars(with = "Option<f64>")]
    pub timeout: Option<Duration>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Why {
    /// NAME for all of a function's properties, or NAME.PROPERTY for one.
    pub name: String,
    /// Lemmas to prove first and offer, each a (prop ...) form or a NAME.PROPERTY. None is assumed.
    #[serde(default)]
    pub r#try: Vec<String>,
    /// A variable of the property to try induction on.
    pub induct: Option<String>,
    /// The solver's resource limit for each goal that stays open.
    pub budget: Option<std::num::NonZero<u32>>,
    /// How long to search before a property is left open. The default is normal.
    pub effort: Option<Effort>,
    /// Seconds after which whatever is unsettled is left without a verdict.
    #[serde(default, deserialize_with = "seconds")]
    #[schemars(with = "Option<f64>")]
    pub timeout: Option<Duration>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Hint {
    /// A function. Without it, the hints of all are listed.
    pub name: Option<String>,
    /// One of its properties.
    pub property: Option<String>,
    /// The hint to keep: a (prop ...) form, NAME.PROPERTY, or NAME for all of its properties.
    pub lemma: Option<String>,
    /// Remove the hints of the function, or of the property.
    #[serde(default)]
    pub clear: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Mutate {
    /// The name of a function that has properties.
    pub name: String,
    /// Sort the survivors: refuted by the spec, equivalent, or a gap in the spec.
    #[serde(default)]
    pub prove: bool,
    /// How long to search for each proof. The default is quick.
    pub effort: Option<Effort>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Cross {
    /// A function.
    pub name: String,
    /// Another function of the same type.
    pub name_b: String,
    /// Write the result to the journal.
    #[serde(default)]
    pub record: bool,
    /// Also try to prove or refute each property that passes its tests.
    #[serde(default)]
    pub prove: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Dependents {
    /// The name of a function or datatype.
    pub name: String,
    /// Also list those that use it through others.
    #[serde(default)]
    pub transitive: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Spec {
    /// A defn with any well-typed body. Its properties are the laws to look for.
    pub source: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Implies {
    /// A defn with any well-typed body. Its properties are the laws to prove of each candidate.
    pub source: String,
    /// Also name, in the text, the candidates that were refuted or have no verdict.
    #[serde(default)]
    pub details: bool,
    /// How long to search for each proof. The default is normal.
    pub effort: Option<Effort>,
    /// Seconds after which whatever is unsettled is left without a verdict.
    #[serde(default, deserialize_with = "seconds")]
    #[schemars(with = "Option<f64>")]
    pub timeout: Option<Duration>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Equivalent {
    /// The name of a function.
    pub name: String,
    /// Also name, in the text, the functions of its type that differ, with an input that shows it.
    #[serde(default)]
    pub details: bool,
    /// How long to search for each proof. The default is normal.
    pub effort: Option<Effort>,
    /// Seconds after which whatever is unsettled counts as only tested.
    #[serde(default, deserialize_with = "seconds")]
    #[schemars(with = "Option<f64>")]
    pub timeout: Option<Duration>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Effort {
    Quick,
    Normal,
    Deep,
}

impl From<Effort> for oath_prover::Effort {
    fn from(effort: Effort) -> Self {
        match effort {
            Effort::Quick => Self::Quick,
            Effort::Normal => Self::Normal,
            Effort::Deep => Self::Deep,
        }
    }
}

fn seconds<'de, D: Deserializer<'de>>(value: D) -> Result<Option<Duration>, D::Error> {
    Option::deserialize(value)?
        .map(Duration::try_from_secs_f64)
        .transpose()
        .map_err(D::Error::custom)
}
