//! `oath mutate`.

use oath_render::Status;
use oath_workspace::{Result, operations::mutate::mutate};

use crate::{
    call::Call,
    flags::{EffortArg, SolverArgs},
};

/// Break a function in small ways, and count how many its properties notice
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  oath mutate reverse\n  oath mutate --all --prove")]
pub struct Args {
    /// The functions to mutate
    #[arg(required_unless_present = "all", conflicts_with = "all", value_name = "NAME")]
    pub names: Vec<String>,
    /// Mutate every function that has properties
    #[arg(long)]
    pub all: bool,
    /// Sort the survivors: refuted by the spec, equivalent, or a gap in the spec
    #[arg(long)]
    pub prove: bool,
    /// How long to search for each proof
    #[arg(long, value_enum, default_value = "quick", requires = "prove")]
    pub effort: EffortArg,
    #[command(flatten)]
    pub solver: SolverArgs,
}

pub fn run(args: Args, call: Call) -> Result<Status> {
    let (names, prove) =
        ((!args.all).then_some(&*args.names), args.prove.then(|| args.effort.into()));
    call.solver(args.solver).show(|job| mutate(job, names, prove))
}
