//! `oath diff`.

use std::path::PathBuf;

use oath_render::Status;
use oath_workspace::{
    Result,
    operations::diff::{Comparison, diff},
};

use crate::{
    call::Call,
    flags::{EffortArg, SolverArgs},
};

/// Compare what two proof locks promise
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Example:\n  git show main:oath-proofs.lock > old.lock\n  oath diff old.lock oath-proofs.lock"
)]
pub struct Args {
    /// The earlier lock
    old: PathBuf,
    /// The later lock
    new: PathBuf,
    /// Sources that define the names in changed properties [default: the project beside NEW]
    #[arg(long, value_name = "PATH")]
    sources: Vec<PathBuf>,
    /// How long to search for each implication
    #[arg(long, value_enum, default_value = "quick")]
    effort: EffortArg,
    #[command(flatten)]
    pub solver: SolverArgs,
}

pub fn run(args: Args, call: Call) -> Result<Status> {
    let Args { old, new, sources, effort, solver } = args;
    call.solver(solver)
        .show(|job| diff(job, &Comparison { old, new, sources, effort: effort.into() }))
}
