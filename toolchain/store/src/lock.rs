//! Keeps a writer apart from readers and other writers. The system frees a dead process's lock.
//!
//! NFS shares between hosts only the locks of files, so a file is locked. The folder is locked too:
//! it is all that a reader has until a writer makes the file, and a backup can hold it with `flock`.

use std::fs::File;

use crate::{Result, Store, disk::optional, error::Doing};

/// It is never replaced or removed, since two processes could then each lock a file of this name.
const LOCK_FILE: &str = ".lock";

/// Held until it is dropped.
pub(crate) struct Lock {
    _files: Vec<File>,
}

impl Store {
    /// Keeps writers out. It needs no write permission, and makes nothing.
    pub(crate) fn lock_shared(&self) -> Result<Lock> {
        let mut files = Vec::new();
        for path in [&self.root, &self.root.join(LOCK_FILE)] {
            if let Some(file) = optional(File::open(path), path)? {
                file.lock_shared().doing("lock", path)?;
                files.push(file);
            }
        }
        Ok(Lock { _files: files })
    }

    /// Keeps everyone else out. The folder must exist.
    pub(crate) fn lock_exclusive(&self) -> Result<Lock> {
        let folder = File::open(&self.root).doing("open", &self.root)?;
        folder.lock().doing("lock", &self.root)?;
        // NFS grants an exclusive lock only on a file that is open for writing.
        let path = self.root.join(LOCK_FILE);
        let file = File::options().create(true).append(true).open(&path).doing("open", &path)?;
        file.lock().doing("lock", &path)?;
        Ok(Lock { _files: vec![file, folder] })
    }
}
