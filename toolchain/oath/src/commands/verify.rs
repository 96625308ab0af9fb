//! `oath verify`.

use oath_render::Status;
use oath_workspace::{Result, operations::verify::verify};

use crate::call::Call;

/// Run the tests of stored definitions again
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  oath verify reverse\n  oath verify --all")]
pub struct Args {
    /// The definitions to test
    #[arg(required_unless_present = "all", conflicts_with = "all", value_name = "NAME")]
    pub names: Vec<String>,
    /// Test every definition that has properties
    #[arg(long)]
    pub all: bool,
}

pub fn run(args: Args, call: Call) -> Result<Status> {
    call.show(|job| verify(job, (!args.all).then_some(&args.names)))
}
