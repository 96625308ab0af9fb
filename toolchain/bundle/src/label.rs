//! The names that travel with an object. No hash covers them, so they are checked on arrival.

use std::collections::BTreeMap;

use oath_kernel::lang::{Def, Hash};
use oath_syntax::{Naming, References, Source};
use serde::{Deserialize, Serialize};

use crate::{Result, refuse};

/// One entry of `naming.json`. The members after `claimed_guarantee` are ours.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[allow(missing_docs)]
pub struct Label {
    #[serde(skip_serializing_if = "String::is_empty")]
    pub name: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tyvar_names: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ctor_names: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub prop_names: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub param_names: Vec<String>,
    /// What the exporter says of it. Nothing reads this.
    #[serde(skip_serializing_if = "serde_json::Value::is_null")]
    pub claimed_guarantee: serde_json::Value,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub binder_names: Vec<Vec<String>>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub field_names: BTreeMap<String, Vec<String>>,
    #[serde(skip_serializing_if = "References::is_empty")]
    pub references: References,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub lemma: bool,
    /// The other declarations of a datatype's shape that the bundle uses.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub twins: Vec<Label>,
    /// Whether the exporter's name had moved on to another definition.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub superseded: bool,
    /// Counterexamples by property, as a store keeps them. They have yet to be run again.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub witnesses: BTreeMap<usize, String>,
    /// Written proofs by property name, each as JSON text, since it may nest deeper than the rest.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub steps: BTreeMap<String, String>,
}

/// Whether source text could give a definition this name.
pub fn is_name(name: &str) -> bool {
    let forms = Source::new("", format!("(defn {name})")).and_then(|source| source.forms());
    !name.contains(char::is_control)
        && forms.is_ok_and(|forms| forms.len() == 1 && forms[0].name() == name)
}

impl From<Naming> for Label {
    fn from(naming: Naming) -> Self {
        let Naming {
            name,
            tyvar_names,
            ctor_names,
            prop_names,
            param_names,
            binder_names,
            field_names,
            references,
            lemma,
        } = naming;
        Self {
            name,
            tyvar_names,
            ctor_names,
            prop_names,
            param_names,
            binder_names,
            field_names,
            references,
            lemma,
            ..Self::default()
        }
    }
}

impl Label {
    /// The names, if each could be written in source and names a part that `def` has.
    pub fn naming(&self, hash: Hash, def: &Def) -> Result<Naming> {
        let Self {
            name,
            tyvar_names,
            ctor_names,
            prop_names,
            param_names,
            binder_names,
            field_names,
            references,
            lemma,
            ..
        } = self.clone();
        let (tyvars, ctors, props, params) = match def {
            Def::Data(data) => (data.type_params, data.ctors.len(), 0, 0),
            Def::Func(func) => (func.type_params, 0, func.props.len(), func.arity()),
        };
        let lists = [
            (&tyvar_names, tyvars as usize),
            (&ctor_names, ctors),
            (&prop_names, props),
            (&param_names, params),
        ];
        if lists.iter().any(|(names, parts)| names.len() > *parts) {
            return refuse(format!("the names for {} do not fit its definition", hash.short()));
        }
        let lists = lists.into_iter().map(|(names, _)| names);
        let parts = lists.chain(&binder_names).chain(field_names.values()).flatten();
        let used = references.iter().flat_map(|used| used.constructors.iter().chain([&used.name]));
        if let Some(bad) =
            parts.chain(used).chain([&name]).find(|name| !name.is_empty() && !is_name(name))
        {
            return refuse(format!("{bad:?}, in {}, cannot be a name", hash.short()));
        }
        let name = if name.is_empty() { format!("#{}", hash.short()) } else { name };
        Ok(Naming {
            name,
            tyvar_names,
            ctor_names,
            prop_names,
            param_names,
            binder_names,
            field_names,
            references,
            lemma,
        })
    }
}
