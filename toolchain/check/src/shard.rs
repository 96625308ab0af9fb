//! Splits a check into shards, and puts their reports together again.

use std::{cmp::Reverse, collections::BinaryHeap, fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::{FORMAT, LockState, Report};

/// Shard `index` of `count`, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Shard {
    pub index: usize,
    pub count: usize,
}

/// What a shard's report says of itself.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Part {
    /// Which one it is.
    #[serde(flatten)]
    pub shard: Shard,
    /// A hash of the sources, the lock and the options, which all shards of one run share.
    pub run: String,
    /// A hash of the sources, the hints and the lock, which the merge compares with its own.
    #[serde(default)]
    pub sources: String,
    /// The files and folders that were named on the command line.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<std::path::PathBuf>,
    /// How many properties the sources have.
    pub rows: usize,
    /// A hash of `oath.toml` and the sources, if there is one. Only the merged report is judged.
    pub law: Option<String>,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (index, count) = text.split_once('/').unwrap_or_default();
        match (index.parse(), count.parse()) {
            (Ok(index), Ok(count)) if (1..=count).contains(&index) => Ok(Self { index, count }),
            _ => Err("expected I/N with I from 1 to N, such as 2/4"),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

impl Shard {
    /// This shard's share of `items`: the dearest goes first, each to the lightest shard so far.
    pub fn select<T>(self, mut items: Vec<T>, cost: impl Fn(&T) -> u64) -> Vec<T> {
        items.sort_by_cached_key(|item| Reverse(cost(item)));
        let shards = 1..=self.count.min(items.len());
        let mut loads: BinaryHeap<_> = shards.map(|index| Reverse((0u64, index))).collect();
        items.retain(|item| {
            let Some(mut lightest) = loads.peek_mut() else { return false };
            let Reverse((load, index)) = &mut *lightest;
            *load = load.saturating_add(cost(item));
            *index == self.index
        });
        items
    }
}

/// Why reports do not merge. The strings are the names of their files.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum Error {
    #[error("{0} is not the JSON report of a shard: {1}")]
    NotAShard(String, String),
    #[error("{0} has the format {1}, and this oath reads {FORMAT}")]
    Format(String, String),
    #[error("{0} and {1} come from different sources, hints, locks, options or solvers")]
    Mismatch(String, String),
    #[error("shard {0} is given twice")]
    Twice(Shard),
    #[error("shard {0} is missing")]
    Missing(Shard),
    #[error("the shards have {0} properties between them, and should have {1}")]
    Rows(usize, usize),
}

fn read(file: &str, json: &str) -> Result<(Part, Report), Error> {
    let unreadable = |why: &dyn fmt::Display| Error::NotAShard(file.to_owned(), why.to_string());
    let value: serde_json::Value = serde_json::from_str(json).map_err(|why| unreadable(&why))?;
    if let Some(format) = value["format"].as_str().filter(|format| *format != FORMAT) {
        return Err(Error::Format(file.to_owned(), format.to_owned()));
    }
    let mut report = Report::deserialize(value).map_err(|why| unreadable(&why))?;
    let part = report.shard.take().ok_or_else(|| unreadable(&"it was made without --shard"))?;
    Ok((part, report))
}

/// The unsharded report, from the name and JSON of each shard's, and what they share.
pub fn merge(files: &[(String, String)]) -> Result<(Part, Report), Error> {
    let mut shards = files.iter().map(|(file, json)| Ok((file, read(file, json)?)));
    let none = Error::Missing(Shard { index: 1, count: 1 });
    let (first, (common, mut whole)) = shards.next().ok_or(none)??;
    let mut seen = vec![common.shard];
    for shard in shards {
        let (file, (part, report)) = shard?;
        if (&part.run, part.shard.count) != (&common.run, common.shard.count) {
            return Err(Error::Mismatch(first.clone(), file.clone()));
        }
        if seen.contains(&part.shard) {
            return Err(Error::Twice(part.shard));
        }
        seen.push(part.shard);
        whole.properties.extend(report.properties);
        whole.law.extend(report.law);
        whole.accepted.extend(report.accepted);
        whole.solver.remote |= report.solver.remote;
        if report.lock == LockState::Stale {
            whole.lock = LockState::Stale;
        }
    }
    let mut all = (1..=common.shard.count).map(|index| Shard { index, ..common.shard });
    if let Some(missing) = all.find(|shard| !seen.contains(shard)) {
        return Err(Error::Missing(missing));
    }
    let present = whole.properties.iter().filter(|row| row.verdict.is_some()).count();
    if present != common.rows {
        return Err(Error::Rows(present, common.rows));
    }
    whole.settle();
    Ok((common, whole))
}
