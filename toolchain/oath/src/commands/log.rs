//! `oath log`.

use oath_render::Status;
use oath_workspace::{Result, operations::log::log};

use crate::call::Call;

/// Show the journal, oldest entry first, and verify its hash chain
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  oath log\n  oath log reverse")]
pub struct Args {
    /// Show only this name's entries
    pub name: Option<String>,
}

pub fn run(args: Args, call: Call) -> Result<Status> {
    call.show(|job| log(job, args.name.as_deref()))
}
