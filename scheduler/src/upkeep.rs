//! Measures and prunes the cache's file. Runs that share it may go on meanwhile.

use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::Connection;

use crate::Error;
use crate::database::{Database, SECONDS_IN_DAY, Trouble, today};

/// What the cache holds.
#[derive(Clone, Debug)]
pub struct Usage {
    /// The database file, which need not exist.
    pub path: PathBuf,
    /// Answers and remembered searches.
    pub entries: usize,
    /// The size of the database.
    pub bytes: u64,
}

/// What the cache in `folder` holds.
pub fn usage(folder: &Path) -> Result<Usage, Error> {
    let (entries, bytes) = with(folder, |file| Ok((entries(file)?, bytes(file)?)))?;
    Ok(Usage { path: Database::path_in(folder), entries, bytes })
}

/// Removes what has been unused for `age`, in whole days, and then the longest unused until the
/// file fits in `size`. Gives the number of entries removed.
pub fn prune(folder: &Path, age: Option<Duration>, size: Option<u64>) -> Result<usize, Error> {
    const LAST_USE: &str = "coalesce((SELECT day FROM uses WHERE uses.key = entries.key), 0)";
    const TIDY: &str = "DELETE FROM uses WHERE key NOT IN (SELECT key FROM entries);
        VACUUM; PRAGMA wal_checkpoint(TRUNCATE);";
    with(folder, |file| {
        let mut removed = 0;
        if let Some(age) = age {
            let day = today() - (age.as_secs().div_ceil(SECONDS_IN_DAY)) as i64;
            removed +=
                file.execute(&format!("DELETE FROM entries WHERE {LAST_USE} <= ?1"), [day])?;
        }
        file.execute_batch(TIDY)?;
        while let (Some(size), held @ 1.., now) = (size, entries(file)?, bytes(file)?)
            && now > size
        {
            let excess = (held as f64 * (1.0 - size as f64 / now as f64)).ceil() as i64;
            let oldest = format!("SELECT key FROM entries ORDER BY {LAST_USE} LIMIT ?1");
            removed +=
                file.execute(&format!("DELETE FROM entries WHERE key IN ({oldest})"), [excess])?;
            file.execute_batch(TIDY)?;
        }
        Ok(removed)
    })
}

fn entries(file: &Connection) -> rusqlite::Result<usize> {
    file.query_row("SELECT count(*) FROM entries", [], |row| row.get(0))
}

fn bytes(file: &Connection) -> rusqlite::Result<u64> {
    let pragma = |name| file.pragma_query_value(None, name, |row| row.get::<_, u64>(0));
    Ok(pragma("page_count")? * pragma("page_size")?)
}

/// A cache that does not exist is empty, and is not created.
fn with<T: Default>(
    folder: &Path,
    action: impl FnOnce(&Connection) -> Result<T, Trouble>,
) -> Result<T, Error> {
    let path = Database::path_in(folder);
    if !path.exists() {
        return Ok(T::default());
    }
    Database::open(&path).and_then(|file| action(&file.0)).map_err(|trouble| match trouble {
        Trouble::Newer(found) => Error::NewerCache { path, found },
        other => Error::UnusableCache { path, problem: other.to_string() },
    })
}
