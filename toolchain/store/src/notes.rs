//! `notes/*.jsonl`: what we keep that upstream's files have no place for.
//!
//! Each file is a line that names its format, then keyed records. The last record of a key counts.

use std::{collections::BTreeMap, path::Path};

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;

pub use crate::verdicts::{Verdict, Verdicts, verdict_key};
use crate::{
    Error, Result, Spelling,
    disk::{read, whole_lines},
};

/// A plan may nest far deeper than the parser's default allows. No line this short can nest deeply
/// enough to exhaust the stack that the kernel's terms need anyway.
const MAX_DEEP_LINE: usize = 1 << 19;

/// One of the files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Book {
    /// For each name: its [`Source`].
    Sources,
    /// For each property, by [`verdict_key`]: the [`Verdict`] last reached here.
    Verdicts,
    /// The prover's records, which it replays and the store does not read.
    Proofs,
    /// For each name: by property name, the `(prop ...)` forms to prove first and offer.
    Hints,
    /// For each name: by property name, the steps of its written proof, which the store does not read.
    Steps,
}

impl Book {
    pub(crate) const ALL: [Self; 5] =
        [Self::Sources, Self::Verdicts, Self::Proofs, Self::Hints, Self::Steps];

    pub(crate) fn file(self) -> &'static str {
        match self {
            Self::Sources => "notes/sources.jsonl",
            Self::Verdicts => "notes/verdicts.jsonl",
            Self::Proofs => "notes/proofs.jsonl",
            Self::Hints => "notes/hints.jsonl",
            Self::Steps => "notes/steps.jsonl",
        }
    }

    fn format(self) -> &'static str {
        match self {
            Self::Sources => "oath-sources/1",
            Self::Verdicts => "oath-verdicts/1",
            Self::Proofs => "oath-proofs/1",
            Self::Hints => "oath-hints/1",
            Self::Steps => "oath-steps/1",
        }
    }

    pub(crate) fn header(self) -> String {
        format!("{{\"format\":\"{}\"}}\n", self.format())
    }

    /// Whether `line` is this book's header. Another version's header is an error.
    pub(crate) fn recognises(self, line: &[u8], path: &Path) -> Result<bool> {
        #[derive(Deserialize)]
        struct Header {
            format: String,
        }
        let family = self.format().trim_end_matches(|c: char| c.is_ascii_digit());
        match serde_json::from_slice(line) {
            Ok(Header { format }) if format == self.format() => Ok(true),
            Ok(Header { format }) if format.starts_with(family) => {
                Err(Error::Newer { path: path.to_owned(), found: format, known: self.format() })
            }
            _ => Ok(false),
        }
    }
}

/// Where a name was last defined, and what its author called things there.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Source {
    /// The definition that this describes, in hex. Another program may have moved the name since.
    pub hash: String,
    /// The file, as it was given to `put`.
    pub file: String,
    /// The line of the definition, from 1.
    pub line: usize,
    /// A copy of the names in the metadata, from which that can be rebuilt.
    pub spelling: Spelling,
    /// The line of each property.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub prop_lines: Vec<usize>,
    /// The binders of each property.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub binder_names: Vec<Vec<String>>,
    /// By constructor, what the body calls its fields.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub field_names: BTreeMap<String, Vec<String>>,
}

/// The record of one name in [`Book::Hints`].
pub type Hints = BTreeMap<String, Vec<String>>;

#[derive(Serialize, Deserialize)]
pub(crate) struct Record<K, V> {
    pub key: K,
    value: V,
}

pub(crate) fn line(key: &str, value: &impl Serialize) -> String {
    serde_json::to_string(&Record { key, value }).expect("notes have string keys") + "\n"
}

/// A book as read, damaged or not.
#[derive(Debug)]
pub struct Notes<T = Value> {
    /// The last record of each key.
    pub records: BTreeMap<String, T>,
    /// How many records a later one replaced.
    pub superseded: usize,
    /// How many complete lines could not be read.
    pub unreadable: usize,
    /// Whether the file ends in the middle of a line.
    pub torn: bool,
}

impl<T: DeserializeOwned> Notes<T> {
    pub(crate) fn read(root: &Path, book: Book) -> Result<Self> {
        Self::parse(root, book, &read(&root.join(book.file()))?.unwrap_or_default(), |_, _| {})
    }

    /// Reads lines of `book`, and shows `each` every record, superseded ones too.
    pub(crate) fn parse(
        root: &Path,
        book: Book,
        bytes: &[u8],
        mut each: impl FnMut(&str, &T),
    ) -> Result<Self> {
        let path = root.join(book.file());
        let torn = bytes.last().is_some_and(|&last| last != b'\n');
        let mut notes = Self { records: BTreeMap::new(), superseded: 0, unreadable: 0, torn };
        for line in whole_lines(bytes) {
            let mut reader = serde_json::Deserializer::from_slice(line);
            if line.len() <= MAX_DEEP_LINE {
                reader.disable_recursion_limit();
            }
            match Record::<String, T>::deserialize(&mut reader)
                .and_then(|record| reader.end().map(|()| record))
            {
                Ok(Record { key, value }) => {
                    each(&key, &value);
                    notes.superseded += usize::from(notes.records.insert(key, value).is_some())
                }
                Err(_) => notes.unreadable += usize::from(!book.recognises(line, &path)?),
            }
        }
        Ok(notes)
    }
}
