//! `oath cross`.

use oath_render::Status;
use oath_workspace::{
    Result,
    operations::cross::{Options, cross},
};

use crate::{
    call::Call,
    flags::{Author, EffortArg, SolverArgs},
};

/// Check that two functions meet each other's properties
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  oath cross sort merge-sort\n  oath cross sort merge-sort --prove --record"
)]
pub struct Args {
    /// A function
    pub a: String,
    /// Another function of the same type
    pub b: String,
    /// Write the result to the journal
    #[arg(long)]
    pub record: bool,
    /// Also try to prove or refute each property that passes its tests
    #[arg(long)]
    pub prove: bool,
    /// How long to search for each proof
    #[arg(long, value_enum, default_value = "normal", requires = "prove")]
    pub effort: EffortArg,
    #[command(flatten)]
    pub author: Author,
    #[command(flatten)]
    pub solver: SolverArgs,
}

pub fn run(args: Args, call: Call) -> Result<Status> {
    let options = Options { prove: args.prove.then(|| args.effort.into()), record: args.record };
    call.solver(args.solver).by(args.author).show(|job| cross(job, [&args.a, &args.b], &options))
}
