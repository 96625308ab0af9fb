//! `oath ledger`.

use oath_render::Status;
use oath_workspace::{Result, operations::ledger::ledger};

use crate::{
    call::Call,
    flags::{LockArg, SolverArgs},
};

/// List all that a function's callers are trusting: properties, capabilities and waivers
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  oath ledger handle-payment")]
pub struct Args {
    /// The entry point
    name: String,
    #[command(flatten)]
    at: LockArg,
    #[command(flatten)]
    solver: SolverArgs,
}

pub fn run(args: Args, call: Call) -> Result<Status> {
    call.solver(args.solver).at(args.at).show(|job| ledger(job, &args.name))
}
