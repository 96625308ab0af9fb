//! `oath context`.

use oath_render::Status;
use oath_workspace::{Result, operations::context::context};

use crate::call::Call;

/// Print the signatures, properties and guarantees of definitions and of all that they use
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  oath context sort\n  oath context sort reverse --budget 500")]
pub struct Args {
    /// The definitions to build on
    #[arg(required = true, value_name = "NAME")]
    pub names: Vec<String>,
    /// About how many tokens to spend, at four bytes each [default: no limit]
    #[arg(long, value_name = "N")]
    pub budget: Option<usize>,
}

pub fn run(args: Args, call: Call) -> Result<Status> {
    call.show(|job| context(job, &args.names, args.budget))
}
