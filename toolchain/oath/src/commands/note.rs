//! `oath note`.

use std::path::PathBuf;

use oath_render::Status;
use oath_workspace::{
    Job, Result,
    operations::note::{Notebook, Tell},
};

use crate::{
    call::Call,
    flags::{Author, LockArg, SolverArgs},
};

/// Remember why a goal is hard, what was tried and what is assumed
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  oath note tell sort.stable 'needs a lemma about insert; deep effort does not help'
  oath note tell capability:debit 'the bank never retries' --topic retries
  oath note ask 'debit retries'
  oath note brief --lock oath-proofs.lock
  oath note explain sort
  oath note changes --since 120")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
    /// Look names up in the sources of this lock's project, instead of in the store
    #[arg(long, global = true, value_name = "FILE")]
    lock: Option<PathBuf>,
}

#[derive(Debug, clap::Subcommand)]
enum Action {
    /// Record a note, anchored to its subject's hash
    Tell {
        #[command(flatten)]
        tell: TellArgs,
        #[command(flatten)]
        author: Author,
        #[command(flatten)]
        solver: SolverArgs,
    },
    /// Find the verdicts and notes that have all of these words
    Ask {
        /// Names and keywords
        #[arg(required = true, value_name = "WORD")]
        question: Vec<String>,
        #[command(flatten)]
        solver: SolverArgs,
    },
    /// Show a newcomer the open goals, stale notes and conflicts
    Brief(SolverArgs),
    /// Show all that is known about one subject, replaced notes included
    Explain {
        /// NAME, NAME.PROPERTY or capability:NAME
        subject: String,
        #[command(flatten)]
        solver: SolverArgs,
    },
    /// Show what moved and what was noted
    Changes {
        /// Start after this position in the journal, which `brief` prints
        #[arg(long, value_name = "POSITION", default_value_t = 0)]
        since: u64,
    },
}

#[derive(Debug, clap::Args)]
#[group(skip)]
struct TellArgs {
    /// NAME, NAME.PROPERTY or capability:NAME
    subject: String,
    /// What a later reader should know
    text: String,
    /// The question that this answers, such as `retries`. Two answers to one conflict
    #[arg(long)]
    topic: Option<String>,
    /// A (prop ...) form that backs the note. It is proven or tested, and refused if false
    #[arg(long, value_name = "PROP")]
    claim: Option<String>,
    /// The number of an earlier note that this one takes the place of
    #[arg(long, value_name = "NUMBER")]
    replaces: Vec<u64>,
}

pub fn run(args: Args, call: Call) -> Result<Status> {
    let open: fn(&Job) -> Result<Notebook> = match args.lock {
        Some(_) => |job| Notebook::checked(job),
        None => |job| Notebook::open(job),
    };
    let call = call.at(LockArg { lock: args.lock });
    match args.action {
        Action::Tell {
            tell: TellArgs { subject, text, topic, claim, replaces },
            author,
            solver,
        } => {
            let tell = Tell { subject, text, topic, claim, replaces };
            call.solver(solver).by(author).show(|job| open(job)?.tell(&tell))
        }
        Action::Ask { question, solver } => {
            call.solver(solver).show(|job| open(job)?.ask(&question.join(" ")))
        }
        Action::Brief(solver) => call.solver(solver).show(|job| open(job)?.brief()),
        Action::Explain { subject, solver } => {
            call.solver(solver).show(|job| open(job)?.explain(&subject))
        }
        Action::Changes { since } => call.show(|job| open(job)?.changes(since)),
    }
}
