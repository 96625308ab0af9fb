//! The prover's records, as a lock and a store keep them.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
    sync::Arc,
};

use serde::{Deserialize, Deserializer};
use serde_json::Value;

/// No line this short can nest deeply enough to exhaust the stack that terms need anyway.
const MAX_DEEP_LINE: usize = 1 << 19;

/// One record, as compact JSON. A tree would take six times the memory, and each copy as much again.
#[derive(Clone, Debug, PartialEq)]
pub struct Plan(Arc<str>);

/// By key.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Plans(pub BTreeMap<String, Plan>);

fn tree(text: &str) -> Option<Value> {
    let mut reader = serde_json::Deserializer::from_str(text);
    if text.len() <= MAX_DEEP_LINE {
        reader.disable_recursion_limit();
    }
    Value::deserialize(&mut reader).ok().filter(|_| reader.end().is_ok())
}

impl Plan {
    /// `None` unless `text` is JSON.
    pub fn parse(text: &str) -> Option<Self> {
        tree(text).map(Self::from)
    }

    /// Its text, which is not copied.
    pub fn json(&self) -> Arc<str> {
        self.0.clone()
    }

    /// It as a tree, unless it nests too deeply.
    pub fn to_value(&self) -> Option<Value> {
        tree(&self.0)
    }

    /// The keys of the lemmas that it uses directly.
    pub fn lemmas(&self) -> Vec<&str> {
        #[derive(Deserialize)]
        struct Uses<'a> {
            #[serde(borrow)]
            lemmas: Vec<&'a str>,
        }
        serde_json::from_str(&self.0).map(|Uses { lemmas }| lemmas).unwrap_or_default()
    }
}

impl From<Value> for Plan {
    fn from(value: Value) -> Self {
        Self(value.to_string().into())
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl<'de> Deserialize<'de> for Plan {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Value::deserialize(deserializer).map(Self::from)
    }
}

impl Plans {
    /// The keys of the lemmas that the plan under `key` uses directly.
    pub fn lemmas(&self, key: &str) -> impl Iterator<Item = &str> {
        self.0.get(key).into_iter().flat_map(Plan::lemmas)
    }

    /// `roots` and the keys that they rest on, without looking past a key where `stop` holds.
    pub fn reach<'a>(
        &'a self,
        roots: impl Iterator<Item = &'a str>,
        stop: impl Fn(&str) -> bool,
    ) -> BTreeSet<&'a str> {
        let roots = Vec::from_iter(roots);
        let lemmas = |key: &Option<&'a str>| {
            let lemmas = match *key {
                None => roots.clone(),
                Some(key) if stop(key) => Vec::new(),
                Some(key) => self.lemmas(key).collect(),
            };
            lemmas.into_iter().map(Some)
        };
        pathfinding::prelude::bfs_reach(None, lemmas).flatten().collect()
    }
}
