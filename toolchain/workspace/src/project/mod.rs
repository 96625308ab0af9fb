//! A project: source files, a lock and perhaps rules.
//!
//! [`Project`] is the project as `check` sees it, with no store. Other operations see it through
//! an [`overlay`] on its store.

mod inputs;
mod location;
pub mod overlay;
mod storing;

use std::{
    collections::BTreeSet,
    fs, io,
    path::{Path, PathBuf},
};

use oath_check::{Lock, Origin, Property, Survey, lock};
use oath_kernel::lang::Prop;
use oath_syntax::{Elaborator, Form, Naming, Source};

use crate::{
    error::{Error, Result},
    files::folder_of,
    library, paths,
    program::{Admitted, Program},
    rules::Rules,
    sources,
};

pub use inputs::{Inputs, own_files};
pub use location::{LOCK, Location, resolve};
pub use storing::{NO_AUTHOR, store_definitions};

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
        let rules = at.rules()?;
        let forms =
            sources::read(&if paths.is_empty() { at.sources(&rules) } else { paths.to_vec() })?;
        let mut program = Program::default();
        let (admitted, rejected) = program.admit_with(&mut Elaborator::defining_once(), &forms);
        if let Some(rejected) = rejected {
            return Err(rejected.errors.into());
        }
        let survey = survey(&program, &forms, &admitted, at);
        Ok(Self { program, survey, rules, hints: Default::default() })
    }

    /// What a property of the survey says.
    pub fn prop(&self, property: &Property) -> &Prop {
        &self.program.props(property.target.definition)[property.target.index]
    }
}

/// `admitted` is what `program` made of `forms`.
pub fn survey(program: &Program, forms: &[Form], admitted: &[Admitted], at: &Location) -> Survey {
    let definitions = forms.iter().filter(|form| form.is_definition());
    let origins = definitions.zip(admitted).map(|(form, Admitted { naming, place, .. })| {
        let file = paths::portable_in(folder_of(&at.lock), &place.file);
        let origin = Origin {
            file: file.trim_start_matches("./").to_owned(),
            line: place.line,
            prop_lines: place.prop_lines.clone(),
            spells: spells(form, naming),
        };
        (naming.name.clone(), origin)
    });
    let needed = library::needed(program, admitted.iter().map(|it| (it.hash, &it.naming)));
    let built_in = needed.into_iter().filter_map(|(_, naming)| {
        let form = oath_syntax::library::form(&naming.name)?;
        let (file, line) = (form.source().name().to_owned(), form.line());
        Some((
            naming.name.clone(),
            Origin { file, line, spells: spells(form, naming), ..Origin::default() },
        ))
    });
    Survey::new(&program.env, &program.names, built_in.chain(origins).collect())
}

/// The words that `form` uses, with the full name of each one that a module gives it.
fn spells(form: &Form, naming: &Naming) -> BTreeSet<String> {
    let (words, mut spells) = (form.uses(), form.might_use());
    let is_meant = |name: &str| naming.references.iter().any(|reference| reference.name == name);
    spells.retain(|name| words.contains(&**name) || is_meant(name));
    spells
}

/// A file's text with LF line ends, however an editor or git saved it. `None` if it is not there.
pub fn read_if_there(path: &Path) -> Result<Option<String>> {
    let bytes = match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        read => read.map_err(|source| Error::Read { path: path.to_owned(), source })?,
    };
    // The reader of sources also knows UTF-16, but has a limit on size.
    Ok(Some(match String::from_utf8(bytes) {
        Ok(text) if !text.contains('\r') && !text.starts_with('\u{feff}') => text,
        Ok(text) => text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"),
        Err(other) => Source::new(path.to_string_lossy(), other.into_bytes())?.text().to_owned(),
    }))
}

pub fn read_text(path: &Path) -> Result<String> {
    let missing = || Error::Read { path: path.to_owned(), source: io::ErrorKind::NotFound.into() };
    read_if_there(path)?.ok_or_else(missing)
}

pub fn read_lock(path: &Path) -> Result<Lock> {
    read_lock_beside(path, &Survey::default())
}

/// The lock, which shares with `survey` what they have in common.
pub fn read_lock_beside(path: &Path, survey: &Survey) -> Result<Lock> {
    let text = read_if_there(path)?.ok_or_else(|| Error::NoLock(path.to_owned()))?;
    Lock::parse_beside(&text, survey).map_err(|problem| bad_lock(path, problem))
}

/// Reads whatever git made of a lock. One that is not there is empty.
pub fn read_merged_lock(path: &Path) -> Result<Lock> {
    let read = |text: String| Lock::parse_merging(&text).map_err(|problem| bad_lock(path, problem));
    read_if_there(path)?.map_or(Ok(Lock::default()), read)
}

pub fn bad_lock(path: &Path, problem: lock::Error) -> Error {
    Error::Lock { path: path.to_owned(), problem }
}
