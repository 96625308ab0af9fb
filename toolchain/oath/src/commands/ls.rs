//! `oath ls`.

use oath_render::Status;
use oath_workspace::{Result, operations::ls::ls_at};

use crate::{call::Call, remote::ViewArgs};

/// List every name with its hash and guarantee
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  oath ls\n  oath ls --store ../team/codebase --json\n  oath ls --remote https://registry.example.org"
)]
pub struct Args {
    #[command(flatten)]
    view: ViewArgs,
}

pub fn run(args: Args, call: Call) -> Result<Status> {
    call.show(|job| ls_at(job, &args.view.endpoint()?))
}
