//! A project's files as they are at one moment, read and not yet understood.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use oath_syntax::{Form, Source};

use super::{Location, location::resolve};
use crate::{
    error::{Error, Result},
    sources,
    stamp::Stamp,
};

pub struct Inputs {
    pub location: Location,
    /// The files and folders in which sources are looked for, resolved.
    roots: Vec<PathBuf>,
    pub sources: Vec<Source>,
    lock: Stamp,
}

/// Sources are compared by their text, since two quick edits can leave one stamp.
impl PartialEq for Inputs {
    fn eq(&self, other: &Self) -> bool {
        fn contents(source: &Source) -> (&str, &str) {
            (source.name(), source.text())
        }
        (&self.roots, &self.lock) == (&other.roots, &other.lock)
            && self.sources.iter().map(contents).eq(other.sources.iter().map(contents))
    }
}

impl Inputs {
    pub fn read(location: &Location) -> Result<Self> {
        let roots = location.sources(&location.rules()?);
        let plain = |file: &PathBuf| sources::source(file.strip_prefix(".").unwrap_or(file));
        let sources = own_files(&roots)?.iter().map(plain).collect::<Result<_>>()?;
        Ok(Self::of(location.clone(), &roots, sources))
    }

    /// `sources` stand for all that is at `roots`.
    pub fn of(location: Location, roots: &[PathBuf], sources: Vec<Source>) -> Self {
        let (roots, lock) =
            (roots.iter().map(|root| resolve(root)).collect(), Stamp::of(&location.lock));
        Self { location, roots, sources, lock }
    }

    pub fn forms(&self) -> Vec<Form> {
        oath_syntax::forms_of(&self.sources)
    }

    /// Those of `files` that are sources of the project, or were until they were deleted.
    pub fn own<'a>(&self, files: impl Iterator<Item = &'a str>) -> BTreeSet<&'a str> {
        let present =
            BTreeSet::from_iter(self.sources.iter().map(|it| resolve(it.name().as_ref())));
        let is_own = |file: &&str| {
            let path = resolve(Path::new(file));
            let was_inside = self.location.within(&path).is_some()
                || self.roots.iter().any(|root| path.starts_with(root));
            present.contains(&path)
                || was_inside && sources::has_source_extension(&path) && !path.exists()
        };
        BTreeSet::from_iter(files).into_iter().filter(is_own).collect()
    }
}

/// The source files at `roots`. A new project has none yet.
pub fn own_files(roots: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let has_none =
        |root| matches!(sources::files(std::slice::from_ref(root)), Err(Error::NoSources(_)));
    match sources::files(roots) {
        Err(Error::NoSources(_)) => {
            sources::files(&Vec::from_iter(roots.iter().filter(|root| !has_none(root)).cloned()))
        }
        found => found,
    }
}
