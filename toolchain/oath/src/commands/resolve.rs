//! `oath resolve`.

use std::path::PathBuf;

use oath_render::Status;
use oath_workspace::{Result, operations::resolve::resolve};

use crate::{call::Call, remote::OriginArgs};

/// Write a lock: the hash of each stored name that a source file uses
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  oath resolve app.oath\n  oath resolve app.oath --from ../team/codebase"
)]
pub struct Args {
    /// A source file, or a folder of them
    pub file: PathBuf,
    /// The lock to write [default: FILE.lock]
    #[arg(short, long, value_name = "LOCK")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub origin: OriginArgs,
}

pub fn run(args: Args, call: Call) -> Result<Status> {
    let origin = args.origin.choice(call.names_store);
    call.show(|job| resolve(job, &args.file, args.output.as_deref(), &origin))
}
