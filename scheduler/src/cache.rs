//! Remembers bytes by key and budget: at once in memory, and soon after on disk.
//!
//! A cache that fails costs only time, so trouble with the file is a warning.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::Duration;

use crossbeam::channel::{self, RecvTimeoutError, Sender};
use sha2::{Digest, Sha256};

use crate::database::{Database, Trouble};
use crate::{Error, lock};

/// The most work that SIGKILL can lose.
const WRITE_INTERVAL: Duration = Duration::from_millis(250);

/// A longer value, such as the result of a whole search, leaves memory once it is on disk.
const LONGEST_KEPT: usize = 256;

pub type Key = [u8; 32];

/// SHA-256 of `parts`, each with its length, so that no two lists read alike.
pub fn digest(parts: &[&[u8]]) -> Key {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.len() as u64).to_le_bytes());
        hasher.update(part);
    }
    hasher.finalize().into()
}

/// A value, and the budgets for which it holds.
#[derive(Clone, Debug)]
pub struct Entry {
    pub budgets: RangeInclusive<u32>,
    pub value: Vec<u8>,
}

#[derive(Default)]
pub struct Cache {
    disk: Arc<Disk>,
    /// The writer stops when the sender is dropped.
    writer: Option<(Sender<()>, JoinHandle<()>)>,
}

/// Reads and writes have a connection each, so that no lookup waits for a commit.
#[derive(Default)]
struct Disk {
    path: PathBuf,
    memory: Mutex<HashMap<Key, Vec<Entry>>>,
    reading: Mutex<Option<Database>>,
    writing: Mutex<Option<Database>>,
    unwritten: Mutex<Vec<(Key, Entry)>>,
    /// The keys found on disk since the last write, which pruning should know are in use.
    read: Mutex<Vec<Key>>,
    warning: Mutex<Option<String>>,
}

impl Cache {
    pub fn open(folder: &Path) -> Result<Self, Error> {
        let disk = Arc::new(Disk { path: Database::path_in(folder), ..Disk::default() });
        let mut opened = disk.connect();
        if let Err(trouble) = &opened
            && trouble.is_damage()
        {
            disk.report(trouble);
            opened = disk.connect();
        }
        let writer = match opened.and_then(|()| Ok(start_writer(disk.clone())?)) {
            Ok(writer) => Some(writer),
            Err(Trouble::Newer(found)) => {
                return Err(Error::NewerCache { path: disk.path.clone(), found });
            }
            Err(trouble) => {
                disk.report(&trouble);
                None
            }
        };
        Ok(Self { disk, writer })
    }

    pub fn in_memory() -> Self {
        Self::default()
    }

    pub fn get(&self, key: &Key, budget: u32) -> Option<Vec<u8>> {
        let recent = lock(&self.disk.memory).get(key).and_then(|entries| {
            let entry = entries.iter().find(|entry| entry.budgets.contains(&budget))?;
            Some(entry.value.clone())
        });
        recent.or_else(|| {
            let value = self.disk.with(&self.disk.reading, |file| file.get(key, budget))??;
            lock(&self.disk.read).push(*key);
            Some(value)
        })
    }

    pub fn put(&self, key: Key, entry: Entry) {
        let mut memory = lock(&self.disk.memory);
        if self.writer.is_some() {
            lock(&self.disk.unwritten).push((key, entry.clone()));
        }
        let entries = memory.entry(key).or_insert_with(|| Vec::with_capacity(1));
        entries.retain(|old| old.budgets != entry.budgets);
        entries.push(entry);
    }

    pub fn flush(&self) {
        self.disk.flush();
    }

    pub fn warning(&self) -> Option<String> {
        lock(&self.disk.warning).clone()
    }
}

impl Drop for Cache {
    fn drop(&mut self) {
        if let Some((stop, writer)) = self.writer.take() {
            drop(stop);
            let _ = writer.join();
        }
        self.flush();
    }
}

fn start_writer(disk: Arc<Disk>) -> std::io::Result<(Sender<()>, JoinHandle<()>)> {
    let (stop, stopped) = channel::bounded(0);
    let writer = std::thread::Builder::new().name("oath-cache".into()).spawn(move || {
        while stopped.recv_timeout(WRITE_INTERVAL) == Err(RecvTimeoutError::Timeout) {
            disk.flush();
        }
    })?;
    Ok((stop, writer))
}

impl Disk {
    fn connect(&self) -> Result<(), Trouble> {
        let (writing, reading) = (Database::open(&self.path)?, Database::open(&self.path)?);
        *lock(&self.writing) = Some(writing);
        *lock(&self.reading) = Some(reading);
        Ok(())
    }

    fn flush(&self) {
        let take = || std::mem::take(&mut *lock(&self.unwritten));
        let read = std::mem::take(&mut *lock(&self.read));
        let written = self.with(&self.writing, |file| match take() {
            batch if batch.is_empty() && read.is_empty() => Ok(()),
            // Failing to note a use loses no answer, and is worth no warning.
            batch if batch.is_empty() => file.put_all(&[], &read).or(Ok(())),
            batch => file.put_all(&batch, &read).map(|()| self.forget(&batch)),
        });
        if written.is_none() {
            take();
        }
    }

    fn forget(&self, written: &[(Key, Entry)]) {
        let mut memory = lock(&self.memory);
        for (key, entry) in written.iter().filter(|(_, entry)| entry.value.len() > LONGEST_KEPT) {
            if memory.get(key).is_some_and(|all| all.iter().all(|it| it.value == entry.value)) {
                memory.remove(key);
            }
        }
    }

    /// Uses a connection, and gives it up if the file turns out to be damaged.
    fn with<T>(
        &self,
        connection: &Mutex<Option<Database>>,
        action: impl FnOnce(&mut Database) -> Result<T, Trouble>,
    ) -> Option<T> {
        let mut connection = lock(connection);
        let result = action(connection.as_mut()?);
        if let Err(trouble) = &result {
            connection.take_if(|_| trouble.is_damage());
            self.report(trouble);
        }
        result.ok()
    }

    fn report(&self, trouble: &Trouble) {
        let path = self.path.display();
        let warning = if trouble.is_damage() {
            Database::delete(&self.path);
            format!("the cache {path} was damaged, and has been emptied")
        } else {
            format!("the cache {path} cannot be used, so goals may be solved again: {trouble}")
        };
        lock(&self.warning).get_or_insert(warning);
    }
}
