//! `oath clone`.

use std::path::PathBuf;

use oath_render::Status;
use oath_workspace::{
    Result,
    operations::clone::{Request, clone},
};

use crate::{
    call::Call,
    flags::{Author, SolverArgs},
    remote::OriginArgs,
};

/// Build a new store from a source file and its lock
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  oath clone app.oath --from ../team/codebase --store fresh")]
pub struct Args {
    /// A source file, or a folder of them
    pub file: PathBuf,
    /// The lock that `resolve` wrote [default: FILE.lock]
    #[arg(long, value_name = "LOCK")]
    pub lock: Option<PathBuf>,
    #[command(flatten)]
    pub origin: OriginArgs,
    #[command(flatten)]
    pub author: Author,
    #[command(flatten)]
    pub solver: SolverArgs,
}

pub fn run(args: Args, call: Call) -> Result<Status> {
    let request = Request { file: args.file, lock: args.lock, origin: args.origin.choice(false) };
    call.solver(args.solver).by(args.author).show(|job| clone(job, &request))
}
