//! A store that several people share: what guards its names, and how a client reaches it.

pub mod client;
pub mod gate;
pub mod keys;
pub mod publication;
pub mod queries;
pub mod reservation;

use oath_registry::{Ledger, Refusal};
use oath_store::journal::Journal;

use crate::error::{Error, Result};

/// The ledger of a store's own journal. Past a break in that, nobody knows who holds what.
pub fn ledger(journal: &Journal) -> Result<Ledger> {
    match &journal.broken {
        Some((line, fault)) => Err(Error::Damaged(format!("log.jsonl line {line} {fault}"))),
        None => Ok(Ledger::replay(journal)),
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal.to_string())
    }
}
