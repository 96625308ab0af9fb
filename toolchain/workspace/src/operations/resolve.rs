//! Pins the names that a source file uses, and checks a store against such a lock.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use oath_bundle::{Lock, MAX_BUNDLE_BYTES};
use oath_store::Bindings;
use oath_syntax::Form;
use serde::Serialize;

use crate::{
    error::{Error, Result},
    files,
    job::Job,
    origin::{Extent, OriginChoice, fetch},
    program::Program,
    sources,
};

/// As JSON, this is the lock.
#[derive(Debug, Serialize)]
#[serde(transparent)]
pub struct Resolved {
    pub lock: Lock,
    #[serde(skip)]
    pub path: PathBuf,
}

/// Writes the lock of `file` to `output`, or else beside it.
pub fn resolve(
    job: &Job,
    file: &Path,
    output: Option<&Path>,
    origin: &OriginChoice,
) -> Result<Resolved> {
    let path = lock_path(file, output)?;
    files::require_writable(&path, files::Kind::DependencyLock)?;
    let forms = sources::read(&[file.to_owned()])?;
    let origin = origin.open(Some(job.store().root()))?;
    let (datatypes, mut bindings) = (origin.datatypes()?, origin.bindings()?);
    let wanted: BTreeSet<_> = forms.iter().flat_map(Form::might_use).chain(datatypes).collect();
    bindings.retain(|name, _| wanted.contains(name));
    let fetched = fetch(&*origin, bindings.values().copied().collect(), Extent::Closure)?;
    let program = fetched.bound(&bindings)?;
    if let (_, Some(rejected)) = program.clone().admit(&forms) {
        return Err(rejected.errors.into());
    }
    let dependencies = oath_bundle::dependencies(&forms, &program.env, &program.names)?;

    // The promise of a lock is that these names alone give the same definitions.
    let hashes = |mut program: Program| -> Vec<_> {
        program.admit(&forms).0.iter().map(|form| form.hash).collect()
    };
    let closure = program.closure(dependencies.values().copied());
    if hashes(fetched.bound(&dependencies)?) != hashes(program) {
        let why = "the source means something else with only the names that it uses; \
                   do two datatypes share a constructor's name?";
        return Err(Error::Refused(why.to_owned()));
    }
    let lock =
        Lock { file: crate::paths::portable(&file.to_string_lossy()), dependencies, closure };
    files::write(&path, files::Kind::DependencyLock, lock.write())?;
    Ok(Resolved { lock, path })
}

/// `given`, or else the lock beside `file`.
pub(super) fn lock_path(file: &Path, given: Option<&Path>) -> Result<PathBuf> {
    let beside = || {
        let mut name = file.file_name().filter(|name| *name != "-")?.to_owned();
        name.push(".lock");
        Some(file.with_file_name(name))
    };
    let nameless =
        || Error::Refused(format!("`{}` gives the lock no name, so name one", file.display()));
    given.map(Path::to_owned).or_else(beside).ok_or_else(nameless)
}

pub(super) fn read_lock(path: &Path) -> Result<Lock> {
    Lock::read(&files::read(path, MAX_BUNDLE_BYTES)?)
        .map_err(|why| Error::Refused(format!("the lock {} is refused: {why}", path.display())))
}

/// Fails unless `forms` would take from `program` exactly what `lock` pins.
pub(super) fn require_locked(program: &Program, forms: &[Form], lock: &Lock) -> Result<()> {
    let compare = |found: &Bindings| -> Vec<String> {
        let names: BTreeSet<_> = found.keys().chain(lock.dependencies.keys()).collect();
        let difference = |name: &String| match (lock.dependencies.get(name), found.get(name)) {
            (Some(pinned), Some(hash)) if pinned != hash => {
                Some(format!("{name} is {} here, and {} in the lock", hash.short(), pinned.short()))
            }
            (Some(_), None) if program.names.hash(name).is_none() => {
                Some(format!("{name} is not in the store"))
            }
            (Some(_), None) => Some(format!("{name} is in the lock, but not used")),
            (None, Some(_)) => Some(format!("{name} is used, but not in the lock")),
            _ => None,
        };
        names.into_iter().filter_map(difference).collect()
    };
    let pinned_here = || {
        lock.dependencies.keys().filter_map(|name| Some((name.clone(), program.names.hash(name)?)))
    };
    // A name that is missing or has moved is the likelier cause of a type error, so it comes first.
    let mut differences = compare(&pinned_here().collect());
    if differences.is_empty() {
        let mut found = oath_bundle::dependencies(forms, &program.env, &program.names)?;
        // A datatype with several names may have been pinned under another of them.
        if found.values().collect::<BTreeSet<_>>() == lock.dependencies.values().collect() {
            let is_written =
                |name: &&String| forms.iter().any(|form| form.might_use().contains(*name));
            if found.keys().filter(is_written).all(|name| lock.dependencies.contains_key(name)) {
                found = lock.dependencies.clone();
            }
        }
        differences = compare(&found);
    }
    if differences.is_empty() {
        return Ok(());
    }
    Err(Error::Refused(format!(
        "the lock does not match:\n  {}\n  next: `oath hydrate` fetches what a lock pins, and `oath resolve` writes a new one",
        differences.join("\n  ")
    )))
}
