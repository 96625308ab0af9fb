//! Starts the solver farm from the command line's flags, and stops it on a signal.

use std::{path::PathBuf, sync::Arc, thread};

use oath_remote::Server;
use oath_scheduler::{Config, Farm, default_cache_dir, find_solver};
use signal_hook::{
    consts::{SIGINT, SIGTERM},
    iterator::{Handle, Signals},
};

use crate::{
    error::{Error, Result},
    output::note,
};

/// The flags of every command that may need Z3.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Solver")]
pub struct SolverArgs {
    /// How many solvers run at once [default: one for each core]
    #[arg(short, long, value_name = "N", value_parser = at_least_one)]
    pub jobs: Option<usize>,
    /// The Z3 executable [default: OATH_Z3, else the one beside oath, else the one on PATH]
    #[arg(long, value_name = "FILE")]
    pub solver: Option<PathBuf>,
    /// The goal cache's folder [default: OATH_CACHE, else the platform's]
    #[arg(long, value_name = "DIR")]
    pub cache: Option<PathBuf>,
    /// Neither read nor write the goal cache
    #[arg(long)]
    pub no_cache: bool,
    /// A lower cap on each solver's memory, in mebibytes.
    #[arg(skip)]
    pub memory_mb: Option<u64>,
}

fn at_least_one(text: &str) -> std::result::Result<usize, &'static str> {
    text.parse().ok().filter(|jobs| *jobs > 0).ok_or("expected a number from 1 up")
}

/// The flags of a command that may also use workers.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(mut_arg("jobs", |jobs| jobs.value_parser(clap::value_parser!(usize))))]
pub struct FarmArgs {
    #[command(flatten)]
    pub local: SolverArgs,
    /// Also trust the workers at this NATS server with goals; with -j 0, only them
    #[arg(long, value_name = "URL", required_if_eq("jobs", "0"), help_heading = "Solver")]
    pub nats: Option<String>,
}

impl SolverArgs {
    pub fn config(&self) -> Result<Config> {
        let mut config = Config::new(find_solver(self.solver.as_deref())?);
        config.jobs = self.jobs.unwrap_or(config.jobs);
        config.memory_mb = config.memory_mb.min(self.memory_mb.unwrap_or(u64::MAX));
        config.cache = self.cache.clone().or_else(default_cache_dir).filter(|_| !self.no_cache);
        Ok(config)
    }

    pub fn start(&self) -> Result<Farm> {
        Ok(Farm::start(self.config()?)?)
    }
}

impl FarmArgs {
    pub fn config(&self) -> Result<Config> {
        let workers = self.nats.as_deref().map(Server::from_environment).transpose()?;
        Ok(Config { workers: workers.map(|server| Arc::new(server) as _), ..self.local.config()? })
    }

    pub fn start(&self) -> Result<Farm> {
        let farm = Farm::start(self.config()?)?;
        farm.missing_workers().iter().for_each(|absence| note(format_args!("warning: {absence}")));
        Ok(farm)
    }
}

/// While this lives, SIGINT or SIGTERM cancels the farm, and a second one ends the process.
pub struct CancelOnSignal(Handle);

impl CancelOnSignal {
    pub fn new(farm: &Arc<Farm>) -> Result<Self> {
        // A weak reference, so that the farm is still dropped, and its cache written, by its owner.
        let farm = Arc::downgrade(farm);
        Self::with(move || {
            farm.upgrade().filter(|farm| !farm.is_cancelled()).map(|farm| farm.cancel()).is_some()
        })
    }

    /// `cancel` says whether there was still something to cancel.
    pub fn with(cancel: impl Fn() -> bool + Send + 'static) -> Result<Self> {
        let mut signals = Signals::new([SIGINT, SIGTERM]).map_err(Error::System)?;
        let handle = signals.handle();
        let listen = move || {
            for signal in signals.forever().filter(|_| !cancel()) {
                drop(signal_hook::low_level::emulate_default_handler(signal));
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
