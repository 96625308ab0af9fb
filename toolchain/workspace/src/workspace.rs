//! What stays open between jobs: the store, the definitions as last read, and the solvers.

use std::{
    path::PathBuf,
    sync::{Arc, Mutex, PoisonError},
};

use oath_store::Store;

use crate::{
    error::Result,
    project::Location,
    snapshot::Snapshot,
    solver::{IdleFarm, SolverSettings},
    stamp::Stamp,
};

/// What to open.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// The store's folder, if not the usual one.
    pub store: Option<PathBuf>,
    /// The proof lock, if not that of the nearest project.
    pub lock: Option<PathBuf>,
    pub solver: SolverSettings,
}

/// An open project, or a store on its own. Jobs share it, and each sees the files as they are.
pub struct Workspace {
    store: Store,
    location: Location,
    solver: SolverSettings,
    pub(crate) idle_farm: IdleFarm,
    loaded: Mutex<Option<(Stamp, Arc<Snapshot>)>>,
}

impl Workspace {
    /// Nothing is loaded, and no solver started, until a job needs it.
    pub fn open(Settings { store, lock, solver }: Settings) -> Result<Arc<Self>> {
        let location = Location { lock: lock.unwrap_or_else(|| "oath-proofs.lock".into()) };
        let store = Store::open(store.unwrap_or_else(|| "./codebase".into()))?;
        let (idle_farm, loaded) = Default::default();
        Ok(Arc::new(Self { store, location, solver, idle_farm, loaded }))
    }

    /// The store as it is, whatever the sources say.
    pub fn store(&self) -> &Store {
        &self.store
    }

    /// The solver and the cache that jobs use.
    pub fn solver(&self) -> &SolverSettings {
        &self.solver
    }

    pub(crate) fn location(&self) -> &Location {
        &self.location
    }

    /// The definitions as they are now. They are read again only if a file has changed.
    pub(crate) fn snapshot(&self) -> Result<Arc<Snapshot>> {
        let mut loaded = self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        // Taken first, so that a write during the reading shows the next time.
        let stamp = Stamp::of(self.store.root());
        if let Some((_, snapshot)) = loaded.as_ref().filter(|(known, _)| *known == stamp) {
            return Ok(snapshot.clone());
        }
        let snapshot = Arc::new(Snapshot::read(&self.store)?);
        *loaded = Some((stamp, snapshot.clone()));
        Ok(snapshot)
    }
}
