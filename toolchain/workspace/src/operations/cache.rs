//! Looks after the goal cache, and moves plans between stores.

use std::{path::Path, time::Duration};

use oath_check::{Lock, lock::Plans};
use oath_scheduler::upkeep;
use oath_store::notes::Book;
use serde::Serialize;

use crate::{
    error::{Error, Result},
    files::{self, Kind},
    job::Job,
    project,
};

#[derive(Debug, Serialize)]
pub struct Done {
    format: &'static str,
    #[serde(flatten)]
    pub result: Figures,
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Figures {
    Stats { path: String, entries: usize, bytes: u64 },
    Pruned { removed: usize, entries: usize, bytes: u64 },
    Exported { exported: usize },
    Imported { imported: usize, already_present: usize },
}

impl From<Figures> for Done {
    fn from(result: Figures) -> Self {
        Self { format: "oath-cache/1", result }
    }
}

pub fn stats(job: &Job) -> Result<Done> {
    let upkeep::Usage { path, entries, bytes } =
        upkeep::usage(&job.workspace.solver().cache_folder()?)?;
    Ok(Figures::Stats { path: path.display().to_string(), entries, bytes }.into())
}

pub fn prune(job: &Job, older_than: Option<Duration>, max_size: Option<u64>) -> Result<Done> {
    let folder = job.workspace.solver().cache_folder()?;
    let removed = upkeep::prune(&folder, older_than, max_size)?;
    let upkeep::Usage { entries, bytes, .. } = upkeep::usage(&folder)?;
    Ok(Figures::Pruned { removed, entries, bytes }.into())
}

pub fn export(job: &Job, file: &Path) -> Result<Done> {
    let store = job.store();

    let plans = match job.workspace.project() {
        // A proof that replays from the lock is not copied to the store.
        Some(_) => job.workspace.snapshot()?.plans()?.clone(),
        None if store.root().exists() => Plans(store.notes(Book::Proofs)?.records),
        None => return Err(Error::NoStore(store.root().to_owned())),
    };
    let lock = Lock { plans, ..Lock::default() };
    files::write(file, Kind::Plans, lock.to_string())?;
    Ok(Figures::Exported { exported: lock.plans.0.len() }.into())
}

/// The store's own plans stay, since a foreign one may not replay.
pub fn import(job: &Job, file: &Path) -> Result<Done> {
    let store = job.store();

    let lock = Lock::parse(&project::read_text(file)?);
    let Plans(mut plans) = lock.map_err(|problem| project::bad_lock(file, problem))?.plans;
    let mut transaction = store.begin()?;
    let present = transaction.notes::<serde::de::IgnoredAny>(Book::Proofs)?.records;
    let offered = plans.len();
    plans.retain(|key, _| !present.contains_key(key));
    plans.iter().for_each(|(key, plan)| transaction.note(Book::Proofs, key, &plan.to_value()));
    transaction.commit()?;
    Ok(Figures::Imported { imported: plans.len(), already_present: offered - plans.len() }.into())
}
