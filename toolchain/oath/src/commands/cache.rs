//! `oath cache`.

use std::{path::PathBuf, time::Duration};

use oath_render::Status;
use oath_workspace::{Result, operations::cache};

use crate::{call::Call, flags::size};

/// Look after the cache of the solver's answers, and move recorded proofs between stores
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  oath cache stats
  oath cache prune --older-than 30d --max-size 500M
  oath cache export plans.lock
  oath cache import oath-proofs.lock")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
    /// The goal cache's folder [default: OATH_CACHE, else the platform's]
    #[arg(long, global = true, value_name = "DIR")]
    cache: Option<PathBuf>,
}

#[derive(Debug, clap::Subcommand)]
enum Action {
    /// Show where the goal cache is, and how large
    Stats,
    /// Remove answers from the goal cache, the longest unused first
    #[command(group = clap::ArgGroup::new("limit").required(true).multiple(true))]
    Prune {
        /// Remove what has not been used for this long, such as 30d
        #[arg(long, group = "limit", value_name = "DURATION", value_parser = humantime::parse_duration)]
        older_than: Option<Duration>,
        /// Shrink the file to this size, such as 500M; 0 empties it
        #[arg(long, group = "limit", value_name = "SIZE", value_parser = size)]
        max_size: Option<u64>,
    },
    /// Write the store's plans, and in a project the lock's, to a file
    Export {
        /// The file to write
        file: PathBuf,
    },
    /// Add the plans of an export or a proof lock to the store, for `prove` to replay
    Import {
        /// The export or proof lock
        file: PathBuf,
    },
}

pub fn run(args: Args, call: Call) -> Result<Status> {
    call.cache(args.cache).show(|job| match args.action {
        Action::Stats => cache::stats(job),
        Action::Prune { older_than, max_size } => cache::prune(job, older_than, max_size),
        Action::Export { file } => cache::export(job, &file),
        Action::Import { file } => cache::import(job, &file),
    })
}
