//! Tells whether files have changed, without reading them.

use std::{fs::Metadata, os::unix::fs::MetadataExt, path::Path};

use walkdir::WalkDir;

/// Each file's inode, size and time of last change, which no program can set back.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stamp(Vec<Option<(u64, u64, i64, i64)>>);

impl Stamp {
    /// The stamp of a file, or of all the files under a folder.
    pub fn of(path: &Path) -> Self {
        let entries = WalkDir::new(path).follow_links(true).into_iter();
        let files = entries.filter(|entry| !entry.as_ref().is_ok_and(|it| it.file_type().is_dir()));
        let mark = |file: Metadata| (file.ino(), file.size(), file.ctime(), file.ctime_nsec());
        Self(files.map(|entry| entry.and_then(|it| it.metadata()).ok().map(mark)).collect())
    }
}
