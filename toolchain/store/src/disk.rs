//! Every write to a store passes through [`Disk`], so that a test can fail each one in turn.

use std::{
    fs::{self, File, OpenOptions},
    io::{self, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use crate::error::{Doing, Result};

/// The operations that change files.
pub trait Disk: Send + Sync {
    /// Adds `bytes` to the end of a file, creating it if needed.
    fn append(&self, path: &Path, bytes: &[u8]) -> io::Result<()>;
    /// Cuts a file down to `length` bytes.
    fn truncate(&self, path: &Path, length: u64) -> io::Result<()>;
    /// Replaces `to` in one step.
    fn rename(&self, from: &Path, to: &Path) -> io::Result<()>;
    /// Deletes a file.
    fn remove(&self, path: &Path) -> io::Result<()>;
    /// Returns once these files or folders would survive a power cut.
    fn sync(&self, paths: &[PathBuf]) -> io::Result<()>;
}

/// The file system.
pub struct RealDisk;

impl Disk for RealDisk {
    fn append(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        OpenOptions::new().create(true).append(true).open(path)?.write_all(bytes)
    }

    fn truncate(&self, path: &Path, length: u64) -> io::Result<()> {
        OpenOptions::new().write(true).open(path)?.set_len(length)
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        fs::rename(from, to)
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        fs::remove_file(path)
    }

    fn sync(&self, paths: &[PathBuf]) -> io::Result<()> {
        // One flush of the file system beats thousands of single ones, but waits for other
        // programs' data too, so small batches avoid it.
        #[cfg(target_os = "linux")]
        if paths.len() > 256 {
            return Ok(rustix::fs::syncfs(File::open(&paths[0])?)?);
        }
        paths.iter().try_for_each(|path| File::open(path)?.sync_all())
    }
}

/// `None` where the failure is only that the file does not exist.
pub(crate) fn optional<T>(result: io::Result<T>, path: &Path) -> Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some).doing("read", path),
    }
}

pub(crate) fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    optional(fs::read(path), path)
}

/// The files in a folder, sorted; none if the folder is missing.
pub(crate) fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = optional(fs::read_dir(folder), folder)?.into_iter().flatten();
    let mut paths = entries
        .map(|entry| Ok(entry?.path()))
        .collect::<io::Result<Vec<_>>>()
        .doing("read", folder)?;
    paths.sort();
    Ok(paths)
}

/// The end of a file of lines.
#[derive(Default)]
pub(crate) struct Tail {
    /// The last complete line, without its LF.
    pub last_line: Vec<u8>,
    /// The length of the file up to and including its last LF.
    pub whole: u64,
    /// Whether bytes follow the last LF.
    pub torn: bool,
}

/// Reads backwards, so that appending costs the same however long the file is.
pub(crate) fn tail(path: &Path) -> Result<Tail> {
    let Some(mut file) = optional(File::open(path), path)? else { return Ok(Tail::default()) };
    let length = file.metadata().doing("read", path)?.len();
    let mut window = 4096;
    loop {
        let start = length.saturating_sub(window);
        let mut bytes = Vec::new();
        file.seek(SeekFrom::Start(start))
            .and_then(|_| file.read_to_end(&mut bytes))
            .doing("read", path)?;
        let mut pieces = bytes.rsplitn(3, |&byte| byte == b'\n');
        let (rest, last_line) =
            (pieces.next().unwrap_or_default(), pieces.next().unwrap_or_default());
        if start == 0 || pieces.next().is_some() {
            return Ok(Tail {
                last_line: last_line.to_vec(),
                whole: length - rest.len() as u64,
                torn: !rest.is_empty(),
            });
        }
        window *= 16;
    }
}

/// The lines that end in LF, without it.
pub(crate) fn whole_lines(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.split_inclusive(|&byte| byte == b'\n').filter_map(|line| line.strip_suffix(b"\n"))
}
