//! `oath provenance`.

use std::path::PathBuf;

use oath_render::{Status, emit};
use oath_workspace::{Result, operations::provenance::provenance};

use crate::call::Call;

/// Show what a built executable or library says it was made from, without running it
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  oath provenance ./greet\n  oath provenance ./greet | sha256sum"
)]
pub struct Args {
    /// An executable or a crate that `oath build` wrote, or a shared library built from such a crate
    pub file: PathBuf,
}

pub fn run(args: Args, call: Call) -> Result<Status> {
    emit(&provenance(&args.file)?, call.json)
}
