//! Finds and reads source files.

use std::{
    collections::HashSet,
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use oath_syntax::{Form, MAX_SOURCE_BYTES, Source, forms_of};
use walkdir::{DirEntry, WalkDir};

use crate::{
    error::{Error, Result},
    project::resolve,
};

const STDIN: &str = "<stdin>";
/// The name of source that is in no file.
pub const TEXT: &str = "<source>";

/// Source that a request brings.
#[derive(Clone, Debug)]
pub enum Input {
    /// Files, and folders to search. The path `-` is standard input.
    Paths(Vec<PathBuf>),
    Text(String),
}

impl Input {
    pub(crate) fn forms(&self) -> Result<Vec<Form>> {
        match self {
            Self::Paths(paths) => read(paths),
            Self::Text(text) => Ok(forms_of(&[Source::new(TEXT, text)?])),
        }
    }
}

/// The forms of the files in `paths` and of the `.oath` files under its folders, ordered so that
/// each name is defined before it is used. The path `-` is standard input.
pub fn read(paths: &[PathBuf]) -> Result<Vec<Form>> {
    Ok(forms_of(&files(paths)?.iter().map(|file| source(file)).collect::<Result<Vec<_>>>()?))
}

/// The files in `paths`, and the `.oath` files under its folders. Links repeat none of them.
pub fn files(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths {
        let found = if path.is_dir() { search(path)? } else { vec![path.clone()] };
        if found.is_empty() {
            return Err(Error::NoSources(path.clone()));
        }
        files.extend(found);
    }
    let mut seen = HashSet::new();
    files.retain(|file| seen.insert(resolve(file)));
    Ok(files)
}

fn search(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut visited = HashSet::new();
    let is_wanted = |entry: &DirEntry| {
        // Hidden entries are editors' locks, version control, and the `._` twins that macOS leaves.
        (entry.depth() == 0 || !is_hidden(entry.path()))
            && (!entry.file_type().is_dir() || visited.insert(resolve(entry.path())))
    };
    let mut files = Vec::new();
    // Whole paths order siblings as their names do, and compare far faster.
    let walk = WalkDir::new(folder).sort_by(|a, b| a.path().as_os_str().cmp(b.path().as_os_str()));
    for entry in walk.follow_links(true).into_iter().filter_entry(is_wanted) {
        match entry {
            Ok(entry) if !entry.file_type().is_dir() && has_source_extension(entry.path()) => {
                files.push(entry.into_path())
            }
            Ok(_) => {}
            Err(error) => {
                let path = error.path().unwrap_or(folder).to_owned();
                // A link that leads nowhere, or in a circle, matters only if it stands for a source.
                let is_idle_link = error.loop_ancestor().is_some()
                    || !path.exists() && (is_hidden(&path) || !has_source_extension(&path));
                if let Some(source) = error.into_io_error().filter(|_| !is_idle_link) {
                    return Err(Error::Read { path, source });
                }
            }
        }
    }

    Ok(files)
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// Whether the name of a source is a path, unlike `<stdin>`.
pub fn is_file(name: &str) -> bool {
    !matches!(name, "" | STDIN | TEXT)
}

/// Whether `path` is a source file, or a folder with one in it.
pub fn are_at(path: &Path) -> bool {
    path.is_file() && has_source_extension(path)
        || path.is_dir() && search(path).is_ok_and(|files| !files.is_empty())
}

pub fn has_source_extension(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("oath"))
}

pub fn source(path: &Path) -> Result<Source> {
    let (name, bytes) = bytes(path)?;
    Ok(Source::new(name, bytes)?)
}

/// What messages call the source at `path`, and what it holds.
pub fn bytes(path: &Path) -> Result<(String, Vec<u8>)> {
    // One byte over the limit is enough for the reader to refuse it.
    let limit = MAX_SOURCE_BYTES as u64 + 1;
    let mut bytes = Vec::new();
    let (name, read) = match path.to_str() {
        Some("-") => (STDIN.into(), io::stdin().take(limit).read_to_end(&mut bytes)),
        _ => (
            crate::words::visible(&path.to_string_lossy()),
            File::open(path).and_then(|file| file.take(limit).read_to_end(&mut bytes)),
        ),
    };
    read.map_err(|source| Error::Read { path: path.to_owned(), source })?;
    Ok((name, bytes))
}
