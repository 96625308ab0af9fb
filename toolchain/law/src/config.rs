//! `oath.toml` as written, and the edits that commands make to it. Edits keep comments and layout.

use std::{collections::BTreeMap, fmt, str::FromStr};

use oath_registry::PublicKey;
use serde::{Deserialize, Serialize};
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table, value};

use crate::{Error, Result};

/// The file's name. It stands beside the lock.
pub const FILE: &str = "oath.toml";
const FORMAT: i64 = 1;

/// The whole file. A misspelt key is an error, since it would switch a rule off.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[allow(missing_docs)]
pub struct Config {
    format: Option<i64>,
    pub sources: Vec<String>,
    pub mutation_floor: Option<u8>,
    /// The lowest zone whose proofs a second solver must confirm.
    pub confirm: Option<Zone>,
    pub shape: Option<String>,
    pub zones: BTreeMap<String, Zone>,
    #[serde(rename = "exception")]
    pub exceptions: Vec<Exception>,
    pub groups: BTreeMap<String, Vec<String>>,
    pub claims: BTreeMap<String, String>,
    #[serde(rename = "assumption")]
    pub assumptions: Vec<Assumption>,
    pub contract: Contract,
    #[serde(rename = "waiver")]
    pub waivers: Vec<Waiver>,
}

/// How much assurance a function needs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs)]
pub enum Zone {
    #[default]
    Draft,
    Hardened,
    Critical,
}

/// Lets the function `from` rest on `to`, which is in a lower zone.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[allow(missing_docs)]
pub struct Exception {
    pub from: String,
    pub to: String,
    pub reason: String,
}

/// Something that the project takes to be true of its capabilities.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Assumption {
    /// One word.
    pub name: String,
    /// Who answers for it.
    pub owner: String,
    /// A function that takes a record of capabilities first, and gives a Bool.
    pub property: String,
    /// Each has a member for every other parameter of that function.
    #[serde(default)]
    pub inputs: Vec<serde_json::Map<String, serde_json::Value>>,
    /// How long a result counts.
    pub max_age: Option<String>,
}

/// What a release needs, and the public keys of those who may waive a part of it.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[allow(missing_docs)]
pub struct Contract {
    pub criteria: BTreeMap<String, String>,
    pub signers: BTreeMap<String, PublicKey>,
}

/// A signer's acceptance of what one criterion lacked when it was signed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[allow(missing_docs)]
pub struct Waiver {
    pub criterion: String,
    pub reason: String,
    pub signer: String,
    pub signature: String,
}

impl fmt::Display for Zone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["draft", "hardened", "critical"][*self as usize])
    }
}

impl FromStr for Zone {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut zones = [Self::Draft, Self::Hardened, Self::Critical].into_iter();
        let zone = zones.find(|zone| zone.to_string() == text);
        zone.ok_or_else(|| Error("expected draft, hardened or critical".into()))
    }
}

fn document(text: &str) -> Result<DocumentMut> {
    text.parse().map_err(|error: toml_edit::TomlError| Error(error.to_string()))
}

impl Config {
    /// Reads the file's text.
    pub fn parse(text: &str) -> Result<Self> {
        let format = document(text)?.get("format").and_then(Item::as_integer);
        if let Some(format) = format.filter(|format| *format > FORMAT) {
            return Err(Error::newer(format));
        }
        let config: Self =
            toml_edit::de::from_str(text).map_err(|error| Error(error.to_string()))?;
        match config.mutation_floor {
            Some(101..) => Err(Error("mutation-floor is a percentage, from 0 to 100".into())),
            _ if config.confirm == Some(Zone::Draft) => {
                Err(Error("confirm is hardened or critical, since a draft has no rules".into()))
            }
            _ => Ok(config),
        }
    }

    pub(crate) fn of_zones(zones: BTreeMap<String, Zone>) -> Self {
        Self { zones, ..Self::default() }
    }

    pub(crate) fn of_groups(groups: BTreeMap<String, Vec<String>>) -> Self {
        Self { groups, ..Self::default() }
    }

    /// The percentage of mutants that a hardened function's properties must kill.
    pub fn floor(&self) -> usize {
        self.mutation_floor.unwrap_or(80).into()
    }
}

/// `text`, with `pattern` in `zone`.
pub fn with_zone(text: &str, pattern: &str, zone: Zone) -> Result<String> {
    let mut document = document(text)?;
    let zones = document.entry("zones").or_insert_with(toml_edit::table).as_table_like_mut();
    let zones = zones.ok_or_else(|| Error("`zones` is not a table".into()))?;
    match zones.get_mut(pattern).and_then(Item::as_value_mut) {
        Some(old) => {
            let comments = old.decor().clone();
            *old = zone.to_string().into();
            *old.decor_mut() = comments;
        }
        None => drop(zones.insert(pattern, value(zone.to_string()))),
    }
    Ok(document.to_string())
}

/// `text`, with `waiver` in place of any other for its criterion.
pub fn with_waiver(text: &str, waiver: &Waiver) -> Result<String> {
    let mut document = document(text)?;
    let waivers = document.entry("waiver").or_insert(ArrayOfTables::new().into());
    let waivers = waivers.as_array_of_tables_mut();
    let waivers = waivers.ok_or_else(|| Error("write each waiver as a [[waiver]] table".into()))?;
    let Waiver { criterion, reason, signer, signature } = waiver;
    let is_old = |old: &Table| old.get("criterion").and_then(Item::as_str) == Some(criterion);
    if !waivers.iter().any(is_old) {
        waivers.push(Table::from_iter([("criterion", criterion)]));
    }
    for table in waivers.iter_mut().filter(|table| is_old(table)) {
        table.extend([("reason", reason), ("signer", signer), ("signature", signature)]);
    }
    Ok(document.to_string())
}

/// `text`, with no waivers.
pub fn without_waivers(text: &str) -> Result<String> {
    let mut document = document(text)?;
    document.remove("waiver");
    Ok(document.to_string())
}
