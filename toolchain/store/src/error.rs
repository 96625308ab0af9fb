//! Why the store could not be read or written.

use std::{
    io,
    path::{Path, PathBuf},
};

/// The result of a store operation.
pub type Result<T> = std::result::Result<T, Error>;

/// A failure, with the file that it concerns.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum Error {
    /// The operating system refused.
    #[error("cannot {action} {}: {source}", path.display())]
    Io { action: &'static str, path: PathBuf, source: io::Error },
    /// A file is missing, or does not hold what it should.
    #[error("{} {fault}", path.display())]
    Damaged { path: PathBuf, fault: String },
    /// A later release wrote the file.
    #[error("{} has format {found}, and this oath reads only {known}; upgrade oath", path.display())]
    Newer { path: PathBuf, found: String, known: &'static str },
}

impl Error {
    pub(crate) fn damaged(path: &Path, fault: impl Into<String>) -> Self {
        Self::Damaged { path: path.to_owned(), fault: fault.into() }
    }
}

/// Adds what was being done, and to which file, to an I/O error.
pub(crate) trait Doing<T> {
    fn doing(self, action: &'static str, path: &Path) -> Result<T>;
}

impl<T> Doing<T> for io::Result<T> {
    fn doing(self, action: &'static str, path: &Path) -> Result<T> {
        self.map_err(|source| Error::Io { action, path: path.to_owned(), source })
    }
}
