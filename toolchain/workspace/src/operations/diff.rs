//! What changed between two locks' promises.

use std::{collections::BTreeSet, path::PathBuf};

use oath_check::{Id, Instances, Lock, from_outside, implication, lock::Plans, same_results};
use oath_kernel::lang::{Env, Hash, Prop};
use oath_law::diff::{self, Changed, Strength};
use oath_prover::{Effort, PropertyId, Request};
use serde::Serialize;

use crate::{
    error::{Error, Result},
    gate::{Outcomes, Provers, is_aborted, is_proven},
    job::Job,
    program::Program,
    project::{self, Location, Project},
};

#[derive(Clone, Debug)]
pub struct Comparison {
    pub old: PathBuf,
    pub new: PathBuf,
    /// Sources that define the names in changed properties. None means the project beside `new`.
    pub sources: Vec<PathBuf>,
    pub effort: Effort,
}

#[derive(Debug, Serialize)]
pub struct Diff {
    format: &'static str,
    pub definitions: Vec<Changed>,
    /// Whether something that the old lock promised or showed may be gone.
    pub regressed: bool,
    #[serde(skip)]
    pub warning: Option<String>,
}

pub fn diff(job: &Job, request: &Comparison) -> Result<Diff> {
    let locks = [project::read_lock(&request.old)?, project::read_lock(&request.new)?];
    let unmoved = unmoved(&locks, request.effort, job)?;
    let (mut definitions, mut warning) = (diff::diff(&locks[0], &locks[1], &unmoved), None);
    if definitions.iter().any(|changed| changed.spec.is_some()) {
        match Project::load(&Location { lock: request.new.clone() }, &request.sources) {
            Ok(project) => weigh(&mut definitions, &locks, &project.program, request.effort, job)?,
            Err(error) if request.sources.is_empty() => {
                warning = Some(format!(
                    "warning: the prover compared no specs, for want of --sources: {error}"
                ));
            }
            Err(error) => return Err(error),
        }
    }
    let regressed = definitions.iter().any(Changed::is_regression);
    Ok(Diff { format: "oath-diff/1", definitions, regressed, warning })
}

/// The properties whose mentioned functions have new code that is proven to give the old results.
fn unmoved([old, new]: &[Lock; 2], effort: Effort, job: &Job) -> Result<BTreeSet<Id>> {
    let mut env = Env::new();
    let changed = old.properties.iter().filter(|(id, entry)| {
        new.properties.get(id).is_some_and(|now| now.promise != entry.promise)
    });
    let questions =
        changed.filter_map(|(id, _)| Some((id, same_results(&mut env, [old, new], id)?)));
    let questions = Vec::from_iter(questions.filter(|(_, asked)| !asked.is_empty()));
    if questions.is_empty() {
        return Ok(BTreeSet::new());
    }
    let target = |&definition: &Hash| PropertyId { definition, index: 0 };
    let targets = BTreeSet::from_iter(questions.iter().flat_map(|(_, asked)| asked).map(target));
    let outcomes = settle(Request { effort, ..Request::new(&env, Vec::from_iter(targets)) }, job)?;
    let is_shown = |asked: &[Hash]| asked.iter().all(|it| is_proven(&outcomes[&target(it)]));
    Ok(questions
        .into_iter()
        .filter(|(_, asked)| is_shown(asked))
        .map(|(id, _)| id.clone())
        .collect())
}

fn settle(request: Request, job: &Job) -> Result<Outcomes> {
    let outcomes = Provers::new(job)?.ask(request, "comparing", &mut Plans::default())?;
    match outcomes.values().any(is_aborted) {
        true => Err(Error::Refused("the solver failed while it compared the specs".to_owned())),
        false => Ok(outcomes),
    }
}

/// The properties that hold if `premises` imply each of `conclusions`, if all can be stated.
fn obligations(
    env: &mut Env,
    this: Hash,
    premises: &[Prop],
    conclusions: &[Prop],
) -> Option<Vec<PropertyId>> {
    let (subjects, outside) = (BTreeSet::from([this]), |prop| from_outside(prop, this));
    let assumed = Vec::from_iter(premises.iter().map(outside));
    let new = conclusions.iter().filter(|conclusion| !premises.contains(conclusion));
    new.map(|conclusion| {
        let definition =
            implication(env, &subjects, &assumed, &outside(conclusion), Instances::Arguments)?;
        Some(PropertyId { definition, index: 0 })
    })
    .collect()
}

/// Asks the prover, of each changed spec, whether the new implies the old and the old the new.
fn weigh(
    definitions: &mut [Changed],
    locks: &[Lock; 2],
    program: &Program,
    effort: Effort,
    job: &Job,
) -> Result<()> {
    let (mut env, mut questions) = (program.env.clone(), Vec::new());
    for changed in definitions.iter_mut().filter(|changed| changed.spec.is_some()) {
        let name = &changed.definition;
        let specs =
            locks.each_ref().map(|lock| diff::spec(lock, name, &program.env, &program.names));
        if let (Some(this), [Some(old), Some(new)]) = (program.names.hash(name), &specs) {
            let ways =
                [(new, old), (old, new)].map(|(from, to)| obligations(&mut env, this, from, to));
            questions.push((changed, ways));
        }
    }
    let targets: Vec<_> =
        questions.iter().flat_map(|(_, ways)| ways).flatten().flatten().copied().collect();
    if questions.is_empty() {
        return Ok(());
    }
    let outcomes = settle(Request { effort, ..Request::new(&env, targets) }, job)?;
    let is_shown = |way: Option<Vec<PropertyId>>| {
        way.is_some_and(|ids| ids.iter().all(|id| is_proven(&outcomes[id])))
    };
    for (changed, ways) in questions {
        changed.spec = Some(match ways.map(is_shown) {
            [true, true] => Strength::Equivalent,
            [true, false] => Strength::Stronger,
            [false, true] => Strength::Weaker,
            [false, false] => Strength::Undecided,
        });
    }
    Ok(())
}
