//! Finds and reads source files.

use std::{
    collections::HashSet,
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
};

use oath_syntax::{Form, MAX_SOURCE_BYTES, Source};

use crate::error::{Error, Result};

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
            Self::Text(text) => Ok(Source::new("<source>", text)?.forms()?),
        }
    }
}

/// The forms of the files in `paths` and of the `.oath` files under its folders, ordered so that
/// each name is defined before it is used. The path `-` is standard input.
pub fn read(paths: &[PathBuf]) -> Result<Vec<Form>> {
    let mut files = Vec::new();
    for path in paths {
        if !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        let before = files.len();
        search(path, &mut HashSet::new(), &mut files)?;
        if files.len() == before {
            return Err(Error::NoSources(path.clone()));
        }
    }
    let mut seen = HashSet::new();
    files.retain(|file| seen.insert(identity(file)));
    let forms = files.iter().map(|file| Ok(source(file)?.forms()?));
    Ok(oath_syntax::order(forms.collect::<Result<_>>()?))
}

/// One path for a file however it is reached, so that links neither repeat it nor form a loop.
fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

fn search(folder: &Path, visited: &mut HashSet<PathBuf>, files: &mut Vec<PathBuf>) -> Result<()> {
    if !visited.insert(identity(folder)) {
        return Ok(());
    }
    let entries = fs::read_dir(folder).and_then(|entries| entries.collect::<io::Result<Vec<_>>>());
    let mut entries = entries.map_err(|source| Error::Read { path: folder.to_owned(), source })?;
    // Hidden entries are editors' locks, version control, and the `._` twins that macOS leaves.
    entries.retain(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    entries.sort_by_key(fs::DirEntry::file_name);
    for path in entries.iter().map(fs::DirEntry::path) {
        if path.is_dir() {
            search(&path, visited, files)?;
        } else if has_source_extension(&path) {
            files.push(path);
        }
    }
    Ok(())
}

/// Whether `path` is a source file, or a folder with one in it.
pub fn are_at(path: &Path) -> bool {
    let mut files = Vec::new();
    path.is_file() && has_source_extension(path)
        || search(path, &mut HashSet::new(), &mut files).is_ok() && !files.is_empty()
}

pub fn has_source_extension(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("oath"))
}

fn source(path: &Path) -> Result<Source> {
    // One byte over the limit is enough for the reader to refuse it.
    let limit = MAX_SOURCE_BYTES as u64 + 1;
    let mut bytes = Vec::new();
    let (name, read) = match path.to_str() {
        Some("-") => ("<stdin>".into(), io::stdin().take(limit).read_to_end(&mut bytes)),
        _ => (
            crate::words::visible(&path.to_string_lossy()),
            File::open(path).and_then(|file| file.take(limit).read_to_end(&mut bytes)),
        ),
    };
    read.map_err(|source| Error::Read { path: path.to_owned(), source })?;
    Ok(Source::new(name, bytes)?)
}
