//! `oath zone`.

use oath_law::Zone;
use oath_render::Status;
use oath_workspace::{Result, operations::zone};

use crate::{
    call::Call,
    flags::{Author, LockArg, SolverArgs},
};

/// Show or change how strictly oath.toml has each function checked
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  oath zone list
  oath zone promote 'fee-*' --to critical
  oath zone demote refund --reason 'being rewritten'")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(Debug, clap::Subcommand)]
enum Action {
    /// Show each function's zone
    List(LockArg),
    /// Move functions to a higher zone, if they meet all of its rules
    Promote(Move),
    /// Move functions to a lower zone
    Demote(Move),
}

#[derive(Debug, clap::Args)]
struct Move {
    /// A function, or a pattern in which * stands for any text
    pattern: String,
    /// draft, hardened or critical [default: the next one]
    #[arg(long, value_name = "ZONE")]
    to: Option<Zone>,
    /// Why, for the journal
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
    #[command(flatten)]
    at: LockArg,
    #[command(flatten)]
    author: Author,
    #[command(flatten)]
    solver: SolverArgs,
}

pub fn run(args: Args, call: Call) -> Result<Status> {
    let is_up = matches!(args.action, Action::Promote(_));
    match args.action {
        Action::List(at) => call.at(at).show(zone::list),
        Action::Promote(args) | Action::Demote(args) => {
            let request = zone::Move { pattern: args.pattern, to: args.to, reason: args.reason };
            let relocate = if is_up { zone::promote } else { zone::demote };
            call.solver(args.solver).by(args.author).at(args.at).show(|job| relocate(job, &request))
        }
    }
}
