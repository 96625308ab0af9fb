//! How a farm is set up, where its solver and cache are, and why it may not start.

use std::env;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::workers::Address;

const HOW_TO_GET_Z3: &str = "install it with `pip install z3-solver==4.16.0.0` or your system's \
    package manager, or name one with --solver or OATH_Z3";

/// The settings of a [`Farm`](crate::Farm).
#[derive(Clone, Debug)]
pub struct Config {
    /// The Z3 executable.
    pub solver: PathBuf,
    /// How many searches run at once on this machine. With workers it may be none.
    pub jobs: usize,
    /// The cache's folder. Without one, answers last only as long as the farm.
    pub cache: Option<PathBuf>,
    /// The memory that one solver process may use, in mebibytes.
    pub memory_mb: u64,
    /// The solver's random seed.
    pub seed: u32,
    /// The server through which workers take searches too.
    pub workers: Option<Arc<dyn Address>>,
}

impl Config {
    /// One job for each core, no cache, 2 GiB for each process, and Z3's own seed.
    pub fn new(solver: impl Into<PathBuf>) -> Self {
        let jobs = cores();
        Self { solver: solver.into(), jobs, cache: None, memory_mb: 2048, seed: 0, workers: None }
    }
}

pub(crate) fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// Why a farm cannot work.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// No solver was named, and none is in the usual places.
    #[error("Z3 was not found beside oath or on PATH; {HOW_TO_GET_Z3}")]
    NoSolver,
    /// The solver that was named is not there.
    #[error("the solver {} is not an executable file; {HOW_TO_GET_Z3}", .0.display())]
    MissingSolver(PathBuf),
    /// cvc5 is wanted, and is not where it was named or looked for.
    #[error(
        "confirming proofs needs cvc5, and {}; install it with `apt install cvc5` or from \
         https://cvc5.github.io, or name one with --second-solver or OATH_CVC5",
        .0.as_ref().map_or("none is on PATH".into(), |path| format!("{} is not an executable file", path.display()))
    )]
    NoSecondSolver(Option<PathBuf>),
    /// The solver is not the one that it should be, or failed its start-up check.
    #[error("the solver {} does not work: {problem}", path.display())]
    BrokenSolver {
        /// The executable.
        path: PathBuf,
        /// What it did.
        problem: String,
    },
    /// The text may hold a password, so it is not shown.
    #[error("--nats takes URLs such as nats://HOST:4222 or tls://HOST, with commas between them")]
    BadServerUrl,
    /// The NATS server, or every worker behind it, is out of reach.
    #[error("NATS at {server}: {problem}")]
    Server {
        /// Its host and port.
        server: String,
        /// What went wrong.
        problem: String,
    },
    /// A worker could not start the process that makes its searches.
    #[error("a process for the searches did not start: {0}")]
    NoSearcher(String),
    /// The cache's file cannot be read or changed.
    #[error("the cache {} cannot be used: {problem}; deleting it costs only time", path.display())]
    UnusableCache {
        /// The database file.
        path: PathBuf,
        /// What went wrong.
        problem: String,
    },
    /// The cache was written by a later release.
    #[error(
        "the cache {} has format {found}, which is newer than this oath reads; \
         upgrade oath, delete the cache, or choose another with --cache",
        path.display()
    )]
    NewerCache {
        /// The database file.
        path: PathBuf,
        /// Its format version.
        found: i64,
    },
}

/// Finds Z3: `named`, else `OATH_Z3`, else the one beside this executable, else the one on `PATH`.
///
/// A solver that is named and missing is an error, never a reason to use another.
pub fn find_solver(named: Option<&Path>) -> Result<PathBuf, Error> {
    if let Some(path) = named.map(Path::to_owned).or_else(|| path_variable("OATH_Z3")) {
        return locate(&path).ok_or(Error::MissingSolver(path));
    }
    let beside = env::current_exe().ok().and_then(|oath| executable(&oath.with_file_name("z3")));
    beside.or_else(|| on_path(Path::new("z3"))).ok_or(Error::NoSolver)
}

/// Finds cvc5: `named`, else `OATH_CVC5`, else the one on `PATH`.
pub(crate) fn find_second_solver(named: Option<&Path>) -> Result<PathBuf, Error> {
    let named = named.map(Path::to_owned).or_else(|| path_variable("OATH_CVC5"));
    named
        .as_deref()
        .map_or_else(|| on_path(Path::new("cvc5")), locate)
        .ok_or(Error::NoSecondSolver(named))
}

fn locate(path: &Path) -> Option<PathBuf> {
    let is_bare_name = path.parent() == Some(Path::new(""));
    executable(path).or_else(|| is_bare_name.then(|| on_path(path)).flatten())
}

/// The folder `OATH_CACHE`, else `oath` in the platform's cache folder.
pub fn default_cache_dir() -> Option<PathBuf> {
    path_variable("OATH_CACHE").or_else(|| Some(dirs::cache_dir()?.join("oath")))
}

fn path_variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn on_path(name: &Path) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?).find_map(|folder| executable(&folder.join(name)))
}

fn executable(path: &Path) -> Option<PathBuf> {
    let metadata = path.metadata().ok()?;
    let runnable = metadata.is_file() && metadata.permissions().mode() & 0o111 != 0;
    runnable.then(|| std::path::absolute(path).ok()).flatten()
}
