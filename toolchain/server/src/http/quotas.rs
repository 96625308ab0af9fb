//! How large the store may grow.

use std::{io, os::unix::fs::MetadataExt, path::Path};

use indicatif::HumanBytes;
use oath_store::Store;
use oath_workspace::{Error, Result};
use walkdir::{DirEntry, WalkDir};

/// Refuses a call if `incoming` more bytes would take the store past `limit`.
pub fn require_room(store: &Store, incoming: usize, limit: u64) -> Result<()> {
    let path = store.root();
    let used = size(path).map_err(|source| Error::Read { path: path.to_owned(), source })?;
    match used + incoming as u64 > limit {
        true => Err(Error::Refused(format!(
            "this registry's store is full: its limit is {}, which its operator sets with --max-store",
            HumanBytes(limit)
        ))),
        false => Ok(()),
    }
}

/// The disk space of the files under `folder`. Another call may remove some meanwhile.
fn size(folder: &Path) -> io::Result<u64> {
    let of_entry = |entry: walkdir::Result<DirEntry>| {
        let found = entry?.metadata()?;
        Ok(if found.is_dir() { 0 } else { found.len().max(found.blocks() * 512) })
    };
    let is_gone = |size: &io::Result<u64>| {
        size.as_ref().is_err_and(|it| it.kind() == io::ErrorKind::NotFound)
    };
    WalkDir::new(folder).into_iter().map(of_entry).filter(|size| !is_gone(size)).sum()
}
