//! `notes/verdicts.jsonl`: what proof runs reported. Anyone can edit it, so it only says what to
//! check again.

use std::{collections::BTreeMap, path::Path};

use oath_kernel::lang::Hash;
use serde::{Deserialize, Serialize};

use crate::{
    Result,
    disk::read,
    notes::{Book, Notes, line},
};

/// What a run reported about a property.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "verdict", rename_all = "lowercase")]
pub enum Verdict {
    /// Neither proven nor refuted.
    Open,
    /// The kernel made a theorem of it.
    Proven,
    /// The evaluator ran it and got `false`.
    Refuted {
        /// The inputs, as closed terms in the hex of O1 bytes.
        witness: String,
    },
}

/// The key of a property in [`Book::Verdicts`].
pub fn verdict_key(hash: Hash, prop: usize) -> String {
    format!("{hash}.{prop}")
}

/// The whole book. A later line supersedes a verdict, but never a counterexample.
#[derive(Debug, Default)]
pub struct Verdicts {
    latest: BTreeMap<String, Verdict>,
    witnesses: BTreeMap<String, Vec<String>>,
}

impl Verdicts {
    /// The verdicts, and the state of the file that they came from.
    pub(crate) fn read(root: &Path) -> Result<(Self, Notes<Verdict>)> {
        Self::parse(root, &read(&root.join(Book::Verdicts.file()))?.unwrap_or_default())
    }

    pub(crate) fn parse(root: &Path, lines: &[u8]) -> Result<(Self, Notes<Verdict>)> {
        let mut witnesses = BTreeMap::<_, Vec<_>>::new();
        let mut notes = Notes::parse(root, Book::Verdicts, lines, |key, verdict| {
            if let Verdict::Refuted { witness } = verdict {
                witnesses.entry(key.to_owned()).or_default().push(witness.clone());
            }
        })?;
        Ok((Self { latest: std::mem::take(&mut notes.records), witnesses }, notes))
    }

    /// The last verdict on a property.
    pub fn latest(&self, hash: Hash, prop: usize) -> Option<&Verdict> {
        self.latest.get(&verdict_key(hash, prop))
    }

    /// Every counterexample ever recorded for a property, oldest first.
    pub fn witnesses(&self, hash: Hash, prop: usize) -> &[String] {
        self.witnesses.get(&verdict_key(hash, prop)).map_or(&[], Vec::as_slice)
    }

    /// The counterexamples of each property that has any, with its definition.
    pub fn refuted(&self) -> impl Iterator<Item = (Hash, &[String])> {
        self.witnesses
            .iter()
            .filter_map(|(key, all)| Some((key.split_once('.')?.0.parse().ok()?, &all[..])))
    }

    /// Adds, in memory only, a counterexample that is kept elsewhere.
    pub fn add_witness(&mut self, hash: Hash, prop: usize, witness: String) {
        self.witnesses.entry(verdict_key(hash, prop)).or_default().push(witness);
    }

    /// Whether metadata may list the property as proven. Upstream's stores have no verdicts.
    pub fn allow_claim(&self, hash: Hash, prop: usize) -> bool {
        matches!(self.latest(hash, prop), None | Some(Verdict::Proven))
    }

    /// The lines of the counterexamples that a later line follows, which compaction has to keep.
    pub(crate) fn superseded_witnesses(&self) -> impl Iterator<Item = String> {
        self.witnesses.iter().flat_map(|(key, witnesses)| {
            let verdicts = witnesses.iter().cloned().map(|witness| Verdict::Refuted { witness });
            verdicts
                .filter(|verdict| Some(verdict) != self.latest.get(key))
                .map(|verdict| line(key, &verdict))
        })
    }
}
