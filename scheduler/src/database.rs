//! The cache's SQLite file.

use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use rusqlite::{Connection, ErrorCode, TransactionBehavior, params};

use crate::cache::{Entry, Key, digest};

/// The format that this release writes, kept in SQLite's `user_version`.
const FORMAT: i64 = 1;

const SCHEMA: &str = "CREATE TABLE IF NOT EXISTS entries (
    key BLOB NOT NULL,
    least INTEGER NOT NULL,
    most INTEGER NOT NULL,
    value BLOB NOT NULL,
    checksum BLOB NOT NULL,
    PRIMARY KEY (key, least, most)
) WITHOUT ROWID";

/// The day on which each key was last used. Only pruning reads it, and a missing row counts as old.
const USES: &str =
    "CREATE TABLE IF NOT EXISTS uses (key BLOB PRIMARY KEY, day INTEGER NOT NULL) WITHOUT ROWID";

pub const SECONDS_IN_DAY: u64 = 24 * 60 * 60;

pub fn today() -> i64 {
    (UNIX_EPOCH.elapsed().unwrap_or_default().as_secs() / SECONDS_IN_DAY) as i64
}

/// Why the file cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum Trouble {
    #[error("its format, {0}, is too new")]
    Newer(i64),
    #[error(transparent)]
    Sqlite(#[from] rusqlite::Error),
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

impl Trouble {
    fn code(&self) -> Option<ErrorCode> {
        match self {
            Trouble::Sqlite(error) => error.sqlite_error_code(),
            _ => None,
        }
    }

    pub fn is_damage(&self) -> bool {
        matches!(self.code(), Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase))
    }
}

pub struct Database(pub Connection);

impl Database {
    pub fn path_in(folder: &Path) -> PathBuf {
        folder.join("goals.sqlite")
    }

    pub fn open(path: &Path) -> Result<Self, Trouble> {
        crate::ownership::secure(path)?;
        // SQLite does not wait for a lock while two processes both switch a new file to WAL.
        for _ in 0..100 {
            match Self::open_now(path) {
                Err(trouble) if trouble.code() == Some(ErrorCode::DatabaseBusy) => {
                    std::thread::sleep(Duration::from_millis(10));
                }
                result => return result,
            }
        }
        Self::open_now(path)
    }

    fn open_now(path: &Path) -> Result<Self, Trouble> {
        let connection = Connection::open(path)?;
        connection.busy_timeout(Duration::from_millis(50))?;
        let format: i64 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
        if format > FORMAT {
            return Err(Trouble::Newer(format));
        }
        // Losing the last writes to a power cut costs only time.
        connection.pragma_update(None, "synchronous", "NORMAL")?;
        if format < FORMAT {
            connection.pragma_update(None, "journal_mode", "WAL")?;
            connection.execute_batch(SCHEMA)?;
            connection.pragma_update(None, "user_version", FORMAT)?;
        }
        connection.execute_batch(USES)?;
        connection.busy_timeout(Duration::from_secs(10))?;
        Ok(Self(connection))
    }

    /// The database at `path`, and the logs that SQLite reads with it.
    pub fn files(path: &Path) -> impl Iterator<Item = PathBuf> {
        ["", "-wal", "-shm", "-journal"].into_iter().map(|suffix| {
            let mut name = path.as_os_str().to_owned();
            name.push(suffix);
            name.into()
        })
    }

    pub fn delete(path: &Path) {
        Self::files(path).for_each(|file| drop(std::fs::remove_file(file)));
    }

    /// The value under `key` that holds for `budget`. A row that fails its checksum is a miss.
    pub fn get(&self, key: &Key, budget: u32) -> Result<Option<Vec<u8>>, Trouble> {
        let mut select = self.0.prepare_cached(
            "SELECT least, most, value, checksum FROM entries
             WHERE key = ?1 AND least <= ?2 AND ?2 <= most",
        )?;
        let mut rows = select.query(params![key, budget])?;
        while let Some(row) = rows.next()? {
            if let Ok((least, most, value, sum)) = <(u32, u32, Vec<u8>, [u8; 8])>::try_from(row) {
                let entry = Entry { budgets: least..=most, value };
                if checksum(key, &entry) == sum {
                    return Ok(Some(entry.value));
                }
            }
        }
        Ok(None)
    }

    /// Writes `entries`, and notes that they and the keys in `read` were used today.
    pub fn put_all(&mut self, entries: &[(Key, Entry)], read: &[Key]) -> Result<(), Trouble> {
        let transaction = self.0.transaction_with_behavior(TransactionBehavior::Immediate)?;
        for key in entries.iter().map(|(key, _)| key).chain(read) {
            transaction
                .prepare_cached(
                    "INSERT INTO uses VALUES (?1, ?2) ON CONFLICT DO UPDATE SET day = ?2 WHERE day < ?2",
                )?
                .execute(params![key, today()])?;
        }
        for (key, entry) in entries {
            let (least, most) = (entry.budgets.start(), entry.budgets.end());
            transaction
                .prepare_cached("INSERT OR REPLACE INTO entries VALUES (?1, ?2, ?3, ?4, ?5)")?
                .execute(params![key, least, most, entry.value, checksum(key, entry)])?;
        }
        Ok(transaction.commit()?)
    }
}

/// SQLite does not notice damage within a row, and one changed byte could make an `unsat`.
fn checksum(key: &Key, entry: &Entry) -> [u8; 8] {
    let (least, most) = (entry.budgets.start().to_le_bytes(), entry.budgets.end().to_le_bytes());
    let digest = digest(&[key, &least, &most, &entry.value]);
    std::array::from_fn(|index| digest[index])
}
