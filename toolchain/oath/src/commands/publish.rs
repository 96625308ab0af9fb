//! `oath publish`.

use std::path::PathBuf;

use oath_render::Status;
use oath_workspace::{
    Result,
    operations::publish::{Request, publish},
};

use crate::{
    call::Call,
    flags::{RemoteArgs, SolverArgs},
};

/// Sign definitions and publish them, to a registry or else to the store
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  oath publish lists.oath --license MIT --remote https://registry.example.org
  oath publish team/sort --key team.key --remote https://registry.example.org")]
pub struct Args {
    /// A stored name, or a file or folder to publish every definition of
    #[arg(required = true, value_name = "TARGET")]
    pub targets: Vec<PathBuf>,
    /// The terms that you offer them under, as an SPDX identifier [default: none stated]
    #[arg(long, value_name = "SPDX")]
    pub license: Option<String>,
    #[command(flatten)]
    pub remote: RemoteArgs,
    #[command(flatten)]
    pub solver: SolverArgs,
}

pub fn run(args: Args, call: Call) -> Result<Status> {
    let request =
        Request { targets: args.targets, license: args.license, remote: args.remote.into() };
    call.solver(args.solver).show(|job| publish(job, &request))
}
