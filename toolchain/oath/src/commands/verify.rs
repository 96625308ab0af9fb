//! `oath verify`.

use std::time::Duration;

use oath_render::Status;
use oath_workspace::{
    Result,
    operations::verify::{assumptions, verify},
};

use crate::{
    call::Call,
    flags::{LockArg, duration},
};

/// Run the tests of stored definitions again, or try the project's assumptions
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  oath verify reverse
  oath verify --all
  oath verify --assumptions
  oath verify --assumptions rates-are-sane --show-calls")]
pub struct Args {
    /// The definitions to test, or with --assumptions the assumptions to try
    #[arg(required_unless_present_any = ["all", "assumptions"], conflicts_with = "all")]
    #[arg(value_name = "NAME")]
    pub names: Vec<String>,
    /// Test every definition that has properties
    #[arg(long, conflicts_with_all = ["assumptions", "show_calls", "time_limit"])]
    pub all: bool,
    /// Try the assumptions of oath.toml against the real network, files and environment
    #[arg(long, help_heading = "Assumptions")]
    pub assumptions: bool,
    /// Print what each capability was asked and what it gave, secrets included
    #[arg(long, requires = "assumptions", help_heading = "Assumptions")]
    pub show_calls: bool,
    /// How long one input may take
    #[arg(long, requires = "assumptions", help_heading = "Assumptions")]
    #[arg(value_name = "DURATION", value_parser = duration, default_value = "60s")]
    pub time_limit: Duration,
    #[command(flatten)]
    pub at: LockArg,
}

pub fn run(args: Args, call: Call) -> Result<Status> {
    let Args { names, all, assumptions, show_calls, time_limit, at } = args;
    match assumptions {
        true => {
            let request = assumptions::Request { names, time_limit, show_calls };
            call.at(at).show(|job| assumptions::verify(job, &request))
        }
        false => call.at(at).show(|job| verify(job, (!all).then_some(&names))),
    }
}
