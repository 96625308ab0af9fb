//! `oath worker`: answers the goals of runs on other machines.

use std::{fmt, num::NonZero, path::PathBuf, sync::Arc};

use oath_remote::{Notice, Server, Tally, Worker};
use oath_render::{Report, Text, note};
use oath_scheduler::{Config, find_solver};
use oath_workspace::{Result, words::Count};
use serde::Serialize;

use crate::signals::CancelOnSignal;

/// Answer goals for the runs that use a NATS server, until interrupted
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
    /// How many solvers run at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZero<u16>>,
    /// The Z3 executable [default: OATH_Z3, else the one beside oath, else the one on PATH]
    #[arg(long, value_name = "FILE")]
    pub solver: Option<PathBuf>,
}

/// What the worker did before it was stopped.
#[derive(Debug, Serialize)]
pub struct Served {
    format: &'static str,
    #[serde(flatten)]
    tally: Tally,
}

pub fn serve(args: &Args) -> Result<Served> {
    let server = Server::from_environment(&args.nats)?;
    let mut config = Config::new(find_solver(args.solver.as_deref())?);
    config.jobs = args.jobs.map_or(config.jobs, |jobs| jobs.get().into());
    let worker = Arc::new(Worker::start(config, &server)?);
    let signalled = Arc::downgrade(&worker);
    let _signals =
        CancelOnSignal::new(move || signalled.upgrade().is_some_and(|worker| worker.stop()))?;
    let jobs = Count(worker.jobs(), "solver", "solvers");
    note(format_args!("ready: {jobs} with Z3 {}, taking goals from {server}", worker.version()));
    let tally = worker.serve(&|notice| match notice {
        Notice::Lost(why) => {
            note(format_args!("warning: lost the queue, and will keep trying: {why}"))
        }
        Notice::Back => note(format_args!("taking goals from {server} again")),
        Notice::Refused(what) => note(format_args!("warning: refused {what}")),
        Notice::Fault(words) => note(format_args!("warning: {words}")),
    })?;
    Ok(Served { format: "oath-worker/1", tally })
}

impl Text for Served {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Tally { answered, faults, refused } = self.tally;
        let answered = Count(answered as usize, "goal", "goals");
        writeln!(f, "{answered} answered, {faults} failed, {refused} refused")
    }
}

impl Report for Served {}
