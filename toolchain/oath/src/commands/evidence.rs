//! `oath evidence`.

use std::path::PathBuf;

use oath_render::Status;
use oath_workspace::{Result, operations::evidence};

use crate::{
    call::Call,
    flags::{ConfirmArgs, KeyArg, LockArg, SolverArgs},
};

/// Write or verify a file that shows that the rules of oath.toml are met, or waive a rule
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  oath evidence export -o release.evidence
  oath evidence verify release.evidence --law oath.toml
  oath evidence waive fees-tested --reason 'the result is only displayed' --key release.key")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(Debug, clap::Subcommand)]
enum Action {
    /// Check the project and, if it passes, write its objects, plans, rules and waivers
    Export {
        /// The file to write
        #[arg(short, long, value_name = "FILE")]
        output: PathBuf,
        #[command(flatten)]
        at: LockArg,
        #[command(flatten)]
        solver: SolverArgs,
        #[command(flatten)]
        second: ConfirmArgs,
    },
    /// Replay a file's proofs and judge its rules again, with no store and no cache
    Verify {
        /// What `export` wrote
        file: PathBuf,
        /// Judge by this oath.toml and its signers, instead of the one in the file
        #[arg(long, value_name = "FILE")]
        law: Option<PathBuf>,
        #[command(flatten)]
        solver: SolverArgs,
        #[command(flatten)]
        second: ConfirmArgs,
    },
    /// Sign for what a criterion lacks today, and add the waiver to oath.toml
    Waive(Waive),
}

#[derive(Debug, clap::Args)]
struct Waive {
    /// Its name in [contract.criteria]
    criterion: String,
    /// Why the release may go without it
    #[arg(long, value_name = "TEXT")]
    reason: String,
    #[command(flatten)]
    key: KeyArg,
    #[command(flatten)]
    at: LockArg,
    #[command(flatten)]
    solver: SolverArgs,
    #[command(flatten)]
    second: ConfirmArgs,
}

pub fn run(args: Args, call: Call) -> Result<Status> {
    match args.action {
        Action::Export { output, at, solver, second } => {
            call.at(at).solver(solver).confirm(second).show(|job| evidence::export(job, &output))
        }
        Action::Verify { file, law, solver, second } => call
            .solver(solver)
            .confirm(second)
            .show(|job| evidence::verify(job, &file, law.as_deref())),
        Action::Waive(Waive { criterion, reason, key, at, solver, second }) => call
            .at(at)
            .solver(solver)
            .confirm(second)
            .show(|job| evidence::waive(job, &criterion, &reason, &key.into())),
    }
}
