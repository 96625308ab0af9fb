//! `oath mutate`: measures how much a function's properties say, by breaking its body.

mod render;
mod sort;

use std::sync::atomic::{AtomicUsize, Ordering};

use oath_authoring::Score;
use oath_kernel::lang::{Def, Func, Hash};
use oath_prover::Effort;
use oath_store::Meta;
use oath_syntax::Naming;
use serde::Serialize;

use super::prove::EffortArg;
use crate::{
    codebase::Codebase,
    error::{Error, Result},
    job::{Job, Progress},
    program::Program,
    solver::SolverArgs,
};
pub use sort::Sorted;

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

#[derive(Debug, Serialize)]
pub struct Mutated {
    format: &'static str,
    pub definitions: Vec<Row>,
}

#[derive(Debug, Serialize)]
pub struct Row {
    pub name: String,
    pub hash: String,
    pub killed: usize,
    pub total: usize,
    /// How many of the survivors have a waiver.
    pub waived: usize,
    /// Whether the function itself fails a property, so that its mutants die for no merit of the spec.
    pub falsified: bool,
    pub survivors: Vec<Survivor>,
}

#[derive(Debug, Serialize)]
pub struct Survivor {
    pub hash: String,
    pub description: String,
    /// The mutant as source, without its properties.
    pub source: String,
    /// The reason given to `waive`.
    pub waiver: Option<String>,
    #[serde(flatten)]
    pub sorted: Option<Sorted>,
}

pub fn run(codebase: &Codebase, args: &Args, job: &Job) -> Result<Mutated> {
    let mut names = if args.all { codebase.names_with_properties()? } else { args.names.clone() };
    names.retain(|name| !args.all || codebase.callable(name).is_ok());
    mutate(codebase, &names, args.prove.then(|| args.effort.into()), job)
}

/// Scores `names` and records the scores. With an effort, it also sorts the survivors.
pub fn mutate(
    codebase: &Codebase,
    names: &[String],
    prove: Option<Effort>,
    job: &Job,
) -> Result<Mutated> {
    let targets = names
        .iter()
        .map(|name| codebase.callable(name).and(codebase.specified(name)))
        .collect::<Result<Vec<_>>>()?;
    let hashes: Vec<_> = targets.iter().map(|(hash, ..)| *hash).collect();
    let scores = score(&codebase.program, &hashes, job)?;
    record(codebase, &hashes, &scores)?;

    let scored = || targets.iter().zip(&scores);
    let mut definitions: Vec<_> = scored()
        .map(|((hash, func, naming), score)| row(codebase, *hash, func, naming, score))
        .collect();
    if let Some(effort) = prove {
        let mutants = scored().flat_map(|((hash, func, naming), score)| {
            score.survivors.iter().map(|(_, mutant)| (*hash, mutant.apply(func), *naming))
        });
        let sorted = sort::sort(codebase, mutants, effort, job)?;
        let survivors = definitions.iter_mut().flat_map(|row| &mut row.survivors);
        survivors.zip(sorted).for_each(|(survivor, sorted)| survivor.sorted = Some(sorted));
    }
    Ok(Mutated { format: "oath-mutate/1", definitions })
}

/// The score of each of `hashes`, which need not be stored.
pub fn score(program: &Program, hashes: &[Hash], job: &Job) -> Result<Vec<Score>> {
    let done = AtomicUsize::new(0);
    let tested = |hash, total| {
        let (done, subject) =
            (done.fetch_add(1, Ordering::Relaxed) + 1, &program.names.name(&hash));
        job.report(Progress { stage: "mutating", done, total, subject });
    };
    oath_authoring::score(&program.env, hashes, || job.may_run(job.deadline), tested)
        .ok_or(Error::Interrupted)
}

/// Scores are deterministic, so a repeated run writes nothing, and a read-only store will do.
fn record(codebase: &Codebase, hashes: &[Hash], scores: &[Score]) -> Result<()> {
    let counts =
        hashes.iter().zip(scores).map(|(hash, score)| (hash, (score.killed(), score.total)));
    let recorded = |hash| (codebase.metas[hash].mutants_killed, codebase.metas[hash].mutants_total);
    let changed: Vec<_> = counts.filter(|(hash, counts)| recorded(*hash) != *counts).collect();
    if changed.is_empty() {
        return Ok(());
    }
    let mut transaction = codebase.store.begin()?;
    for (hash, counts) in changed {
        let meta = transaction.meta(*hash)?;
        (meta.mutants_killed, meta.mutants_total) = counts;
    }
    Ok(transaction.commit()?)
}

/// The reason for which the mutant with this hash was waived.
pub fn waiver(meta: &Meta, mutant: Hash) -> Option<&str> {
    let waiver = meta.waived_mutants.iter().find(|waiver| waiver["hash"] == mutant.to_string())?;
    Some(waiver["reason"].as_str().unwrap_or_default())
}

fn row(codebase: &Codebase, hash: Hash, func: &Func, naming: &Naming, score: &Score) -> Row {
    let meta = &codebase.metas[&hash];
    let survivors = score.survivors.iter().map(|(hash, mutant)| {
        let bare = Def::Func(Func { props: Vec::new(), ..mutant.apply(func) });
        Survivor {
            hash: hash.to_string(),
            description: mutant.description.clone(),
            source: codebase.program.printer().def(&bare, naming),
            waiver: waiver(meta, *hash).map(str::to_owned),
            sorted: None,
        }
    });
    let survivors: Vec<_> = survivors.collect();
    Row {
        name: naming.name.clone(),
        hash: hash.to_string(),
        killed: score.killed(),
        total: score.total,
        waived: survivors.iter().filter(|survivor| survivor.waiver.is_some()).count(),
        falsified: !meta.guarantee.falsified.is_empty(),
        survivors,
    }
}
