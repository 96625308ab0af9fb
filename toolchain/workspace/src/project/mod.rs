//! A project as `check` sees it: source files, a lock and perhaps rules, and no store.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use oath_check::{Lock, Origin, Survey, lock};
use oath_syntax::{Elaborator, Form, FormKind, Source};

use crate::{
    error::{Error, Result},
    files::folder_of,
    paths,
    program::Program,
    rules::Rules,
    sources,
};

/// Where a project is.
#[derive(Clone, Debug)]
pub struct Location {
    /// The proof lock. Its folder is the project's.
    pub lock: PathBuf,
}

impl Location {
    /// The project's folder, which is empty for the current one.
    pub fn folder(&self) -> &Path {
        self.lock.parent().unwrap_or(Path::new(""))
    }
}

pub struct Project {
    pub program: Program,
    pub survey: Survey,
    pub rules: Rules,
    /// What `oath hint` has kept, which is all that is ever taken from a store.
    pub hints: crate::hints::Kept,
}

impl Project {
    /// Reads `paths`, or with none the sources that `oath.toml` lists, or else the project's folder.
    pub fn load(at: &Location, paths: &[PathBuf]) -> Result<Self> {
        let (rules, folder) = (Rules::beside(at)?, Path::new(".").join(at.folder()));
        let paths = match (paths, &rules.config.sources[..]) {
            ([], []) => vec![folder],
            ([], listed) => listed.iter().map(|source| folder.join(source)).collect(),
            (given, _) => given.to_vec(),
        };
        Self::from_forms(&sources::read(&paths)?, rules)
    }

    fn from_forms(forms: &[Form], rules: Rules) -> Result<Self> {
        let mut program = Program::default();
        let (admitted, rejected) = program.admit_with(Elaborator::defining_once(), forms);
        if let Some(rejected) = rejected {
            return Err(rejected.diagnostic.into());
        }
        let mut origins = Vec::new();
        let definitions = forms.iter().filter(|form| form.kind() != FormKind::Alias);
        for (form, admitted) in definitions.zip(&admitted) {
            let (name, place) = (&admitted.naming.name, &admitted.place);
            let origin = Origin {
                file: paths::portable_in(folder_of(&rules.path), &place.file)
                    .trim_start_matches("./")
                    .to_owned(),
                line: place.line,
                prop_lines: place.prop_lines.clone(),
                spells: form.uses().into_iter().map(str::to_owned).collect(),
            };
            origins.push((name.clone(), origin));
        }
        Ok(Self {
            survey: Survey::new(&program.env, &program.names, origins),
            program,
            rules,
            hints: Default::default(),
        })
    }
}

/// A file's text with LF line ends, however an editor or git saved it. `None` if it is not there.
pub fn read_if_there(path: &Path) -> Result<Option<String>> {
    let bytes = match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        read => read.map_err(|source| Error::Read { path: path.to_owned(), source })?,
    };
    // The reader of sources also knows UTF-16, but has a limit on size.
    Ok(Some(match str::from_utf8(&bytes) {
        Ok(text) => text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"),
        Err(_) => Source::new(path.to_string_lossy(), bytes)?.text().to_owned(),
    }))
}

pub fn read_text(path: &Path) -> Result<String> {
    let missing = || Error::Read { path: path.to_owned(), source: io::ErrorKind::NotFound.into() };
    read_if_there(path)?.ok_or_else(missing)
}

pub fn read_lock(path: &Path) -> Result<Lock> {
    let text = read_if_there(path)?.ok_or_else(|| Error::NoLock(path.to_owned()))?;
    Lock::parse(&text).map_err(|problem| bad_lock(path, problem))
}

/// Reads whatever git made of a lock. One that is not there is empty.
pub fn read_merged_lock(path: &Path) -> Result<Lock> {
    let read = |text: String| Lock::parse_merging(&text).map_err(|problem| bad_lock(path, problem));
    read_if_there(path)?.map_or(Ok(Lock::default()), read)
}

pub fn bad_lock(path: &Path, problem: lock::Error) -> Error {
    Error::Lock { path: path.to_owned(), problem }
}
