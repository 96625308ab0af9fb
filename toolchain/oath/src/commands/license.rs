//! `oath license`.

use oath_render::Status;
use oath_workspace::{Result, operations::license::license};

use crate::{call::Call, remote::RemoteArgs};

/// Derive what the signed licences of a definition and its dependencies permit
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  oath license sort\n  oath license team/sort --remote https://registry.example.org"
)]
pub struct Args {
    /// The definition. With a registry it is the registry's, or the store's if the registry has none
    pub name: String,
    #[command(flatten)]
    pub remote: RemoteArgs,
}

pub fn run(args: Args, call: Call) -> Result<Status> {
    call.show(|job| license(job, &args.name, &args.remote.beside_store()))
}
