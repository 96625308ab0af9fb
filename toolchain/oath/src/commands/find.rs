//! `oath find`.

use std::{path::PathBuf, time::Duration};

use oath_render::Status;
use oath_workspace::{
    Input, Result,
    operations::find::{self, Options},
};

use crate::{
    call::Call,
    flags::{EffortArg, SolverArgs, duration},
};

/// Find functions that state a law, provably obey it, or compute the same thing
#[derive(Debug, clap::Args)]
#[command(
    group = clap::ArgGroup::new("query").required(true),
    after_help = "\
A query file ends in a defn whose properties are the laws. Its body is ignored.

Examples:
  oath find rat-add
  oath find --spec query.oath
  oath find --implies query.oath --details --timeout 30s
  oath find --equiv reverse"
)]
pub struct Args {
    /// Find the functions that share a property with this one
    #[arg(group = "query")]
    pub name: Option<String>,
    /// Find the functions that state the query's properties, up to operand types
    #[arg(long, group = "query", value_name = "FILE")]
    pub spec: Option<PathBuf>,
    /// Find the functions of which the query's properties can be proven
    #[arg(long, group = "query", value_name = "FILE")]
    pub implies: Option<PathBuf>,
    /// Find the functions that give the same results as this one, and say if that is proven
    #[arg(long, group = "query", value_name = "NAME")]
    pub equiv: Option<String>,
    /// Also list the candidates that were ruled out or have no verdict, with the evidence
    #[arg(long, conflicts_with_all = ["name", "spec"])]
    pub details: bool,
    /// Leave without a verdict whatever is unsettled after this long, such as 30s
    #[arg(long, conflicts_with_all = ["name", "spec"], value_name = "DURATION", value_parser = duration)]
    pub timeout: Option<Duration>,
    /// How long to search for each proof
    #[arg(long, conflicts_with_all = ["name", "spec"], value_enum, default_value = "normal")]
    pub effort: EffortArg,
    #[command(flatten)]
    pub solver: SolverArgs,
}

pub fn run(args: Args, call: Call) -> Result<Status> {
    let (call, query) = (call.solver(args.solver), |path| Input::Paths(vec![path]));
    let options =
        Options { details: args.details, timeout: args.timeout, effort: args.effort.into() };
    match (args.implies, args.spec, args.equiv) {
        (Some(path), ..) => call.show(|job| find::by_proof(job, &query(path), &options)),
        (_, Some(path), _) => call.show(|job| find::by_spec(job, &query(path))),
        (.., Some(name)) => call.show(|job| find::by_behaviour(job, &name, &options)),
        _ => call.show(|job| find::by_example(job, &args.name.unwrap_or_default())),
    }
}
