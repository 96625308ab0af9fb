//! `oath provenance`.

use std::path::PathBuf;

use oath_render::{Status, emit};
use oath_workspace::{Result, operations::provenance::provenance};

use crate::call::Call;

/// Show what a built executable says it was made from, without running it
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  oath provenance ./greet\n  oath provenance ./greet | sha256sum"
)]
pub struct Args {
    /// A file that `oath build` wrote
    pub file: PathBuf,
}

pub fn run(args: Args, call: Call) -> Result<Status> {
    emit(&provenance(&args.file)?, call.json)
}
