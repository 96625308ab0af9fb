//! Bundles and locks. Internal to oath, with no stable interface.
//!
//! Both carry definitions between stores. All that comes in is checked in memory, and nothing here
//! touches a file, so no name in an archive can lead to one.

mod archive;
mod bundle;
mod label;
mod lock;
mod objects;

pub use archive::{MAX_BUNDLE_BYTES, MAX_MEMBER_BYTES};
pub use bundle::{Bundle, Plans, functions_in, plans_for};
pub use label::{Label, is_name};
pub use lock::{Lock, dependencies};
pub use objects::admit;

/// What is wrong with a bundle, a lock or an object, as a clause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(String);

type Result<T> = std::result::Result<T, Refusal>;

fn refuse<T>(reason: impl Into<String>) -> Result<T> {
    Err(Refusal(reason.into()))
}

/// Checks a document's `format` before anything else in it, since a later one may differ anywhere.
fn require_format(document: &[u8], known: &str) -> Result<()> {
    #[derive(serde::Deserialize)]
    struct Header {
        format: String,
    }
    let family = known.trim_end_matches(|c: char| c.is_ascii_digit());
    match serde_json::from_slice(document) {
        Ok(Header { format }) if format == known => Ok(()),
        Ok(Header { format }) if format.starts_with(family) => refuse(format!(
            "it has format {format:?}, and this oath reads only {known}; upgrade oath"
        )),
        Ok(Header { format }) => refuse(format!("expected format {known}, not {format:?}")),
        Err(error) => refuse(format!("expected JSON of format {known}: {error}")),
    }
}
