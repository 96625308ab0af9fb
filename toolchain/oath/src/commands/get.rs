//! `oath get`.

use oath_render::Status;
use oath_workspace::{Result, operations::get::get};

use crate::call::Call;

/// Print a definition as source, with what is known about it
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  oath get reverse\n  oath get List --json")]
pub struct Args {
    /// The name of a function or datatype
    pub name: String,
}

pub fn run(args: Args, call: Call) -> Result<Status> {
    call.show(|job| get(job, &args.name))
}
