//! Signatures, authority, policy and licences. Internal to oath, with no stable interface.
//!
//! All that a registry knows about who may do what is a [`Ledger`], replayed from its journal. The
//! server asks one before it writes, and an audit replays one with every signature checked, so both
//! apply the same rules. Nothing here touches a file or a socket.

mod attest;
mod credentials;
mod key;
mod ledger;
pub mod license;
mod namespace;
mod policy;
mod statement;

pub use attest::{sign_entry, statement_in};
pub use credentials::{Caller, Credentials, Presented};
pub use key::{PublicKey, SecretKey};
pub use ledger::{Fault, History, Ledger, Published};
pub use namespace::Namespace;
pub use policy::{Candidate, Decision, Demands, Policy};
pub use statement::{Delegation, Publication, Reservation, Revision, Signed, Statement, Transfer};

/// Why something is not accepted, as a clause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(String);

type Result<T> = std::result::Result<T, Refusal>;

fn refuse<T>(reason: impl Into<String>) -> Result<T> {
    Err(Refusal(reason.into()))
}

fn require(holds: bool, reason: impl Into<String>) -> Result<()> {
    if holds { Ok(()) } else { refuse(reason) }
}

/// From the operating system.
fn random() -> Result<[u8; 32]> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).or_else(|error| refuse(format!("no randomness: {error}")))?;
    Ok(bytes)
}

/// Exactly `N` bytes, in their one spelling.
fn lowercase_hex<const N: usize>(text: &str) -> Option<[u8; N]> {
    let mut bytes = [0; N];
    hex::decode_to_slice(text, &mut bytes).ok()?;
    (hex::encode(bytes) == text).then_some(bytes)
}
