//! `oath audit`.

use oath_kernel::lang::Hash;
use oath_render::Status;
use oath_workspace::{Result, operations::audit::audit};

use crate::{call::Call, remote::RemoteArgs};

/// Check a journal's chain, its signatures, and each publisher's authority
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  oath audit --store /srv/oath\n  oath audit --remote https://registry.example.org"
)]
pub struct Args {
    /// The head that an earlier audit printed, which the journal must still hold
    #[arg(long, value_name = "CHAIN")]
    pub since: Option<Hash>,
    #[command(flatten)]
    pub remote: RemoteArgs,
}

pub fn run(args: Args, call: Call) -> Result<Status> {
    let remote = args.remote.instead_of_store(&call);
    call.show(|job| audit(job, &remote, args.since))
}
