//! The one way in which an output file is written.

use std::{
    fs::{self, File, Metadata},
    io::{self, Write},
    os::{
        fd::AsFd,
        unix::fs::{FileTypeExt, MetadataExt, OpenOptionsExt},
    },
    path::{Path, PathBuf},
    sync::Once,
};

use super::{Kind, folder_of};
use crate::{
    error::{Error, Result},
    sources::has_source_extension,
};

/// As many links as Linux follows.
const MOST_LINKS: usize = 40;

enum Destination {
    /// This process's stdout or stderr, whatever it was redirected to.
    Standard(File),
    /// A pipe, a terminal or an inherited descriptor.
    Stream,
    /// A file, past any links, and what is there now.
    File(PathBuf, Option<Metadata>),
}

/// Writes `path` whole, or leaves it as it was. Only an empty file or an earlier output of `kind`
/// is replaced, and a stream is written through.
pub fn write(path: &Path, kind: Kind, contents: impl AsRef<[u8]>) -> Result<()> {
    let bytes = contents.as_ref();
    debug_assert!(kind.describes(bytes), "the next run would not know this {kind:?}");
    survive_size_limit();
    let written = destination(path, kind).and_then(|destination| match destination {
        Destination::Standard(mut stream) => stream.write_all(bytes),
        Destination::Stream => File::options().append(true).open(path)?.write_all(bytes),
        Destination::File(target, old) => replace(&target, kind, old, bytes),
    });
    written.map_err(|source| Error::Write { path: path.to_owned(), source })
}

/// Gives the source file at `path` new contents, whole or not at all. A link to it stays a link.
pub fn rewrite_source(path: &Path, bytes: &[u8]) -> Result<()> {
    survive_size_limit();
    let written = path.canonicalize().and_then(|target| match fs::metadata(&target)? {
        old if old.permissions().readonly() => Err(io::Error::other("it is read-only")),
        old => replace(&target, Kind::Rules, Some(old), bytes),
    });
    written.map_err(|source| Error::Write { path: path.to_owned(), source })
}

/// Refuses what [`write`] would refuse. Call it before long work, or the first of several writes.
pub fn require_writable(path: &Path, kind: Kind) -> Result<()> {
    destination(path, kind)
        .map(drop)
        .map_err(|source| Error::Write { path: path.to_owned(), source })
}

fn destination(path: &Path, kind: Kind) -> io::Result<Destination> {
    let refuse = |why: &str| Err(io::Error::other(why));
    let old = match fs::metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        found => Some(found?),
    };
    if let Some(old) = &old {
        if let Some(stream) = standard_stream(old) {
            return Ok(Destination::Standard(stream));
        }
        if old.file_type().is_fifo() || old.file_type().is_char_device() {
            return Ok(Destination::Stream);
        }
        if !old.is_file() {
            return refuse("it is in the way, and is no file");
        }
    }
    let mut target = path.to_owned();
    for _ in 0..MOST_LINKS {
        if is_descriptor_for_writing(&target) {
            return Ok(Destination::Stream);
        }
        let Ok(next) = fs::read_link(&target) else { break };
        target = folder_of(&target).join(next);
    }
    if has_source_extension(path) || has_source_extension(&target) {
        return refuse("that is the name of a source file; name another");
    }
    if old.is_some() && !kind.may_replace(&target)? {
        return refuse(&kind.objection());
    }
    Ok(Destination::File(target, old))
}

fn standard_stream(file: &Metadata) -> Option<File> {
    let (stdout, stderr) = (io::stdout(), io::stderr());
    let streams = [stdout.as_fd(), stderr.as_fd()].map(|fd| fd.try_clone_to_owned());
    streams.into_iter().flatten().map(File::from).find(|stream| {
        stream.metadata().is_ok_and(|open| (open.dev(), open.ino()) == (file.dev(), file.ino()))
    })
}

/// Whether `path` is such as `/dev/fd/3`. Its mode says how the shell opened it.
fn is_descriptor_for_writing(path: &Path) -> bool {
    let descriptors = Path::new("/dev/fd").canonicalize().ok();
    folder_of(path).canonicalize().is_ok_and(|folder| Some(folder) == descriptors)
        && path.symlink_metadata().is_ok_and(|link| link.mode() & 0o200 != 0)
}

fn replace(target: &Path, kind: Kind, old: Option<Metadata>, bytes: &[u8]) -> io::Result<()> {
    // An unchanged file keeps its date, so that nothing is rebuilt because of it.
    if old.as_ref().is_some_and(|old| old.len() == bytes.len() as u64) && fs::read(target)? == bytes
    {
        return Ok(());
    }
    fs::create_dir_all(folder_of(target))?;
    let create =
        |path: &Path| File::options().write(true).create_new(true).mode(kind.mode()).open(path);
    let mut staged = tempfile::Builder::new().make_in(folder_of(target), create)?;
    let file = staged.as_file_mut();
    if let Some(old) = old.as_ref().filter(|_| kind != Kind::Executable) {
        file.set_permissions(old.permissions())?;
    }
    file.write_all(bytes)?;
    file.sync_all()?;
    let placed = match old {
        Some(_) => staged.persist(target),
        None => staged.persist_noclobber(target),
    };
    placed.map(drop).map_err(|error| error.error)
}

/// Past `ulimit -f` the system kills a writer, which would leave its temporary file. With the
/// signal handled, the write fails instead.
fn survive_size_limit() {
    static HANDLED: Once = Once::new();
    HANDLED.call_once(|| {
        drop(signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Default::default()));
    });
}
