//! `oath log`.

use oath_render::Status;
use oath_workspace::{Result, operations::log::log_at};

use crate::{call::Call, remote::ViewArgs};

/// Show the journal, oldest entry first, and verify its hash chain
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  oath log\n  oath log reverse\n  oath log team/sort --remote https://registry.example.org"
)]
pub struct Args {
    /// Show only this name's entries
    pub name: Option<String>,
    #[command(flatten)]
    view: ViewArgs,
}

pub fn run(args: Args, call: Call) -> Result<Status> {
    call.show(|job| log_at(job, &args.view.endpoint()?, args.name.as_deref()))
}
