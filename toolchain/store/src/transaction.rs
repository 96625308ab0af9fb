//! Changing a store: any number of objects, metadata, notes and journal entries, under one lock.
//!
//! Whole files are staged first, so a full disk usually fails before anything shows. They then
//! appear in the order in which they refer to each other: objects, notes, metadata, journal, names.
//! A crash between the last two is finished from the journal by whoever comes next.

use std::{
    collections::{BTreeMap, BTreeSet, btree_map},
    fs,
    path::{Path, PathBuf},
};

use oath_kernel::lang::Hash;
use serde::Serialize;

use crate::{
    Bindings, Error, Meta, Result, Store,
    disk::{list, read, tail},
    error::Doing,
    index::Appending,
    journal::{Entry, Head},
    lock::Lock,
    notes::{self, Book, Notes, Verdicts},
    objects::dependencies_first,
    store::{JOURNAL, NAMES, PENDING, STAGING},
};

/// The extension of a file that is not yet in its place.
const STAGED: &str = "staged";

/// Changes that take effect at [`Transaction::commit`]. Other processes wait while one exists, and
/// so would this process's own calls to [`Store::bindings`], [`Store::journal`] and [`Store::notes`].
pub struct Transaction<'a> {
    store: &'a Store,
    _lock: Lock,
    head: Option<Head>,
    /// Read on first use, since most transactions of a proof run bind nothing.
    pub(crate) bindings: Option<Bindings>,
    pub(crate) names_moved: bool,
    /// The names by the journal alone, which is what a verifier checks transitions against.
    journaled: Option<Bindings>,
    objects: BTreeMap<Hash, Vec<u8>>,
    /// Each file as it was read, and as it is to be.
    metas: BTreeMap<Hash, (Option<Meta>, Meta)>,
    notes: BTreeMap<Book, String>,
    rewritten: BTreeMap<Book, String>,
    lines: String,
}

/// Identifies a journal entry.
#[derive(Clone, Debug)]
pub struct Receipt {
    /// The line's number.
    pub position: u64,
    /// The line's SHA-256.
    pub digest: Hash,
}

impl Store {
    /// Takes the write lock, and finishes any transaction that was interrupted.
    pub fn begin(&self) -> Result<Transaction<'_>> {
        for folder in ["objects", "meta", "notes", STAGING] {
            let path = self.root.join(folder);
            fs::create_dir_all(&path).doing("create", &path)?;
        }
        let lock = self.lock_exclusive()?;
        self.recover()?;
        Ok(Transaction {
            store: self,
            _lock: lock,
            head: None,
            bindings: None,
            names_moved: false,
            journaled: None,
            objects: BTreeMap::new(),
            metas: BTreeMap::new(),
            notes: BTreeMap::new(),
            rewritten: BTreeMap::new(),
            lines: String::new(),
        })
    }

    fn recover(&self) -> Result<()> {
        let pending = self.root.join(PENDING);
        let is_ours =
            |path: &&PathBuf| path.extension().is_some_and(|extension| extension == STAGED);
        for leftover in list(&self.root.join(STAGING))?.iter().filter(is_ours) {
            self.disk.remove(leftover).doing("remove", leftover)?;
        }
        if let Some(offset) = self.interrupted_at()? {
            for book in Book::ALL {
                self.trim(&self.root.join(book.file()))?;
            }
            if self.trim(&self.root.join(JOURNAL))? > offset as u64 {
                match self.read_bindings() {
                    Ok(bindings) => self.replace(self.root.join(NAMES), names_file(&bindings))?,
                    // Repair rebuilds these names from the whole journal.
                    Err(Error::Damaged { .. }) => {}
                    Err(error) => return Err(error),
                }
            }
        }
        if pending.exists() {
            self.disk.remove(&pending).doing("remove", &pending)?;
        }
        Ok(())
    }

    /// Drops an unfinished last line, and gives the length that remains.
    fn trim(&self, path: &Path) -> Result<u64> {
        let tail = tail(path)?;
        if tail.torn {
            self.disk.truncate(path, tail.whole).doing("truncate", path)?;
        }
        Ok(tail.whole)
    }

    /// Replaces one file in a single step.
    pub(crate) fn replace(&self, path: PathBuf, bytes: Vec<u8>) -> Result<()> {
        self.install(&self.stage("file", [(path, bytes)])?)
    }

    /// Writes the contents under temporary names, and pairs each with its destination.
    fn stage(
        &self,
        label: &str,
        files: impl IntoIterator<Item = (PathBuf, Vec<u8>)>,
    ) -> Result<Staged> {
        let mut staged = Staged::default();
        for (index, (destination, bytes)) in files.into_iter().enumerate() {
            let temporary = self.root.join(format!("{STAGING}/{label}-{index}.{STAGED}"));
            self.disk.append(&temporary, &bytes).doing("write", &destination)?;
            staged.temporaries.push(temporary);
            staged.destinations.push(destination);
        }
        self.sync(&staged.temporaries)?;
        Ok(staged)
    }

    fn install(&self, staged: &Staged) -> Result<()> {
        for (temporary, destination) in staged.temporaries.iter().zip(&staged.destinations) {
            self.disk.rename(temporary, destination).doing("replace", destination)?;
        }
        let folders: BTreeSet<_> =
            staged.destinations.iter().filter_map(|path| path.parent()).collect();
        self.sync(&folders.into_iter().map(Path::to_owned).collect::<Vec<_>>())
    }

    /// Appends all of `text`, or as far as the disk allows none of it.
    fn append(&self, path: &Path, text: &str) -> Result<()> {
        let length = fs::metadata(path).map_or(0, |file| file.len());
        if let Err(error) = self.disk.append(path, text.as_bytes()) {
            // If this fails too, recovery trims the file.
            let _ = self.disk.truncate(path, length);
            return Err(error).doing("write", path);
        }
        let new_in = path.parent().filter(|_| length == 0);
        self.sync(
            &[Some(path), new_in].into_iter().flatten().map(Path::to_owned).collect::<Vec<_>>(),
        )
    }

    fn sync(&self, paths: &[PathBuf]) -> Result<()> {
        paths.first().map_or(Ok(()), |first| self.disk.sync(paths).doing("sync", first))
    }

    fn head(&self) -> Result<Head> {
        let path = self.root.join(JOURNAL);
        let tail = tail(&path)?;
        if tail.torn {
            return Err(Error::damaged(&path, "ends in the middle of a line"));
        }
        let last = match tail.whole {
            0 => Entry::default(),
            _ => serde_json::from_slice(&tail.last_line)
                .ok()
                .filter(|last: &Entry| last.seq <= tail.whole)
                .ok_or_else(|| {
                    Error::damaged(&path, "ends in a line that is not a journal entry")
                })?,
        };
        let anchor = match last.chain.is_empty() {
            true => Hash::of(&read(&path)?.unwrap_or_default()).to_string(),
            false => last.chain,
        };
        Ok(Head { seq: last.seq, anchor })
    }
}

#[derive(Default)]
struct Staged {
    temporaries: Vec<PathBuf>,
    destinations: Vec<PathBuf>,
}

fn pretty(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec_pretty(value).expect("maps have string keys")
}

fn names_file(bindings: &Bindings) -> Vec<u8> {
    pretty(
        &bindings.iter().map(|(name, hash)| (name, hash.to_string())).collect::<BTreeMap<_, _>>(),
    )
}

impl Transaction<'_> {
    fn bindings_mut(&mut self) -> Result<&mut Bindings> {
        let bindings = self.bindings.take().map_or_else(|| self.store.read_bindings(), Ok)?;
        Ok(self.bindings.insert(bindings))
    }

    /// Fails if nothing could be journaled, so that long work need not start in vain.
    pub fn check_journal(&self) -> Result<()> {
        self.store.head().map(drop)
    }

    /// The journal as it was when this transaction began, unverified.
    pub fn journal_bytes(&self) -> Result<Vec<u8>> {
        Ok(read(&self.store.root.join(JOURNAL))?.unwrap_or_default())
    }

    /// What `name` points at, counting this transaction's entries.
    pub fn binding(&mut self, name: &str) -> Result<Option<Hash>> {
        Ok(self.bindings_mut()?.get(name).copied())
    }

    /// Stores O1 bytes under their hash, replacing a damaged copy.
    pub fn add_object(&mut self, bytes: Vec<u8>) -> Result<Hash> {
        let hash = Hash::of(&bytes);
        if read(&self.store.object_path(hash))?.as_ref() != Some(&bytes) {
            self.objects.insert(hash, bytes);
        }
        Ok(hash)
    }

    /// An object's current metadata, to read or change. It has no name if the object is new.
    pub fn meta(&mut self, hash: Hash) -> Result<&mut Meta> {
        match self.metas.entry(hash) {
            btree_map::Entry::Occupied(known) => Ok(&mut known.into_mut().1),
            btree_map::Entry::Vacant(unread) => {
                let stored = self.store.optional_meta(hash)?;
                Ok(&mut unread.insert((stored.clone(), stored.unwrap_or_default())).1)
            }
        }
    }

    /// Like [`Self::meta`], but starts afresh if the file is damaged.
    pub fn meta_or_fresh(&mut self, hash: Hash) -> Result<&mut Meta> {
        if let Err(Error::Damaged { .. }) = self.meta(hash) {
            self.metas.insert(hash, (None, Meta::default()));
        }
        self.meta(hash)
    }

    /// The records of `book` as they were when this transaction began.
    pub fn notes<T: serde::de::DeserializeOwned>(&self, book: Book) -> Result<Notes<T>> {
        Notes::read(&self.store.root, book)
    }

    /// What proof runs had reported when this transaction began.
    pub fn verdicts(&self) -> Result<Verdicts> {
        Ok(Verdicts::read(&self.store.root)?.0)
    }

    /// Sets the record of `key` in `book`.
    pub fn note(&mut self, book: Book, key: &str, value: &impl Serialize) {
        self.notes.entry(book).or_default().push_str(&notes::line(key, value));
    }

    /// Rewrites `book` without its superseded and unreadable lines, but with every counterexample.
    pub fn compact(&mut self, book: Book) -> Result<()> {
        let records = self.notes::<serde_json::Value>(book)?.records;
        let mut text = book.header();
        if book == Book::Verdicts {
            text.extend(self.verdicts()?.superseded_witnesses());
        }
        text.extend(records.iter().map(|(key, value)| notes::line(key, value)));
        self.rewritten.insert(book, text);
        Ok(())
    }

    /// Binds a fetched dependency, which has no journal entry. A name that is taken stays as it
    /// is, and its hash is returned.
    pub fn bind_fetched(&mut self, name: &str, hash: Hash) -> Result<Option<Hash>> {
        let bound = self.binding(name)?;
        if bound.is_none() {
            self.bindings_mut()?.insert(name.to_owned(), hash);
            self.names_moved = true;
        }
        Ok(bound)
    }

    /// Journals `entry` and, if it is one that binds, moves its name. No name moves any other way.
    pub fn journal(&mut self, mut entry: Entry) -> Result<Receipt> {
        let mut head = self.head.take().map_or_else(|| self.store.head(), Ok)?;
        let mut transition = "none";
        if let Some(hash) = entry.binds() {
            let previous = self.bindings_mut()?.insert(entry.name.clone(), hash);
            entry.prev = previous.map(|hash| hash.to_string()).unwrap_or_default();
            self.names_moved |= previous != Some(hash);
            let journaled =
                self.journaled.take().map_or_else(|| self.store.replay(0, Bindings::new()), Ok)?;
            transition = entry.apply(self.journaled.insert(journaled));
        }
        entry.name_transition = transition.to_owned();
        entry.applied_via =
            if entry.binds().is_some() { "advisory-lock" } else { "none" }.to_owned();
        head.seal(&mut entry);
        self.head = Some(head);
        let line = entry.encode();
        self.lines.extend([&line, "\n"]);
        Ok(Receipt { position: entry.seq, digest: Hash::of(line.as_bytes()) })
    }

    /// Writes everything. After an error the store is whole, and each name is as the journal says.
    pub fn commit(mut self) -> Result<()> {
        let written = self.write();
        if written.is_err() {
            // Frees the staged files' space. If it fails, the next transaction tries again.
            let _ = self.store.recover();
        }
        written
    }

    fn write(&mut self) -> Result<()> {
        let store = self.store;
        let at = |file: &str| store.root.join(file);
        let objects = dependencies_first(std::mem::take(&mut self.objects))
            .into_iter()
            .map(|(hash, bytes)| (store.object_path(hash), bytes));
        let books =
            self.rewritten.iter().map(|(book, text)| (at(book.file()), text.clone().into_bytes()));
        let metas = self
            .metas
            .iter()
            .filter(|(_, (old, new))| !new.name.is_empty() && old.as_ref() != Some(new));
        let names = self.bindings.as_ref().filter(|_| self.names_moved);

        let objects = store.stage("object", objects.chain(books))?;
        let metas = store
            .stage("meta", metas.map(|(hash, (_, new))| (store.meta_path(*hash), pretty(new))))?;
        let names = store.stage("names", names.map(|names| (at(NAMES), names_file(names))))?;

        // With a torn journal nothing can have been journaled here, and the marker would pass the
        // damage off as an interruption.
        let journal = tail(&at(JOURNAL))?;
        let marked = !(journal.torn || self.notes.is_empty() && self.lines.is_empty());
        if marked {
            store.append(&at(PENDING), &format!("{}\n", journal.whole))?;
        }
        store.install(&objects)?;
        for (book, lines) in &self.notes {
            let (path, index) = (at(book.file()), Appending::begin(&store.root, book.file()));
            let header = if store.trim(&path)? == 0 { book.header() } else { String::new() };
            store.append(&path, &(header + lines))?;
            index.into_iter().for_each(Appending::end);
        }
        store.install(&metas)?;
        if !self.lines.is_empty() {
            store.append(&at(JOURNAL), &self.lines)?;
        }
        store.install(&names)?;
        if marked {
            store.disk.remove(&at(PENDING)).doing("remove", &at(PENDING))?;
        }
        Ok(())
    }
}
