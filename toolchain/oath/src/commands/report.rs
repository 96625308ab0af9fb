//! `oath report`.

use std::{path::PathBuf, time::Duration};

use oath_render::Status;
use oath_workspace::Result;

use crate::{
    call::Call,
    flags::{Author, EffortArg, LockArg, SolverArgs, duration},
};

/// Write one HTML page that explains every verdict of the project or the store
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  oath report\n  oath report -o proofs.html --effort quick")]
pub struct Args {
    /// The page to write
    #[arg(short, long, value_name = "FILE", default_value = "oath-report.html")]
    pub output: PathBuf,
    /// How long to search before a property is left open
    #[arg(long, value_enum, default_value = "normal")]
    pub effort: EffortArg,
    /// Report what is known after this long, such as 90s or 5m
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    pub time_limit: Option<Duration>,
    #[command(flatten)]
    pub at: LockArg,
    #[command(flatten)]
    pub author: Author,
    #[command(flatten)]
    pub solver: SolverArgs,
}

pub fn run(args: Args, call: Call) -> Result<Status> {
    call.solver(args.solver)
        .by(args.author)
        .at(args.at)
        .within(args.time_limit)
        .show(|job| oath_report::write(job, &args.output, args.effort.into(), args.time_limit))
}
