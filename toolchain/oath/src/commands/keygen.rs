//! `oath keygen`.

use std::path::PathBuf;

use oath_render::{Status, emit};
use oath_workspace::{Result, operations::keygen::keygen};

use crate::call::Call;

/// Make a key with which to publish
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  oath keygen\n  oath keygen --out worker")]
pub struct Args {
    /// Write PREFIX.key and PREFIX.pub [default: ~/.oath/keys/default]
    #[arg(long, value_name = "PREFIX")]
    pub out: Option<PathBuf>,
}

pub fn run(args: Args, call: Call) -> Result<Status> {
    emit(&keygen(args.out)?, call.json)
}
