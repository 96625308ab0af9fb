//! Where the time of a store's last search went.
//!
//! It describes this machine and changes with every run, so it is kept in the cache.

use std::time::{Duration, SystemTime};

use oath_kernel::lang::Hash;
use oath_prover::Timeline;
use oath_scheduler::Farm;
use serde::{Deserialize, Serialize};

use crate::snapshot::Snapshot;

const FORMAT: &str = "oath-last-run/2";

#[derive(Debug, Serialize, Deserialize)]
pub struct LastRun {
    pub command: String,
    pub ended: String,
    /// Its whole time in microseconds, as the command printed it.
    pub length: u64,
    pub turns: Vec<Turn>,
}

/// One solver's work on one property, in microseconds from the start of the run.
#[derive(Debug, Serialize, Deserialize)]
pub struct Turn {
    pub hash: String,
    pub index: usize,
    pub lane: usize,
    pub start: u64,
    pub length: u64,
}

impl LastRun {
    pub fn new(command: &str, timeline: Timeline, length: Duration) -> Self {
        let micros = |time: Duration| time.as_micros() as u64;
        let turns = timeline.into_spans().into_iter().map(|span| Turn {
            hash: span.property.definition.to_string(),
            index: span.property.index,
            lane: span.lane,
            start: micros(span.start),
            length: micros(span.length),
        });
        let ended = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
        Self { command: command.to_owned(), ended, length: micros(length), turns: turns.collect() }
    }

    pub(crate) fn remember(&self, snapshot: &Snapshot, farm: &Farm) {
        farm.remember(key(snapshot), serde_json::to_vec(self).expect("plain data"));
    }

    /// The run that was remembered, if it was about any of the definitions that are there now.
    pub(crate) fn recall(snapshot: &Snapshot, farm: &Farm) -> Option<Self> {
        let run: Self = serde_json::from_slice(&farm.recall(&key(snapshot))?).ok()?;
        let is_current =
            |turn: &Turn| turn.hash.parse().is_ok_and(|it| snapshot.metas.contains_key(&it));
        run.turns.iter().any(is_current).then_some(run)
    }
}

fn key(Snapshot { store, .. }: &Snapshot) -> [u8; 32] {
    let root = store.root().canonicalize().unwrap_or_else(|_| store.root().to_owned());
    Hash::of(&[FORMAT.as_bytes(), root.as_os_str().as_encoded_bytes()].concat()).0
}
