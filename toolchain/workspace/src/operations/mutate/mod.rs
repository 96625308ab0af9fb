//! Measures how much a function's properties say, by breaking its body.

mod classify;

use std::sync::atomic::{AtomicUsize, Ordering};

use oath_authoring::Score;
use oath_kernel::lang::{Def, Func, Hash};
use oath_prover::Effort;
use oath_store::Meta;
use oath_syntax::Naming;
use serde::Serialize;

use crate::{
    codebase::Codebase,
    error::{Error, Result},
    job::{Job, Progress},
    program::Program,
};

pub use classify::Sorted;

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

/// Scores `names`, or with `None` all that can be, and records the scores. With an effort, it
/// also sorts the survivors.
pub fn mutate(job: &Job, names: Option<&[String]>, prove: Option<Effort>) -> Result<Mutated> {
    let codebase = &Codebase::to_update(job)?;
    let all = || {
        let names = codebase.names_with_properties()?.into_iter();
        Ok::<_, Error>(names.filter(|name| codebase.callable(name).is_ok()).collect())
    };
    let names = names.map_or_else(all, |names| Ok(names.to_vec()))?;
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
        let sorted = classify::sort(codebase, mutants, effort, job)?;
        let survivors = definitions.iter_mut().flat_map(|row| &mut row.survivors);
        survivors.zip(sorted).for_each(|(survivor, sorted)| survivor.sorted = Some(sorted));
    }
    Ok(Mutated { format: "oath-mutate/1", definitions })
}

/// The score of each of `hashes`, which need not be stored.
pub(crate) fn score(program: &Program, hashes: &[Hash], job: &Job) -> Result<Vec<Score>> {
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
pub(crate) fn waiver(meta: &Meta, mutant: Hash) -> Option<&str> {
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
