//! `oath hydrate`.

use std::path::PathBuf;

use oath_render::Status;
use oath_workspace::{Result, operations::hydrate::hydrate};

use crate::{call::Call, flags::SolverArgs, remote::OriginArgs};

/// Fetch the definitions that a lock pins, and bind its names
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  oath hydrate app.oath.lock --from ../team/codebase")]
pub struct Args {
    /// The lock that `resolve` wrote
    pub lock: PathBuf,
    #[command(flatten)]
    pub origin: OriginArgs,
    #[command(flatten)]
    pub solver: SolverArgs,
}

pub fn run(args: Args, call: Call) -> Result<Status> {
    call.solver(args.solver).show(|job| hydrate(job, &args.lock, &args.origin.choice(false)))
}
