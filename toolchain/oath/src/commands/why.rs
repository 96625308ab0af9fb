//! `oath why`.

use std::{num::NonZero, path::PathBuf, time::Duration};

use oath_render::Status;
use oath_workspace::{
    Result,
    operations::why::{Request, why},
};

use crate::{
    call::Call,
    flags::{Author, EffortArg, SolverArgs, duration},
};

/// Say why a property has its verdict, and what to do next
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  oath why reverse.involution
  oath why reverse.involution --try '(prop unit [(xs (List Int))] (== (append xs (Nil)) xs))'
  oath why reverse --transcripts goals")]
pub struct Args {
    /// NAME or NAME.PROPERTY
    #[arg(required_unless_present = "all", conflicts_with = "all", value_name = "TARGET")]
    pub targets: Vec<String>,
    /// Explain every property of the project or the store
    #[arg(long, conflicts_with = "Steering")]
    pub all: bool,
    #[command(flatten)]
    pub steering: Steering,
    /// Also list and measure every goal that the solver was asked
    #[arg(long)]
    pub all_attempts: bool,
    /// Write each attempt as an .smt2 file, with the solver's reply beside it
    #[arg(long, value_name = "DIR")]
    pub transcripts: Option<PathBuf>,
    /// How long to search before a property is left open
    #[arg(long, value_enum, default_value = "normal")]
    pub effort: EffortArg,
    /// Explain with what is known after this long, such as 90s or 5m
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    pub time_limit: Option<Duration>,
    #[command(flatten)]
    pub author: Author,
    #[command(flatten)]
    pub solver: SolverArgs,
}

/// What to try on one property, beyond the usual search.
#[derive(Debug, clap::Args)]
pub struct Steering {
    /// Prove this lemma first and offer it: a (prop ...) form or NAME.PROPERTY. May be repeated
    #[arg(long = "try", value_name = "LEMMA")]
    pub lemmas: Vec<String>,
    /// Try induction on this variable of the property
    #[arg(long, value_name = "VAR")]
    pub induct: Option<String>,
    /// Give each goal that stays open this many of the solver's resource units
    #[arg(long, value_name = "N")]
    pub budget: Option<NonZero<u32>>,
}

pub fn run(args: Args, call: Call) -> Result<Status> {
    let Steering { lemmas, induct, budget } = args.steering;
    let request = Request {
        targets: (!args.all).then_some(args.targets),
        lemmas,
        induct,
        budget,
        all_attempts: args.all_attempts,
        transcripts: args.transcripts,
        effort: args.effort.into(),
        time_limit: args.time_limit,
    };
    call.solver(args.solver).by(args.author).within(args.time_limit).show(|job| why(job, &request))
}
