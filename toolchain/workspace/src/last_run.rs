//! Where the time of a store's last proof run went.
//!
//! It describes this machine and changes with every run, so it is kept in the cache.

use std::time::{Duration, SystemTime};

use oath_kernel::lang::Hash;
use oath_prover::Timeline;
use oath_scheduler::Farm;
use oath_store::Store;
use serde::{Deserialize, Serialize};

const FORMAT: &str = "oath-last-run/1";

#[derive(Debug, Serialize, Deserialize)]
pub struct LastRun {
    pub ended: String,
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
    pub fn new(timeline: Timeline) -> Self {
        let micros = |time: Duration| time.as_micros() as u64;
        let turns = timeline.into_spans().into_iter().map(|span| Turn {
            hash: span.property.definition.to_string(),
            index: span.property.index,
            lane: span.lane,
            start: micros(span.start),
            length: micros(span.length),
        });
        let ended = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
        Self { ended, turns: turns.collect() }
    }

    pub fn remember(&self, store: &Store, farm: &Farm) {
        farm.remember(key(store), serde_json::to_vec(self).expect("plain data"));
    }

    pub fn recall(store: &Store, farm: &Farm) -> Option<Self> {
        serde_json::from_slice(&farm.recall(&key(store))?).ok()
    }
}

fn key(store: &Store) -> [u8; 32] {
    let root = store.root().canonicalize().unwrap_or_else(|_| store.root().to_owned());
    Hash::of(&[FORMAT.as_bytes(), root.as_os_str().as_encoded_bytes()].concat()).0
}
