//! `meta/<hash>.json`: a definition's names and claims. None of it is hashed, so none is trusted.

use std::{collections::BTreeMap, mem};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// What upstream records about one object. Members are in the order of the file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Meta {
    pub name: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    tyvar_names: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    ctor_names: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    prop_names: Vec<String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    aliases: BTreeMap<String, Spelling>,
    pub guarantee: Guarantee,
    #[serde(default, skip_serializing_if = "is_zero")]
    pub mutants_killed: usize,
    #[serde(default, skip_serializing_if = "is_zero")]
    pub mutants_total: usize,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub waived_mutants: Vec<Value>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub termination: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub spec_author: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub body_author: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub author: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    param_names: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub confinement: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub proven_props: Vec<usize>,
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub hints: Map<String, Value>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    references: Vec<Value>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    lemma: bool,
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

/// The names that one submission gave to the parts of a definition.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Spelling {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tyvar_names: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ctor_names: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub prop_names: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub param_names: Vec<String>,
    /// Which declaration each hash in it was written as. The store does not read these.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub references: Vec<Value>,
    /// Whether it was stated as a lemma.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub lemma: bool,
    /// Members that another program wrote.
    #[serde(flatten)]
    pub unknown: Map<String, Value>,
}

/// The summary of a definition's tests and proofs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Guarantee {
    /// The strongest thing known.
    pub level: Level,
    /// The cases that each property passed; 0 unless all of them did.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub cases: usize,
    /// How many properties are recorded as proven.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub proven: usize,
    /// The properties with a counterexample.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub falsified: Vec<String>,
    /// The properties with a test case that could not be evaluated.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub indeterminate: Vec<String>,
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

/// How far a definition's properties are known to hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// One is false.
    Falsified,
    /// There are none, or some could not be tested.
    #[default]
    Asserted,
    /// All passed their tests.
    Tested,
    /// All are proven.
    Proven,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

impl Meta {
    /// The names that go with the binding `name`: its alias entry, or else the latest ones.
    pub fn spelling(&self, name: &str) -> Spelling {
        self.aliases.get(name).filter(|_| name != self.name).cloned().unwrap_or_else(|| Spelling {
            tyvar_names: self.tyvar_names.clone(),
            ctor_names: self.ctor_names.clone(),
            prop_names: self.prop_names.clone(),
            param_names: self.param_names.clone(),
            references: self.references.clone(),
            lemma: self.lemma,
            unknown: Map::new(),
        })
    }

    /// Installs new names. Those of a different earlier name become its alias entry.
    pub fn rename(&mut self, name: &str, spelling: Spelling) {
        let old = self.spelling(&self.name);
        // The guarantee lists properties by name, so it has to follow them.
        for listed in self.guarantee.falsified.iter_mut().chain(&mut self.guarantee.indeterminate) {
            let index = old.prop_names.iter().position(|old| old == listed);
            if let Some(new) = index.and_then(|index| spelling.prop_names.get(index)) {
                listed.clone_from(new);
            }
        }
        let old_name = mem::replace(&mut self.name, name.to_owned());
        if !old_name.is_empty() {
            self.aliases.insert(old_name, old);
        }
        self.aliases.remove(name);
        self.tyvar_names = spelling.tyvar_names;
        self.ctor_names = spelling.ctor_names;
        self.prop_names = spelling.prop_names;
        self.param_names = spelling.param_names;
        self.references = spelling.references;
        self.lemma = spelling.lemma;
    }

    /// Every name that it has had, the latest last.
    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.aliases.keys().filter(|name| **name != self.name).chain([&self.name])
    }

    /// Gives `references` to the spelling of `name`, if that has none.
    pub fn complete_references(&mut self, name: &str, references: Vec<Value>) {
        let alias = self.aliases.get_mut(name).filter(|_| name != self.name);
        let kept = alias.map_or(&mut self.references, |alias| &mut alias.references);
        if kept.is_empty() {
            *kept = references;
        }
    }

    /// The latest name of the property at `index`.
    pub fn prop_name(&self, index: usize) -> String {
        self.prop_names.get(index).cloned().unwrap_or_else(|| format!("prop{index}"))
    }

    /// Records whether the property at `index` is proven. Call [`Self::settle`] afterwards.
    pub fn set_proven(&mut self, index: usize, proven: bool) {
        self.proven_props.retain(|&other| other != index);
        self.proven_props.extend(proven.then_some(index));
    }

    /// Whether the property at `index` is listed as falsified.
    pub fn lists_falsified(&self, index: usize) -> bool {
        self.guarantee.falsified.contains(&self.prop_name(index))
    }

    /// Lists the property at `index`, of `props`, as falsified or not. Call [`Self::settle`] afterwards.
    pub fn set_falsified(&mut self, index: usize, falsified: bool, props: usize) {
        let is_listed =
            |other: &usize| if *other == index { falsified } else { self.lists_falsified(*other) };
        self.guarantee.falsified =
            (0..props).filter(is_listed).map(|other| self.prop_name(other)).collect();
    }

    /// Derives the level and the counts from the lists, for a definition with `props` properties.
    pub fn settle(&mut self, props: usize) {
        let guarantee = &mut self.guarantee;
        self.proven_props.retain(|&index| index < props && guarantee.falsified.is_empty());
        self.proven_props.sort_unstable();
        self.proven_props.dedup();
        guarantee.proven = self.proven_props.len();
        guarantee.level = if !guarantee.falsified.is_empty() {
            guarantee.cases = 0;
            Level::Falsified
        } else if props > 0 && guarantee.proven == props {
            Level::Proven
        } else if guarantee.cases > 0 {
            Level::Tested
        } else {
            Level::Asserted
        };
    }
}

impl Guarantee {
    /// The text that people see and the journal keeps, for a definition with `props` properties.
    pub fn describe(&self, props: usize) -> String {
        let proven =
            if self.proven > 0 { format!(", {} proven", self.proven) } else { String::new() };
        match self.level {
            Level::Falsified => format!("FALSIFIED: {}", self.falsified.join(", ")),
            Level::Proven => format!("PROVEN (all {props} properties, Z3 over unbounded ints)"),
            Level::Tested => format!("tested ({} cases per property){proven}", self.cases),
            Level::Asserted if props == 0 => "asserted (no properties checked)".to_owned(),
            Level::Asserted if self.indeterminate.is_empty() => {
                format!("asserted (not tested){proven}")
            }
            Level::Asserted => {
                format!("asserted (indeterminate: {}){proven}", self.indeterminate.join(", "))
            }
        }
    }
}
