//! What stays open between jobs: the project, the definitions as last read, and the solvers.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
};

use oath_store::Store;

use crate::{
    error::Result,
    operations::prove::recent::Recent,
    project::{Inputs, Location, overlay},
    snapshot::Snapshot,
    solver::{IdleFarm, SolverSettings},
    stamp::Stamp,
};

pub const STORE: &str = "codebase";

/// What to open.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// The store's folder, if not the usual one.
    pub store: Option<PathBuf>,
    /// The proof lock, if not that of the nearest project.
    pub lock: Option<PathBuf>,
    /// Whether to use the store as it is, even inside a project.
    pub store_only: bool,
    pub solver: SolverSettings,
}

/// An open project, or a store on its own. Jobs share it, and each sees the files as they are.
pub struct Workspace {
    store: Store,
    location: Location,
    store_only: bool,
    solver: SolverSettings,
    pub(crate) idle_farm: IdleFarm,
    pub(crate) recent: Recent,
    loaded: Mutex<Option<Loaded>>,
}

/// A snapshot, and what it was made from.
struct Loaded {
    from: (Stamp, Option<Inputs>),
    snapshot: Arc<Snapshot>,
}

impl Workspace {
    /// Nothing is loaded, and no solver started, until a job needs it.
    pub fn open(Settings { store, lock, store_only, solver }: Settings) -> Result<Arc<Self>> {
        let nearest = (!store_only).then(Location::nearest).flatten();
        let nearest = nearest.unwrap_or_else(Location::here);
        let (here, of_project) = (Path::new(".").join(STORE), nearest.folder().join(STORE));
        let is_here = here.exists() || of_project == Path::new(STORE);
        let store = Store::open(store.unwrap_or(if is_here { here } else { of_project }))?;
        let location = lock.map_or(nearest, |lock| Location { lock });
        let (idle_farm, recent, loaded) = Default::default();
        Ok(Arc::new(Self { store, location, store_only, solver, idle_farm, recent, loaded }))
    }

    /// The store as it is, whatever the sources say.
    pub fn store(&self) -> &Store {
        &self.store
    }

    /// The solver and the cache that jobs use.
    pub fn solver(&self) -> &SolverSettings {
        &self.solver
    }

    /// Reads now what has changed, so that the next job does not wait for it.
    pub fn preload(&self) -> Result<()> {
        self.snapshot()?.plans().map(drop)
    }

    /// Where the lock and the rules are, or would be.
    pub(crate) fn location(&self) -> &Location {
        &self.location
    }

    /// The project whose sources the store follows. A store outside a project follows none.
    pub(crate) fn project(&self) -> Option<&Location> {
        let holds_store = |at: &&Location| at.exists() && at.within(self.store.root()).is_some();
        Some(&self.location).filter(|_| !self.store_only).filter(holds_store)
    }

    /// The definitions as they are now. They are read again only if a file has changed.
    pub(crate) fn snapshot(&self) -> Result<Arc<Snapshot>> {
        let mut loaded = self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        // Taken first, so that a write during the reading shows the next time.
        let from = (Stamp::of(self.store.root()), self.inputs()?);
        if let Some(known) = loaded.as_ref().filter(|known| known.from == from) {
            return Ok(known.snapshot.clone());
        }
        let snapshot = Arc::new(with_sources(Snapshot::read(&self.store)?, &from.1)?);
        *loaded = Some(Loaded { from, snapshot: snapshot.clone() });
        Ok(snapshot)
    }

    /// As [`Self::snapshot`], with the whole store read afresh and checked for damage.
    pub(crate) fn checked_snapshot(&self) -> Result<Snapshot> {
        with_sources(Snapshot::new(&self.store, self.store.check()?), &self.inputs()?)
    }

    fn inputs(&self) -> Result<Option<Inputs>> {
        self.project().map(Inputs::read).transpose()
    }
}

fn with_sources(stored: Snapshot, inputs: &Option<Inputs>) -> Result<Snapshot> {
    match inputs {
        Some(inputs) => overlay::apply(stored, inputs),
        None => Ok(stored),
    }
}
