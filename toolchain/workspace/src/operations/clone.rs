//! `oath clone`: builds a new store from a program and its lock, all of it or none.

use std::{
    collections::BTreeSet,
    fmt, fs,
    path::{Path, PathBuf},
};

use oath_store::Store;
use oath_syntax::Form;
use serde::Serialize;

use super::{
    Author,
    hydrate::{Hydrated, hydrate},
    put::{self, Put},
    resolve::{lock_path, read_lock, require_locked},
};
use crate::{
    codebase::Codebase,
    counterexamples,
    error::{Error, Result},
    files,
    origin::{Origin, OriginArgs},
    output::{Report, Status},
    solver::SolverArgs,
    sources,
};

/// Build a new store from a source file and its lock
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  oath clone app.oath --from ../team/codebase --store fresh")]
pub struct Args {
    /// A source file, or a folder of them
    pub file: PathBuf,
    /// The lock that `resolve` wrote [default: FILE.lock]
    #[arg(long, value_name = "LOCK")]
    pub lock: Option<PathBuf>,
    #[command(flatten)]
    pub origin: OriginArgs,
    #[command(flatten)]
    pub author: Author,
    #[command(flatten)]
    pub solver: SolverArgs,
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

pub fn clone(target: &Store, args: &Args) -> Result<Cloned> {
    let shown = target.root().display().to_string();
    let root = target.root().canonicalize().unwrap_or_else(|_| target.root().to_owned());
    if fs::read_dir(&root).is_ok_and(|mut entries| entries.next().is_some()) {
        return Err(Error::Refused(format!(
            "{shown} is not empty; give --store a new or empty folder"
        )));
    }
    let forms = sources::read(std::slice::from_ref(&args.file))?;
    let lock = read_lock(&lock_path(&args.file, args.lock.as_deref())?)?;
    let origin = args.origin.open(None)?;

    // Beside the target, so that one rename makes the whole store appear.
    let unwritable = |source| Error::Write { path: root.clone(), source };
    let folder = files::folder_of(&root);
    fs::create_dir_all(folder).map_err(unwritable)?;
    let scratch =
        tempfile::Builder::new().prefix(".oath-clone-").tempdir_in(folder).map_err(unwritable)?;
    let store = Store::open(scratch.path().join("store"))?;
    let hydrated = hydrate(&store, &lock, &*origin, &args.solver)?;
    let codebase = Codebase::open(&store)?;
    require_locked(&codebase.program, &forms, &lock)?;
    fetch_counterexamples(&codebase, &forms, &*origin)?;
    let definitions =
        put::put(&codebase, &forms, &put::Options::new(args.author.name(), &args.solver))?;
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

impl Report for Cloned {
    fn status(&self) -> Status {
        self.hydrated.status().max(self.definitions.status())
    }

    fn complaints(&self) -> Vec<String> {
        [self.hydrated.complaints(), self.definitions.complaints()].concat()
    }
}

impl fmt::Display for Cloned {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.hydrated, self.definitions)?;
        match self.kept {
            true => writeln!(f, "created {}", self.store),
            false => {
                writeln!(f, "did not create {}, since not every form was accepted", self.store)
            }
        }
    }
}
