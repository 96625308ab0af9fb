//! The manifest that an executable carries, and finding it again without running the file.

use std::collections::BTreeSet;

use memchr::memmem;
use oath_kernel::lang::Hash;
use serde::{Deserialize, Serialize};

use crate::Entry;

const SCHEMA: &str = "oath-provenance/1";
const BEGIN: &[u8] = b"\0oath-provenance-begin\0";
const END: &[u8] = b"\0oath-provenance-end\0";

/// What an executable says it was built from. Members are in the order of the format.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Manifest {
    schema: String,
    pub entry: String,
    pub entry_hash: String,
    pub entry_type: String,
    protocol: String,
    pub guarantee: String,
    pub requirements: Vec<Requirement>,
    pub closure: Vec<String>,
    kernel: String,
    backend: String,
}

/// A field of the capability record.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Requirement {
    pub field: String,
    kind: String,
    slot: usize,
}

/// Why a file has no manifest to show.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum ProvenanceError {
    #[error("holds no manifest, so `oath build` did not make it")]
    Absent,
    #[error("holds {0} different manifests")]
    Several(usize),
    #[error("has a manifest of format {0}, and this oath reads only {SCHEMA}; upgrade oath")]
    Newer(String),
}

impl Manifest {
    /// Describes `entry`, given its name, type and guarantee as people see them.
    pub fn new(
        entry: &Entry,
        [name, ty, guarantee]: [String; 3],
        closure: &BTreeSet<Hash>,
    ) -> Self {
        let requirements = entry.fields().iter().enumerate().map(|(slot, (field, kind))| {
            Requirement { field: field.clone(), kind: kind.label.to_owned(), slot }
        });
        Self {
            schema: SCHEMA.to_owned(),
            entry: name,
            entry_hash: entry.hash.to_string(),
            entry_type: ty,
            protocol: "cli".to_owned(),
            guarantee,
            requirements: requirements.collect(),
            closure: closure.iter().map(Hash::to_string).collect(),
            kernel: "oath-kernel/0.7".to_owned(),
            backend: "rust/1".to_owned(),
        }
    }

    /// The text whose SHA-256 is the provenance digest.
    pub fn text(&self) -> String {
        serde_json::to_string_pretty(self).expect("strings and numbers serialise") + "\n"
    }

    pub(crate) fn embedded(&self) -> Vec<u8> {
        [BEGIN, self.text().as_bytes(), END].concat()
    }

    /// The text of the one manifest in `file`.
    pub fn find(file: &[u8]) -> Result<&str, ProvenanceError> {
        let mut found = BTreeSet::new();
        // JSON holds no NUL, so the next one has to start the closing marker.
        for start in memmem::find_iter(file, BEGIN) {
            let rest = &file[start + BEGIN.len()..];
            let (text, after) = rest.split_at(memchr::memchr(0, rest).unwrap_or(0));
            let Ok(text) = str::from_utf8(text) else { continue };
            let json: serde_json::Value = serde_json::from_str(text).unwrap_or_default();
            match json["schema"].as_str().filter(|_| after.starts_with(END)) {
                Some(SCHEMA) => drop(found.insert(text)),
                Some(other) if other.starts_with("oath-provenance/") => {
                    return Err(ProvenanceError::Newer(other.escape_debug().to_string()));
                }
                _ => {}
            }
        }
        match found.len() {
            0 | 1 => found.pop_first().ok_or(ProvenanceError::Absent),
            several => Err(ProvenanceError::Several(several)),
        }
    }
}
