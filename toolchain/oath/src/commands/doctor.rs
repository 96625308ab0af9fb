//! `oath doctor`.

use oath_render::Status;
use oath_workspace::{Result, operations::doctor::doctor};

use crate::{
    call::Call,
    flags::{Author, SolverArgs},
};

/// Check the store, the solver and the cache
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  oath doctor\n  oath doctor --repair")]
pub struct Args {
    /// Rebuild what can be derived from the rest of the store; old files are kept in damaged/
    #[arg(long)]
    pub repair: bool,
    #[command(flatten)]
    pub author: Author,
    #[command(flatten)]
    pub solver: SolverArgs,
}

pub fn run(args: Args, call: Call) -> Result<Status> {
    call.solver(args.solver).by(args.author).show(|job| doctor(job, args.repair))
}
