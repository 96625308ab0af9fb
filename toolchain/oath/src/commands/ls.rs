//! `oath ls`.

use oath_render::Status;
use oath_workspace::{Result, operations::ls::ls};

use crate::call::Call;

/// List every name with its hash and guarantee
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  oath ls\n  oath ls --store ../team/codebase --json")]
pub struct Args {}

pub fn run(Args {}: Args, call: Call) -> Result<Status> {
    call.show(ls)
}
