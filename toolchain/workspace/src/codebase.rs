//! The definitions as one job sees them: a [`Snapshot`], and the guarantees derived from it so far.

use std::{collections::BTreeSet, ops::Deref, path::Path, sync::Arc};

use oath_store::Store;

use crate::{
    error::{Error, Result},
    guarantees::Analyser,
    job::Job,
    program::Place,
    project::{Location, resolve, store_definitions},
    snapshot::Snapshot,
    sources,
};

pub struct Codebase {
    snapshot: Arc<Snapshot>,
    pub analyser: Analyser,
    project: Option<Location>,
}

impl Codebase {
    pub fn new(job: &Job, snapshot: impl Into<Arc<Snapshot>>) -> Self {
        let project = job.workspace.project().cloned();
        Self { snapshot: snapshot.into(), analyser: Analyser::new(job), project }
    }

    /// The workspace's definitions as they are now.
    pub fn current(job: &Job) -> Result<Self> {
        Ok(Self::new(job, job.workspace.snapshot()?))
    }

    /// As [`Self::current`], for an operation that records something about them.
    pub fn to_update(job: &Job) -> Result<Self> {
        let codebase = Self::current(job)?;
        if !store_definitions(&codebase, &BTreeSet::new())? {
            return Ok(codebase);
        }
        let stored = Self::current(job)?;
        match stored.is_stored() {
            true => Ok(stored),
            false => Err(Error::Refused(
                "the sources changed while they were read; try again".to_owned(),
            )),
        }
    }

    /// What `store` holds, whatever any sources say.
    pub fn stored(job: &Job, store: &Store) -> Result<Self> {
        Ok(Self::new(job, Snapshot::read(store)?))
    }

    /// `place` as the store keeps it. In a project, a path starts at the project's folder.
    pub fn stored_place(&self, place: &Place) -> Place {
        Place { file: self.stored_file(&place.file), ..place.clone() }
    }

    pub fn stored_file(&self, file: &str) -> String {
        let Some(at) = self.project.as_ref().filter(|_| sources::is_file(file)) else {
            return file.to_owned();
        };
        let path = Path::new(file);
        at.within(path).unwrap_or_else(|| resolve(path)).to_string_lossy().into_owned()
    }
}

impl Deref for Codebase {
    type Target = Snapshot;

    fn deref(&self) -> &Snapshot {
        &self.snapshot
    }
}
