//! `oath cache`: looks after the goal cache, and moves plans between stores.

use std::{fmt, path::PathBuf, time::Duration};

use oath_check::{Lock, lock::Plans};
use oath_scheduler::{default_cache_dir, upkeep};
use oath_store::{Store, notes::Book};
use serde::Serialize;

use crate::{
    error::{Error, Result},
    files::{self, Kind},
    output::{Count, Report, Status, emit},
    project,
};

/// Look after the goal cache, and move proof plans between stores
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
    /// Write the store's plans to a file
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

/// Reads a number of bytes, such as `500M`.
pub fn size(text: &str) -> std::result::Result<u64, &'static str> {
    let upper = text.to_uppercase();
    let text = upper.trim_end_matches('B').trim_end_matches('I');
    let units = [("K", 10), ("M", 20), ("G", 30), ("", 0)];
    let bytes = units.iter().find_map(|(unit, shift)| {
        text.strip_suffix(unit)?.trim().parse::<u64>().ok()?.checked_mul(1 << shift)
    });
    bytes.ok_or("expected a size such as 800K, 500M or 2G")
}

#[derive(Debug, Serialize)]
pub struct Done {
    format: &'static str,
    #[serde(flatten)]
    result: Figures,
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
enum Figures {
    Stats { path: String, entries: usize, bytes: u64 },
    Pruned { removed: usize, entries: usize, bytes: u64 },
    Exported { exported: usize },
    Imported { imported: usize, already_present: usize },
}

pub fn run(store: &Store, args: &Args, json: bool) -> Result<Status> {
    let folder = || args.cache.clone().or_else(default_cache_dir).ok_or(Error::NoCacheFolder);
    let result = match &args.action {
        Action::Stats => {
            let upkeep::Usage { path, entries, bytes } = upkeep::usage(&folder()?)?;
            Figures::Stats { path: path.display().to_string(), entries, bytes }
        }
        Action::Prune { older_than, max_size } => {
            let removed = upkeep::prune(&folder()?, *older_than, *max_size)?;
            let upkeep::Usage { entries, bytes, .. } = upkeep::usage(&folder()?)?;
            Figures::Pruned { removed, entries, bytes }
        }
        Action::Export { file } => export(store, file)?,
        Action::Import { file } => import(store, file)?,
    };
    emit(&Done { format: "oath-cache/1", result }, json)
}

fn export(store: &Store, file: &std::path::Path) -> Result<Figures> {
    if !store.root().exists() {
        return Err(Error::NoStore(store.root().to_owned()));
    }
    let lock = Lock { plans: Plans(store.notes(Book::Proofs)?.records), ..Lock::default() };
    files::write(file, Kind::Plans, lock.to_string())?;
    Ok(Figures::Exported { exported: lock.plans.0.len() })
}

/// The store's own plans stay, since a foreign one may not replay.
fn import(store: &Store, file: &std::path::Path) -> Result<Figures> {
    let lock = Lock::parse(&project::read_text(file)?);
    let Plans(mut plans) = lock.map_err(|problem| project::bad_lock(file, problem))?.plans;
    let mut transaction = store.begin()?;
    let present = transaction.notes::<serde::de::IgnoredAny>(Book::Proofs)?.records;
    let offered = plans.len();
    plans.retain(|key, _| !present.contains_key(key));
    plans.iter().for_each(|(key, plan)| transaction.note(Book::Proofs, key, plan));
    transaction.commit()?;
    Ok(Figures::Imported { imported: plans.len(), already_present: offered - plans.len() })
}

impl Report for Done {}

impl fmt::Display for Done {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (answers, plans) = (|n| Count(n, "answer", "answers"), |n| Count(n, "plan", "plans"));
        match &self.result {
            Figures::Stats { path, entries, bytes } => {
                writeln!(f, "{path}: {} in {}", answers(*entries), indicatif::HumanBytes(*bytes))
            }
            Figures::Pruned { removed, entries, bytes } => {
                let size = indicatif::HumanBytes(*bytes);
                writeln!(f, "removed {}; {entries} left in {size}", answers(*removed))
            }
            Figures::Exported { exported } => writeln!(f, "exported {}", plans(*exported)),
            Figures::Imported { imported, already_present } => writeln!(
                f,
                "imported {}, and had {already_present} already; `oath prove` replays them",
                plans(*imported)
            ),
        }
    }
}
