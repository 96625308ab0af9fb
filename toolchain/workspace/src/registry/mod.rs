//! A store that several people share: what guards its names, and how a client reaches it.

pub(crate) mod admission;
pub(crate) mod client;
pub(crate) mod keys;
pub mod publication;
pub mod queries;
mod remote;
pub mod reservation;
pub mod transfer;

use oath_registry::{Ledger, Refusal};
use oath_store::journal::Journal;

use crate::error::{Error, Result};

pub use admission::policy;
pub use client::Endpoint;
pub use keys::KeyFile;

/// What follows `error: ` in a registry's answer when a request was sound, and is not allowed.
pub const FORBIDDEN: &str = "forbidden: ";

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
