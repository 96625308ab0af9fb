//! The manifest that an executable or a library carries, and finding it again without running the file.

use std::collections::BTreeSet;

use memchr::memmem;
use oath_kernel::lang::Hash;
use serde::{Deserialize, Serialize};

use crate::{Entry, entry::Protocol};

const SCHEMA: &str = "oath-provenance/1";
pub(crate) const BEGIN: &[u8] = b"\0oath-provenance-begin\0";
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
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub exports: Vec<Exported>,
}

/// A function of a library, described as a program's entry is.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Exported {
    pub entry: String,
    pub entry_hash: String,
    pub entry_type: String,
    pub guarantee: String,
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
    /// Where a crate keeps its manifest.
    pub const FILE: &str = "provenance.json";

    /// Describes `entry`, given its name, type and guarantee as people see them.
    pub fn new(
        entry: &Entry,
        [name, entry_type, guarantee]: [String; 3],
        closure: &BTreeSet<Hash>,
    ) -> Self {
        let requirements = entry.fields().iter().enumerate().map(|(slot, (field, kind))| {
            Requirement { field: field.clone(), kind: kind.label.to_owned(), slot }
        });
        let protocol = if entry.protocol == Protocol::Handler { "handler" } else { "cli" };
        let whole =
            Exported { entry: name, entry_hash: entry.hash.to_string(), entry_type, guarantee };
        Self { requirements: requirements.collect(), ..Self::of(whole, protocol, closure) }
    }

    /// Describes the crate `name`. Its hash is that of the exports' hashes, one on each line.
    pub fn of_library(name: &str, exports: Vec<Exported>, closure: &BTreeSet<Hash>) -> Self {
        let hashes = String::from_iter(exports.iter().map(|it| format!("{}\n", it.entry_hash)));
        let whole = Exported {
            entry: name.to_owned(),
            entry_hash: Hash::of(hashes.as_bytes()).to_string(),
            entry_type: "library".to_owned(),
            guarantee: "as each export says".to_owned(),
        };
        Self { exports, ..Self::of(whole, "library", closure) }
    }

    fn of(whole: Exported, protocol: &str, closure: &BTreeSet<Hash>) -> Self {
        Self {
            schema: SCHEMA.to_owned(),
            entry: whole.entry,
            entry_hash: whole.entry_hash,
            entry_type: whole.entry_type,
            protocol: protocol.to_owned(),
            guarantee: whole.guarantee,
            requirements: Vec::new(),
            closure: closure.iter().map(Hash::to_string).collect(),
            kernel: "oath-kernel/0.7".to_owned(),
            backend: "rust/1".to_owned(),
            exports: Vec::new(),
        }
    }

    /// The text whose SHA-256 is the provenance digest.
    pub fn text(&self) -> String {
        serde_json::to_string_pretty(self).expect("strings and numbers serialise") + "\n"
    }

    pub(crate) fn embedded(&self) -> Vec<u8> {
        [BEGIN, self.text().as_bytes(), END].concat()
    }

    /// The text of the one manifest in `file`, which is a binary or else a crate's [`Self::FILE`].
    pub fn find(file: &[u8]) -> Result<&str, ProvenanceError> {
        // JSON holds no NUL, so the next one has to start the closing marker.
        let marked = memmem::find_iter(file, BEGIN).filter_map(|start| {
            let rest = &file[start + BEGIN.len()..];
            let (text, after) = rest.split_at(memchr::memchr(0, rest)?);
            after.starts_with(END).then_some(text)
        });
        let mut found = BTreeSet::new();
        for text in marked.chain(file.starts_with(b"{").then_some(file)).flat_map(str::from_utf8) {
            let json: serde_json::Value = serde_json::from_str(text).unwrap_or_default();
            match json["schema"].as_str() {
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
