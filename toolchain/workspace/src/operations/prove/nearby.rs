//! Proves a few names of a large store without reading the rest, where the rest plays no part.

use oath_prover::Verdict;

use super::{Options, Request, targets::Targets};
use crate::{
    codebase::Codebase, error::Result, excerpt::Needs, job::Job, proving::Selection, sources,
};

/// The targets in an excerpt of the store, if a run's first round settles them all.
///
/// That round replays what is on record, and otherwise sees only a definition's own dependencies.
/// Later ones borrow lemmas from the whole store. The farm remembers what this trial finds.
pub fn select(job: &Job, request: &Request, options: &Options) -> Result<Option<Targets>> {
    let Some((codebase, selection)) = excerpt(job, request) else { return Ok(None) };
    let trial =
        oath_prover::Request { most_rounds: 1, ..super::request(&codebase, &selection, options)? };
    let outcomes = oath_prover::prove(trial, &*job.farm()?, &mut drop);
    let is_settled = outcomes.iter().all(|outcome| !matches!(outcome.verdict, Verdict::Open(_)));
    Ok(is_settled.then(|| Targets { codebase, selection, unspecified: Vec::new() }))
}

/// `None` unless each target is plainly a stored name with properties, or one of those.
fn excerpt(job: &Job, request: &Request) -> Option<(Codebase, Selection)> {
    let is_path =
        |target: &std::path::PathBuf| target.exists() || sources::has_source_extension(target);
    (!request.all && !request.targets.iter().any(is_path)).then_some(())?;
    let targets = request.targets.iter().map(|target| target.to_str());
    let asked: Vec<&str> =
        request.names.iter().map(|name| Some(&**name)).chain(targets).collect::<Option<_>>()?;
    let codebase = Codebase::excerpt(job, &asked.join(" "), Needs::Proofs)?;
    let mut selection = Selection::default();
    let adds =
        |target: &&str| selection.add(&codebase.program, target).is_ok_and(|count| count > 0);
    asked.iter().all(adds).then_some((codebase, selection))
}
