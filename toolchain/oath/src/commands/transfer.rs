//! `oath transfer`.

use std::path::PathBuf;

use oath_registry::PublicKey;
use oath_render::Status;
use oath_workspace::{Result, operations::namespace::transfer, registry::KeyFile};

use crate::{call::Call, remote::RemoteArgs};

/// Hand a namespace to another key, with the signatures of both
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  oath transfer 'team/*' --to $(cat bob.pub) -o team.offer     # the holder
  oath transfer 'team/*' --accept team.offer --key bob.key     # then the recipient
  oath transfer 'team/*' --key old.key --recipient-key new.key")]
pub struct Args {
    /// A reserved pattern, such as team/*
    namespace: String,
    #[command(flatten)]
    step: Step,
    /// The offer that --to writes
    #[arg(short, long, value_name = "FILE", default_value = "transfer.offer")]
    #[arg(conflicts_with_all = ["accept", "recipient_key", "withdraw"])]
    output: PathBuf,
    #[command(flatten)]
    remote: RemoteArgs,
}

#[derive(Debug, clap::Args)]
#[group(required = true, multiple = false)]
struct Step {
    /// As the holder: write an offer to this key, in hex. Nothing changes yet
    #[arg(long, value_name = "PUBKEY")]
    to: Option<PublicKey>,
    /// As the recipient: sign this offer too, and take the namespace
    #[arg(long, value_name = "FILE")]
    accept: Option<PathBuf>,
    /// As the holder of both keys: hand it to the key in this file at once
    #[arg(long, value_name = "FILE")]
    recipient_key: Option<PathBuf>,
    /// As the holder: make every offer that has not been accepted void
    #[arg(long)]
    withdraw: bool,
}

pub fn run(Args { namespace, step, output, remote }: Args, call: Call) -> Result<Status> {
    let (remote, namespace) = (&remote.instead_of_store(&call), &namespace);
    match step {
        Step { to: Some(to), .. } => {
            call.show(|job| transfer::offer(job, remote, namespace, to, &output))
        }
        Step { accept: Some(file), .. } => {
            call.show(|job| transfer::accept(job, remote, namespace, &file))
        }
        Step { withdraw: true, .. } => call.show(|job| transfer::withdraw(job, remote, namespace)),
        Step { recipient_key, .. } => {
            call.show(|job| transfer::directly(job, remote, namespace, &KeyFile(recipient_key)))
        }
    }
}
