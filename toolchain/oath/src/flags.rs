//! The flags that several commands share, and the readers of their values.

use std::{path::PathBuf, time::Duration};

use oath_prover::Effort;
use oath_workspace::registry::KeyFile;

/// The flag of every command that writes to the journal.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Author {
    /// Who the journal says did this [default: unattributed]
    #[arg(long, env = "OATH_AUTHOR", value_name = "NAME")]
    pub author: Option<String>,
}

impl Author {
    pub fn name(&self) -> &str {
        self.author.as_deref().filter(|name| !name.is_empty()).unwrap_or("unattributed")
    }
}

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
    /// Stop if oath itself holds more memory than this [default: three quarters of the machine's]
    #[arg(long, value_name = "SIZE", value_parser = enough_to_start)]
    pub memory_limit: Option<u64>,
}

fn at_least_one(text: &str) -> Result<usize, &'static str> {
    text.parse().ok().filter(|jobs| *jobs > 0).ok_or("expected a number from 1 up")
}

/// The flags of a command that may also use workers.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(mut_arg("jobs", |jobs| jobs.value_parser(clap::value_parser!(usize))))]
pub struct FarmArgs {
    #[command(flatten)]
    pub local: SolverArgs,
    /// Also give searches to the workers at this NATS server; with -j 0, all of them
    #[arg(long, value_name = "URL", required_if_eq("jobs", "0"), help_heading = "Solver")]
    pub nats: Option<String>,
}

/// The flags of a command that can have a second solver confirm its proofs.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Solver")]
pub struct ConfirmArgs {
    /// Have cvc5 answer every goal of each proof too
    #[arg(long)]
    pub confirm: bool,
    /// The cvc5 executable [default: OATH_CVC5, else the one on PATH]
    #[arg(long, value_name = "FILE")]
    pub second_solver: Option<PathBuf>,
}

/// The flag that says which project is meant.
#[derive(Clone, Debug, clap::Args)]
pub struct LockArg {
    /// The proof lock. Its folder is the project's [default: the nearest project's oath-proofs.lock]
    #[arg(long, value_name = "FILE")]
    pub lock: Option<PathBuf>,
}

/// The flag of every command that signs.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct KeyArg {
    /// The key file to sign with [default: ~/.oath/keys/default.key, where one is needed]
    #[arg(long, env = "OATH_KEY", hide_env_values = true, value_name = "FILE")]
    pub key: Option<PathBuf>,
}

impl From<KeyArg> for KeyFile {
    fn from(KeyArg { key }: KeyArg) -> Self {
        Self(key)
    }
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum EffortArg {
    Quick,
    Normal,
    Deep,
}

impl From<EffortArg> for Effort {
    fn from(effort: EffortArg) -> Self {
        match effort {
            EffortArg::Quick => Self::Quick,
            EffortArg::Normal => Self::Normal,
            EffortArg::Deep => Self::Deep,
        }
    }
}

/// A number alone is seconds.
pub fn duration(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds
        .or_else(|| humantime::parse_duration(text).ok())
        .ok_or("expected a duration such as 500ms, 90s or 5m")
}

/// Reads a limit on the memory of a process of this program.
pub fn enough_to_start(text: &str) -> Result<u64, &'static str> {
    Some(size(text)?).filter(|bytes| *bytes >= 64 << 20).ok_or("expected 64M or more")
}

/// Reads a number of bytes, such as `500M`.
pub fn size(text: &str) -> Result<u64, &'static str> {
    let upper = text.to_uppercase();
    let text = upper.trim_end_matches('B').trim_end_matches('I');
    let units = [("K", 10), ("M", 20), ("G", 30), ("", 0)];
    let bytes = units.iter().find_map(|(unit, shift)| {
        text.strip_suffix(unit)?.trim().parse::<u64>().ok()?.checked_mul(1 << shift)
    });
    bytes.ok_or("expected a size such as 800K, 500M or 2G")
}
