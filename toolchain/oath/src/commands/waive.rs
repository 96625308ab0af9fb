//! `oath waive`.

use oath_render::Status;
use oath_workspace::{Result, operations::waive::waive};

use crate::{call::Call, flags::Author};

/// Record why no property needs to notice one of the changes that `mutate` makes
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  oath waive max 3fa91c 'equal arguments give the same result'")]
pub struct Args {
    /// The function
    pub name: String,
    /// The survivor's hash as `mutate` prints it, or at least four digits of it
    pub mutant: String,
    /// Why it may survive
    pub reason: String,
    #[command(flatten)]
    pub author: Author,
}

pub fn run(args: Args, call: Call) -> Result<Status> {
    call.by(args.author).show(|job| waive(job, &args.name, &args.mutant, &args.reason))
}
