//! `oath publish`.

use std::path::PathBuf;

use oath_render::Status;
use oath_workspace::{
    Result,
    operations::publish::{Request, publish},
};

use crate::{call::Call, flags::SolverArgs, remote::RemoteArgs};

/// Sign definitions and publish them, to a registry or else to the store
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  oath publish lists.oath --license MIT --remote https://registry.example.org
  oath publish team/sort --dry-run --key team.key --remote https://registry.example.org")]
pub struct Args {
    /// A stored name, or a file or folder to publish every definition of
    #[arg(required = true, value_name = "TARGET")]
    pub targets: Vec<PathBuf>,
    /// The terms that you offer them under, as an SPDX identifier [default: none stated]
    #[arg(long, value_name = "SPDX")]
    pub license: Option<String>,
    /// Say what would happen to each name, and change nothing
    #[arg(long)]
    pub dry_run: bool,
    #[command(flatten)]
    pub remote: RemoteArgs,
    #[command(flatten)]
    pub solver: SolverArgs,
}

pub fn run(args: Args, call: Call) -> Result<Status> {
    let Args { targets, license, dry_run, remote, solver } = args;
    let request = Request { targets, license, dry_run, remote: remote.beside_store() };
    call.solver(solver).show(|job| publish(job, &request))
}
