//! Starts the solver farm, and keeps it warm between jobs.

use std::{
    path::PathBuf,
    sync::{Arc, Mutex, PoisonError},
};

use oath_prover::SEARCH_VERSION;
use oath_remote::Server;
use oath_scheduler::{Config, Farm, default_cache_dir, find_solver};

use crate::{
    error::{Error, Result},
    stamp::Stamp,
};

/// A farm holds its answers in memory too, so one that has made this many calls is not kept.
const MOST_CALLS: u64 = 100_000;

/// Which solver runs, and where its answers are kept. Nothing given means the usual places.
#[derive(Clone, Debug, Default)]
pub struct SolverSettings {
    /// How many solvers run at once on this machine.
    pub jobs: Option<usize>,
    /// The Z3 executable.
    pub solver: Option<PathBuf>,
    /// The goal cache's folder.
    pub cache: Option<PathBuf>,
    /// Whether the goal cache is neither read nor written.
    pub no_cache: bool,
    /// A lower cap on each solver's memory, in mebibytes.
    pub memory_mb: Option<u64>,
    /// The most bytes that this process may hold before its job is stopped.
    pub memory_limit: Option<u64>,
    /// The NATS server whose workers make searches too.
    pub nats: Option<String>,
    /// Whether a second solver confirms proofs, even where no rule requires it.
    pub confirm: bool,
    /// The cvc5 executable.
    pub second_solver: Option<PathBuf>,
}

impl SolverSettings {
    /// The farm of this machine alone.
    pub fn local(&self) -> Result<Config> {
        let mut config = Config::new(find_solver(self.solver.as_deref())?);
        config.jobs = self.jobs.filter(|jobs| *jobs > 0).unwrap_or(config.jobs);
        config.memory_mb = config.memory_mb.min(self.memory_mb.unwrap_or(u64::MAX));
        config.cache = self.cache_folder().ok().filter(|_| !self.no_cache);
        Ok(config)
    }

    /// The farm with its workers, if it is to have any.
    pub fn config(&self) -> Result<Config> {
        let workers = self
            .nats
            .as_deref()
            .map(|urls| Server::from_environment(urls, SEARCH_VERSION))
            .transpose()?;
        let (workers, local) = (workers.map(|server| Arc::new(server) as _), self.local()?);
        Ok(Config { workers, jobs: self.jobs.unwrap_or(local.jobs), ..local })
    }

    /// The goal cache's folder, whether or not it is used.
    pub fn cache_folder(&self) -> Result<PathBuf> {
        self.cache.clone().or_else(default_cache_dir).ok_or(Error::NoCacheFolder)
    }
}

/// A farm with no workers. One job has it at a time, since cancelling a farm ends all of its work.
pub struct LocalFarm {
    pub farm: Arc<Farm>,
    /// The solver's file when the farm hashed it. Another's answers must not go under that hash.
    solver: Stamp,
    calls: u64,
}

/// Where a [`LocalFarm`] waits for the next job.
#[derive(Default)]
pub struct IdleFarm(Mutex<Option<LocalFarm>>);

impl IdleFarm {
    /// The waiting farm if it still fits, or else a new one.
    pub fn take(&self, settings: &SolverSettings) -> Result<LocalFarm> {
        let config = settings.local()?;
        let solver = Stamp::of(&config.solver);
        let idle = self.0.lock().unwrap_or_else(PoisonError::into_inner).take();
        let has_cache = config.cache.as_ref().is_none_or(|folder| folder.exists());
        match idle.filter(|idle| idle.solver == solver && has_cache) {
            Some(idle) => Ok(idle),
            None => Ok(LocalFarm { farm: Arc::new(Farm::start(config)?), solver, calls: 0 }),
        }
    }

    /// Keeps a farm with which nothing went wrong.
    pub fn put(&self, mut local: LocalFarm) {
        let (farm, stats) = (&local.farm, local.farm.settle());
        local.calls += stats.calls;
        let had_trouble = farm.warning().is_some() || stats.faults + stats.timeouts > 0;
        if !farm.has_stopped() && !had_trouble && local.calls < MOST_CALLS {
            self.0.lock().unwrap_or_else(PoisonError::into_inner).replace(local);
        }
    }
}
