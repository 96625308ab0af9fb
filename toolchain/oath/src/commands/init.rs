//! `oath init`.

use std::path::PathBuf;

use oath_render::Status;
use oath_workspace::{
    Result,
    operations::init::{LOCK, init},
};

use crate::{
    call::Call,
    flags::{LockArg, SolverArgs},
};

/// Make a project that passes `oath check`, overwriting nothing
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  oath init shop\n  oath init")]
pub struct Args {
    /// The project's folder, which need not exist [default: the current one]
    #[arg(value_name = "DIR")]
    pub folder: Option<PathBuf>,
    #[command(flatten)]
    pub solver: SolverArgs,
}

pub fn run(Args { folder, solver }: Args, call: Call) -> Result<Status> {
    let lock = Some(folder.unwrap_or_default().join(LOCK));
    call.at(LockArg { lock }).solver(solver).show(init)
}
