//! Starts the solver farm from the command line's flags, and stops it on a signal.

use std::{num::NonZero, path::PathBuf, sync::Arc, thread};

use oath_scheduler::{Config, Farm, default_cache_dir, find_solver};
use signal_hook::{
    consts::{SIGINT, SIGTERM},
    iterator::{Handle, Signals},
};

use crate::error::{Error, Result};

/// The flags of every command that may need Z3.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Solver")]
pub struct SolverArgs {
    /// How many solvers run at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZero<usize>>,
    /// The Z3 executable [default: OATH_Z3, else the one beside oath, else the one on PATH]
    #[arg(long, value_name = "FILE")]
    pub solver: Option<PathBuf>,
    /// The goal cache's folder [default: OATH_CACHE, else the platform's]
    #[arg(long, value_name = "DIR")]
    pub cache: Option<PathBuf>,
    /// Neither read nor write the goal cache
    #[arg(long)]
    pub no_cache: bool,
}

impl SolverArgs {
    pub fn config(&self) -> Result<Config> {
        let mut config = Config::new(find_solver(self.solver.as_deref())?);
        config.jobs = self.jobs.map_or(config.jobs, NonZero::get);
        config.cache = self.cache.clone().or_else(default_cache_dir).filter(|_| !self.no_cache);
        Ok(config)
    }

    pub fn start(&self) -> Result<Farm> {
        Ok(Farm::start(self.config()?)?)
    }
}

/// While this lives, SIGINT or SIGTERM cancels the farm, and a second one ends the process.
pub struct CancelOnSignal(Handle);

impl CancelOnSignal {
    pub fn new(farm: &Arc<Farm>) -> Result<Self> {
        let mut signals = Signals::new([SIGINT, SIGTERM]).map_err(Error::System)?;
        let handle = signals.handle();
        // A weak reference, so that the farm is still dropped, and its cache written, by its owner.
        let farm = Arc::downgrade(farm);
        let listen = move || {
            for signal in signals.forever() {
                match farm.upgrade().filter(|farm| !farm.is_cancelled()) {
                    Some(farm) => farm.cancel(),
                    None => drop(signal_hook::low_level::emulate_default_handler(signal)),
                }
            }
        };
        thread::Builder::new().spawn(listen).map_err(Error::System)?;
        Ok(Self(handle))
    }
}

impl Drop for CancelOnSignal {
    fn drop(&mut self) {
        self.0.close();
    }
}
