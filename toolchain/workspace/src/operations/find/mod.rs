//! `oath find`: finds functions by what they promise.

mod implies;
mod stated;

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use oath_kernel::lang::Func;
use oath_syntax::{Form, Naming};

use super::prove::{EffortArg, duration};
use crate::{
    codebase::Codebase,
    error::{Error, Result},
    job::Job,
    output::{Status, emit},
    scratch::Scratch,
    solver::SolverArgs,
    sources,
};
pub use implies::{Options, by_proof};
pub use stated::{by_example, by_spec};

/// Find functions that state a law, or that provably obey it
#[derive(Debug, clap::Args)]
#[command(
    group = clap::ArgGroup::new("query").required(true),
    after_help = "\
A query file ends in a defn whose properties are the laws. Its body is ignored.

Examples:
  oath find rat-add
  oath find --spec query.oath
  oath find --implies query.oath --details --timeout 30s"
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
    /// Also list the candidates that were refuted or have no verdict, with the evidence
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

pub fn run(codebase: &Codebase, args: &Args, json: bool) -> Result<Status> {
    let read = |path: &Path| sources::read(&[path.to_owned()]);
    match (&args.implies, &args.spec) {
        (Some(path), _) => Job::in_terminal(&args.solver, json, |job| {
            let options = Options {
                details: args.details,
                timeout: args.timeout,
                effort: args.effort.into(),
            };
            by_proof(codebase, &read(path)?, &options, job)
        }),
        (_, Some(path)) => emit(&by_spec(codebase, &read(path)?)?, json),
        _ => emit(&by_example(codebase, args.name.as_deref().unwrap_or_default())?, json),
    }
}

/// The last of `forms`, and a program that has it and the helpers before it.
fn query<'a>(codebase: &'a Codebase, forms: &[Form]) -> Result<(Scratch<'a>, Func, Naming)> {
    codebase.all_names()?;
    let mut scratch = Scratch::new(codebase);
    let (admitted, rejected) = scratch.program.admit(forms);
    if let Some(rejected) = rejected {
        return Err(rejected.diagnostic.into());
    }
    // The query may have the name of a stored function, which must keep it.
    scratch.program.names = codebase.program.names.clone();
    for form in &admitted {
        if scratch.program.names.naming(&form.hash).is_none() {
            scratch.program.names.remember(form.hash, form.naming.clone());
        }
    }
    let query = admitted.last().and_then(|form| {
        let func = scratch.program.env.func(&form.hash).filter(|func| !func.props.is_empty())?;
        Some((func.clone(), form.naming.clone()))
    });
    let expected =
        || Error::Refused("a query must end in a defn with at least one property".to_owned());
    let (func, naming) = query.ok_or_else(expected)?;
    Ok((scratch, func, naming))
}
