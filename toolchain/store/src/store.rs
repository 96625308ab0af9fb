//! Opening a store and reading from it.

use std::{
    collections::BTreeMap,
    fs::File,
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
    sync::Arc,
};

use oath_kernel::lang::Hash;
use serde::de::DeserializeOwned;

use crate::{
    Disk, Error, Meta, RealDisk, Result,
    disk::{optional, read, whole_lines},
    error::Doing,
    journal::{Entry, Journal},
    notes::{Book, Notes, Verdicts},
};

pub(crate) const NAMES: &str = "names.json";
pub(crate) const JOURNAL: &str = "log.jsonl";
pub(crate) const STAGING: &str = ".staging";
/// Exists while a transaction writes, and holds the length that the journal had before it.
pub(crate) const PENDING: &str = ".staging/pending";

/// What each name points at.
pub type Bindings = BTreeMap<String, Hash>;

/// A store's folder. One that does not exist reads as empty, and the first write creates it.
#[derive(Clone)]
pub struct Store {
    pub(crate) root: PathBuf,
    pub(crate) disk: Arc<dyn Disk>,
}

impl Store {
    /// Opens the store at `root`, and refuses one that a later release wrote.
    pub fn open(root: impl Into<PathBuf>) -> Result<Self> {
        Self::open_on(root, Arc::new(RealDisk))
    }

    /// Like [`Self::open`], with writes going to `disk`.
    pub fn open_on(root: impl Into<PathBuf>, disk: Arc<dyn Disk>) -> Result<Self> {
        let root = root.into();
        if root.is_file() {
            return Err(Error::Io {
                action: "open the store",
                path: root,
                source: std::io::ErrorKind::NotADirectory.into(),
            });
        }
        for book in Book::ALL {
            let path = root.join(book.file());
            if let Some(file) = optional(File::open(&path), &path)? {
                let mut header = Vec::new();
                BufReader::new(file).read_until(b'\n', &mut header).doing("read", &path)?;
                book.recognises(&header, &path)?;
            }
        }
        Ok(Self { root, disk })
    }

    /// The folder.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The current names.
    pub fn bindings(&self) -> Result<Bindings> {
        let _lock = self.lock_shared()?;
        self.read_bindings()
    }

    /// `names.json`, and whatever an interrupted transaction journaled but did not get to bind.
    pub(crate) fn read_bindings(&self) -> Result<Bindings> {
        let path = self.root.join(NAMES);
        let unreadable = |fault: String| Error::damaged(&path, format!("cannot be read: {fault}"));
        let mut bindings = Bindings::new();
        if let Some(bytes) = read(&path)? {
            let names: BTreeMap<String, String> =
                serde_json::from_slice(&bytes).map_err(|e| unreadable(e.to_string()))?;
            for (name, hash) in names {
                let hash = hash
                    .parse()
                    .map_err(|_| unreadable(format!("{name} is not bound to a hash")))?;
                bindings.insert(name, hash);
            }
        }
        match self.interrupted_at()? {
            Some(offset) => self.replay(offset, bindings),
            None => Ok(bindings),
        }
    }

    /// Applies the journal's entries from byte `offset` on.
    pub(crate) fn replay(&self, offset: usize, mut bindings: Bindings) -> Result<Bindings> {
        let journal = read(&self.root.join(JOURNAL))?.unwrap_or_default();
        for line in whole_lines(journal.get(offset..).unwrap_or_default()) {
            if let Ok(entry) = serde_json::from_slice::<Entry>(line) {
                entry.apply(&mut bindings);
            }
        }
        Ok(bindings)
    }

    /// Where in the journal an interrupted transaction began, if there is one.
    pub(crate) fn interrupted_at(&self) -> Result<Option<usize>> {
        let marker = read(&self.root.join(PENDING))?.unwrap_or_default();
        Ok(String::from_utf8_lossy(&marker)
            .strip_suffix('\n')
            .and_then(|offset| offset.parse().ok()))
    }

    /// The journal, verified.
    pub fn journal(&self) -> Result<Journal> {
        let _lock = self.lock_shared()?;
        self.read_journal()
    }

    /// The journal as stored, unverified.
    pub fn journal_bytes(&self) -> Result<Vec<u8>> {
        let _lock = self.lock_shared()?;
        Ok(read(&self.root.join(JOURNAL))?.unwrap_or_default())
    }

    pub(crate) fn read_journal(&self) -> Result<Journal> {
        let mut journal = Journal::parse(&read(&self.root.join(JOURNAL))?.unwrap_or_default());
        // The half line of an interrupted transaction was never acknowledged, and the next removes it.
        journal.torn &= self.interrupted_at()?.is_none();
        Ok(journal)
    }

    /// The records of one book.
    pub fn notes<T: DeserializeOwned>(&self, book: Book) -> Result<Notes<T>> {
        let _lock = self.lock_shared()?;
        Notes::read(&self.root, book)
    }

    /// What proof runs reported.
    pub fn verdicts(&self) -> Result<Verdicts> {
        let _lock = self.lock_shared()?;
        Ok(Verdicts::read(&self.root)?.0)
    }

    pub(crate) fn meta_path(&self, hash: Hash) -> PathBuf {
        self.root.join(format!("meta/{hash}.json"))
    }

    /// An object's metadata.
    pub fn meta(&self, hash: Hash) -> Result<Meta> {
        self.optional_meta(hash)?.ok_or_else(|| Error::damaged(&self.meta_path(hash), "is missing"))
    }

    /// An object's metadata, or `None` if there is no such file.
    pub fn optional_meta(&self, hash: Hash) -> Result<Option<Meta>> {
        let path = self.meta_path(hash);
        let meta = read(&path)?.map(|bytes| serde_json::from_slice(&bytes)).transpose();
        meta.map_err(|error| Error::damaged(&path, format!("cannot be read: {error}")))
    }
}
