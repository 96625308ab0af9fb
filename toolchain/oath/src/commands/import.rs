//! `oath import`.

use std::path::PathBuf;

use oath_render::Status;
use oath_workspace::{Result, operations::import::import};

use crate::{
    call::Call,
    flags::{Author, SolverArgs},
};

/// Check a bundle, test its definitions again and store them
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  oath import sort.oathpkg && oath prove sort
  oath import https://example.org/sort.oathpkg --as their-sort")]
pub struct Args {
    /// The bundle: a file, or an http or https address
    #[arg(value_name = "PATH|URL")]
    pub source: PathBuf,
    /// The name for the exported definition [default: the exporter's]
    #[arg(long = "as", value_name = "NAME")]
    pub name: Option<String>,
    #[command(flatten)]
    pub author: Author,
    #[command(flatten)]
    pub solver: SolverArgs,
}

pub fn run(args: Args, call: Call) -> Result<Status> {
    call.solver(args.solver).by(args.author).show(|job| import(job, &args.source, args.name))
}
