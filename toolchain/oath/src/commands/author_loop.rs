//! `oath loop`.

use std::{num::NonZero, time::Duration};

use oath_render::{Status, Text, print};
use oath_workspace::{
    Result,
    operations::author_loop::{self, Request, Round},
};

use crate::{
    call::Call,
    flags::{Author, EffortArg, SolverArgs, duration},
};

/// Have a model or a script work on properties, and take only what keeps every promise
#[derive(Debug, clap::Args)]
#[command(after_help = "\
In each round the command gets a task (oath-task/1) on stdin, and prints Oath source.
The status is 0 if the target is proven in the end, and 2 if it is not.

Examples:
  oath loop sort --with 'python3 openai_author.py' --write
  oath loop sort.keeps-items --with ./author.sh --rounds 10 --time-limit 30m")]
pub struct Args {
    /// NAME for all of a function's properties, or NAME.PROPERTY for one
    pub target: String,
    /// The author, as a shell command
    #[arg(long = "with", value_name = "COMMAND")]
    pub command: String,
    /// How often to ask the author, at most
    #[arg(long, value_name = "N", default_value = "5")]
    pub rounds: NonZero<usize>,
    /// End the loop after this long, such as 30m
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    pub time_limit: Option<Duration>,
    /// Give up on one run of the command after this long
    #[arg(long, value_name = "DURATION", value_parser = duration, default_value = "10m")]
    pub reply_time: Duration,
    /// Rewrite the source files with what is taken
    #[arg(long)]
    pub write: bool,
    /// How long to search before a property is left open
    #[arg(long, value_enum, default_value = "normal")]
    pub effort: EffortArg,
    /// Who the journal says wrote the replies
    // It does not follow OATH_AUTHOR, or a person's name would stand under a model's code.
    #[arg(long, value_name = "NAME", default_value = "loop")]
    pub author: String,
    #[command(flatten)]
    pub solver: SolverArgs,
}

pub fn run(args: Args, call: Call) -> Result<Status> {
    let Args { target, command, time_limit, reply_time, write, .. } = args;
    let (rounds, effort) = (args.rounds.get(), args.effort.into());
    let request = Request { target, command, rounds, time_limit, reply_time, write, effort };
    let call = call.solver(args.solver).by(Author { author: Some(args.author) });
    // Output that fails here fails again for the summary, which reports it.
    let show = |round: &Round| _ = (!call.json).then(|| print(round.text()));
    call.show(|job| author_loop::run(job, &request, &show))
}
