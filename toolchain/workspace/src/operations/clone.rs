//! Builds a new store from a program and its lock, all of it or none.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use oath_store::Store;
use oath_syntax::Form;
use serde::Serialize;

use super::{
    hydrate::{Hydrated, fetch_into},
    put::{self, Put},
    resolve::{lock_path, read_lock, require_locked},
};
use crate::{
    codebase::Codebase,
    counterexamples,
    error::{Error, Result},
    files,
    job::Job,
    origin::{Origin, OriginChoice},
    sources,
};

#[derive(Clone, Debug)]
pub struct Request {
    /// A source file, or a folder of them.
    pub file: PathBuf,
    /// The lock of its dependencies, if not the one beside it.
    pub lock: Option<PathBuf>,
    pub origin: OriginChoice,
}

#[derive(Debug, Serialize)]
pub struct Cloned {
    format: &'static str,
    pub store: String,
    /// Whether every form was accepted, so that the store now exists.
    pub kept: bool,
    pub hydrated: Hydrated,
    pub definitions: Put,
}

pub fn clone(job: &Job, request: &Request) -> Result<Cloned> {
    let target = job.store();
    let shown = target.root().display().to_string();
    let root = target.root().canonicalize().unwrap_or_else(|_| target.root().to_owned());
    if fs::read_dir(&root).is_ok_and(|mut entries| entries.next().is_some()) {
        return Err(Error::Refused(format!(
            "{shown} is not empty; give --store a new or empty folder"
        )));
    }
    let forms = sources::read(std::slice::from_ref(&request.file))?;
    let lock = read_lock(&lock_path(&request.file, request.lock.as_deref())?)?;
    let origin = request.origin.open(None)?;

    // Beside the target, so that one rename makes the whole store appear.
    let unwritable = |source| Error::Write { path: root.clone(), source };
    let folder = files::folder_of(&root);
    fs::create_dir_all(folder).map_err(unwritable)?;
    let scratch =
        tempfile::Builder::new().prefix(".oath-clone-").tempdir_in(folder).map_err(unwritable)?;
    let store = Store::open(scratch.path().join("store"))?;
    let hydrated = fetch_into(job, &store, &lock, &*origin)?;
    let codebase = Codebase::stored(job, &store)?;
    require_locked(&codebase.program, &forms, &lock)?;
    fetch_counterexamples(&codebase, &forms, &*origin)?;
    let definitions = put::put_forms(&codebase, &forms, &put::Options::new(&job.author))?;
    let kept = definitions.rows.iter().all(|row| row.status == "accepted");
    if kept {
        publish(store.root(), &root).map_err(unwritable)?;
    }
    Ok(Cloned { format: "oath-clone/1", store: shown, kept, hydrated, definitions })
}

/// The origin may have the source's own definitions too, and know them to be false.
fn fetch_counterexamples(codebase: &Codebase, forms: &[Form], origin: &dyn Origin) -> Result<()> {
    let mut program = codebase.program.clone();
    let (admitted, _) = program.admit(forms);
    let theirs = BTreeSet::from_iter(origin.bindings()?.into_values());
    let shared = admitted.iter().map(|form| form.hash).filter(|hash| theirs.contains(hash));
    let offered = origin.counterexamples(&program, &Vec::from_iter(shared))?;
    counterexamples::adopt(&codebase.store, &program.env, &offered)
}

/// A rename replaces only an empty folder, so what another process has put there is safe.
fn publish(scratch: &Path, root: &Path) -> std::io::Result<()> {
    fs::rename(scratch, root)?;
    fs::File::open(files::folder_of(root))?.sync_all()
}
