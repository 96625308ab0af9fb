//! `oath reserve`, `oath delegate` and `oath authority`.

use oath_registry::PublicKey;
use oath_render::Status;
use oath_workspace::{
    Result,
    operations::namespace::{self, Grant},
};

use crate::{call::Call, remote::RemoteArgs};

/// Claim a prefix, so that only your key publishes under it
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  oath reserve 'team/*' --remote https://registry.example.org")]
pub struct ReserveArgs {
    /// A pattern such as team/*
    pub namespace: String,
    #[command(flatten)]
    pub remote: RemoteArgs,
}

/// Let another key publish in your namespace, or revoke that
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  oath delegate 'team/*' --to $(cat ci.pub) --scope 'team/nightly/*'
  oath delegate 'team/*' --to $(cat ci.pub) --revoke")]
pub struct DelegateArgs {
    /// A pattern that you hold
    pub namespace: String,
    /// The other key, in hex
    #[arg(long, value_name = "PUBKEY")]
    pub to: PublicKey,
    /// Only this name, or the names under this pattern
    #[arg(long, value_name = "NAME", conflicts_with = "revoke")]
    pub scope: Option<String>,
    /// Take the permission back
    #[arg(long)]
    pub revoke: bool,
    #[command(flatten)]
    pub remote: RemoteArgs,
}

/// Show who may publish a name, or under a prefix
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Example:\n  oath authority team/sort --remote https://registry.example.org"
)]
pub struct AuthorityArgs {
    /// A name, or a pattern such as team/*
    pub name: String,
    #[command(flatten)]
    pub remote: RemoteArgs,
}

pub fn reserve(args: ReserveArgs, call: Call) -> Result<Status> {
    let remote = args.remote.instead_of_store(&call);
    call.show(|job| namespace::reserve(job, &remote, &args.namespace))
}

pub fn delegate(args: DelegateArgs, call: Call) -> Result<Status> {
    let DelegateArgs { namespace, to, scope, revoke, remote } = args;
    let remote = remote.instead_of_store(&call);
    call.show(|job| namespace::delegate(job, &remote, &Grant { namespace, to, scope, revoke }))
}

pub fn authority(args: AuthorityArgs, call: Call) -> Result<Status> {
    let remote = args.remote.instead_of_store(&call);
    call.show(|job| namespace::authority(job, &remote, &args.name))
}
