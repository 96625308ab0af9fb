//! `oath export`.

use std::path::PathBuf;

use oath_render::Status;
use oath_workspace::{Result, operations::export::export};

use crate::call::Call;

/// Write a definition, all that it uses and their proofs to one file, a bundle
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  oath export sort\n  oath export sort -o dist/sort.oathpkg")]
pub struct Args {
    /// The definition
    pub name: String,
    /// The file to write [default: NAME.oathpkg]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

pub fn run(args: Args, call: Call) -> Result<Status> {
    call.show(|job| export(job, &args.name, args.output))
}
