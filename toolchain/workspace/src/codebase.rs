//! The definitions as one job sees them: a [`Snapshot`], and the guarantees derived from it so far.

use std::{ops::Deref, sync::Arc};

use oath_store::Store;

use crate::{error::Result, guarantees::Analyser, job::Job, snapshot::Snapshot};

pub struct Codebase {
    snapshot: Arc<Snapshot>,
    pub analyser: Analyser,
}

impl Codebase {
    pub fn new(job: &Job, snapshot: impl Into<Arc<Snapshot>>) -> Self {
        Self { snapshot: snapshot.into(), analyser: Analyser::new(job) }
    }

    /// The workspace's definitions as they are now.
    pub fn current(job: &Job) -> Result<Self> {
        Ok(Self::new(job, job.workspace.snapshot()?))
    }

    /// As [`Self::current`], for an operation that records something about them.
    pub fn to_update(job: &Job) -> Result<Self> {
        Self::current(job)
    }

    /// What `store` holds, whatever any sources say.
    pub fn stored(job: &Job, store: &Store) -> Result<Self> {
        Ok(Self::new(job, Snapshot::read(store)?))
    }
}

impl Deref for Codebase {
    type Target = Snapshot;

    fn deref(&self) -> &Snapshot {
        &self.snapshot
    }
}
