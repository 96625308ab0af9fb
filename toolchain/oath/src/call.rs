//! One call of the workspace from a terminal: opens it as the flags say, and prints the result.

use std::{
    path::PathBuf,
    sync::{
        Arc, Mutex, PoisonError,
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::Duration,
};

use oath_render::{Report, Status, emit};
use oath_workspace::{Error, Job, Result, Settings, SolverSettings, Workspace};

use crate::{
    flags::{Author, ConfirmArgs, FarmArgs, LockArg, SolverArgs},
    terminal::{Live, Terminal},
};

/// How long past its time limit a command may go on reading and storing.
const GRACE: Duration = Duration::from_millis(900);

const OVERDUE: &str = "the time limit passed while the definitions were being read or stored, so \
    nothing was proven; allow more time, or give fewer at once";

#[derive(Default)]
pub struct Call {
    pub settings: Settings,
    pub json: bool,
    /// Whether `--store` was given, and not only `OATH_STORE`.
    pub names_store: bool,
    /// Whether this command is the process's own, and not one that a program gave to the library.
    pub owns_process: bool,
    pub live: Live,
    author: Author,
    time_limit: Option<Duration>,
}

impl Call {
    pub fn new(store: Option<PathBuf>, json: bool) -> Self {
        let from_environment =
            || std::env::var_os("OATH_STORE").filter(|path| !path.is_empty()).map(PathBuf::from);
        let (names_store, store) = (store.is_some(), store.or_else(from_environment));
        let settings = Settings { store, ..Settings::default() };
        Self { settings, json, names_store, ..Self::default() }
    }

    pub fn solver(mut self, args: SolverArgs) -> Self {
        let SolverArgs { jobs, solver, cache, no_cache, memory_limit } = args;
        self.settings.solver =
            SolverSettings { jobs, solver, cache, no_cache, memory_limit, ..Default::default() };
        self
    }

    pub fn farm(self, FarmArgs { local, nats }: FarmArgs) -> Self {
        let mut call = self.solver(local);
        call.settings.solver.nats = nats;
        call
    }

    /// It comes after [`Self::solver`], which sets the rest.
    pub fn confirm(mut self, ConfirmArgs { confirm, second_solver }: ConfirmArgs) -> Self {
        self.settings.solver = SolverSettings { confirm, second_solver, ..self.settings.solver };
        self
    }

    pub fn cache(self, cache: Option<PathBuf>) -> Self {
        self.solver(SolverArgs { cache, ..SolverArgs::default() })
    }

    pub fn at(mut self, LockArg { lock }: LockArg) -> Self {
        self.settings.lock = lock;
        self
    }

    pub fn by(self, author: Author) -> Self {
        Self { author, ..self }
    }

    /// Ends the process if it is still reading past `time_limit`. Zero only forbids the search.
    pub fn within(self, time_limit: Option<Duration>) -> Self {
        Self {
            time_limit: time_limit.filter(|limit| !limit.is_zero() && self.owns_process),
            ..self
        }
    }

    /// Does `work` with a progress bar, and lets Ctrl-C stop its solvers.
    pub fn run<T>(&self, work: impl FnOnce(&Job) -> Result<T>) -> Result<T> {
        let terminal = Arc::new(Mutex::new(Terminal::new(self.live)));
        let (_running, ended) = mpsc::channel::<()>();
        if let Some(limit) = self.time_limit {
            let terminal = terminal.clone();
            let watch = move || {
                if ended.recv_timeout(limit.saturating_add(GRACE)) == Err(RecvTimeoutError::Timeout)
                {
                    terminal.lock().unwrap_or_else(PoisonError::into_inner).end_if_reading(OVERDUE);
                }
            };
            thread::Builder::new().spawn(watch).map_err(Error::System)?;
        }
        let (workspace, shown) = (Workspace::open(self.settings.clone())?, terminal.clone());
        let job = Job::new(workspace, self.author.name(), move |event| {
            shown.lock().unwrap_or_else(PoisonError::into_inner).show(event)
        });
        let result = work(&job);
        job.release_solvers();
        terminal.lock().unwrap_or_else(PoisonError::into_inner).finish().map_or(result, Err)
    }

    /// As [`Self::run`], and prints the result.
    pub fn show<R: Report>(&self, work: impl FnOnce(&Job) -> Result<R>) -> Result<Status> {
        emit(&self.run(work)?, self.json)
    }
}
