//! `oath worker`: makes the searches of runs on other machines.

use std::{fmt, num::NonZero, path::PathBuf, sync::Arc, time::Duration};

use oath_prover::{SEARCH_VERSION, Searcher, Unsearched};
use oath_remote::{
    LONGEST_TASK, Notice, Server, Tally, Worker,
    searcher::{self, Ending},
};
use oath_render::{Report, Text, note};
use oath_scheduler::{Config, Farm, find_solver};
use oath_workspace::{Error, Result, words::Count};
use serde::Serialize;

use crate::{
    flags::{duration, enough_to_start},
    signals::CancelOnSignal,
};

/// Search for proofs on behalf of other machines, through a NATS server
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  oath worker --nats nats://localhost:4222 -j 8

Credentials come from the URL, or from NATS_USER, NATS_PASSWORD, NATS_TOKEN, NATS_CREDS or
NATS_NKEY. TLS uses NATS_CA, NATS_CERT and NATS_KEY.")]
pub struct Args {
    /// The NATS server, which must have JetStream
    #[arg(long, value_name = "URL")]
    pub nats: String,
    /// How many searches run at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZero<u16>>,
    /// The Z3 executable [default: OATH_Z3, else the one beside oath, else the one on PATH]
    #[arg(long, value_name = "FILE")]
    pub solver: Option<PathBuf>,
    /// How long one task may run
    #[arg(long, value_name = "DURATION", default_value = "15m", value_parser = within_an_hour)]
    pub task_time: Duration,
    /// How much memory one search may use, and each of its solvers
    #[arg(long, value_name = "SIZE", default_value = "2G", value_parser = enough_to_start)]
    pub task_memory: u64,
    #[arg(long, hide = true, env = searcher::MARK)]
    pub searcher: bool,
}

fn within_an_hour(text: &str) -> std::result::Result<Duration, &'static str> {
    let allowed = Duration::from_millis(1)..=LONGEST_TASK;
    Some(duration(text)?).filter(|time| allowed.contains(time)).ok_or("expected from 1ms to 1h")
}

/// What the worker did before it was stopped.
#[derive(Debug, Serialize)]
pub struct Served {
    format: &'static str,
    #[serde(flatten)]
    tally: Tally,
}

pub fn serve(args: &Args) -> Result<Served> {
    let mut config = Config::new(find_solver(args.solver.as_deref())?);
    config.jobs = args.jobs.map_or(config.jobs, |jobs| jobs.get().into());
    config.memory_mb = args.task_memory >> 20;
    if args.searcher {
        return Err(search(Config { jobs: 1, ..config }, args.task_memory));
    }
    let server = Server::from_environment(&args.nats, SEARCH_VERSION)?;
    let worker = Arc::new(Worker::start(config, args.task_time, &server)?);
    let signalled = Arc::downgrade(&worker);
    let _signals =
        CancelOnSignal::new(move || signalled.upgrade().is_some_and(|worker| worker.stop()))?;
    let jobs = Count(worker.jobs(), "search at a time", "searches at a time");
    note(format_args!("ready: {jobs}, with {}, taking tasks from {server}", worker.edition()));
    let tally = worker.serve(&|notice| match notice {
        Notice::Lost(why) => {
            note(format_args!("warning: lost the queue, and will keep trying: {why}"))
        }
        Notice::Back => note(format_args!("taking tasks from {server} again")),
        Notice::Refused(what) => note(format_args!("warning: refused {what}")),
        Notice::Fault(words) => note(format_args!("warning: {words}")),
    })?;
    Ok(Served { format: "oath-worker/1", tally })
}

/// Is one of a worker's searchers, until the worker ends the process or this fails.
fn search(config: Config, memory: u64) -> Error {
    let (farm, mut searcher) = match Farm::start(config) {
        Ok(farm) => (farm, Searcher::default()),
        Err(error) => return error.into(),
    };
    let Err(error) = searcher::serve(memory, |task, ask| {
        match (searcher.search(&farm, task, ask), farm.broken()) {
            (_, Some(oath_scheduler::Error::BrokenSolver { problem, .. })) => {
                Ending::Broken(problem)
            }
            (Ok(result), _) => Ending::Done(result),
            (Err(Unsearched::Refused(what)), _) => Ending::Refused(what.to_owned()),
            (Err(Unsearched::Fault(words)), _) => Ending::Fault(words),
        }
    });
    Error::System(error)
}

impl Text for Served {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Tally { answered, faults, refused } = self.tally;
        let answered = Count(answered as usize, "task", "tasks");
        writeln!(f, "{answered} answered, {faults} failed, {refused} refused")
    }
}

impl Report for Served {}
