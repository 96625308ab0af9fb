//! `oath diff`: what changed between two locks' promises.

use std::{collections::BTreeSet, fmt, path::PathBuf};

use oath_check::{
    Id, Instances, Lock, from_outside, implication, lock::Plans, render::visible, same_results,
};
use oath_kernel::lang::{Env, Hash, Prop};
use oath_law::diff::{self, Change, Changed, Strength};
use oath_prover::{Effort, PropertyId, Request};
use serde::Serialize;

use super::{
    check::{ask, is_aborted, is_proven},
    prove::EffortArg,
};
use crate::{
    error::{Error, Result},
    gate::Outcomes,
    job::Job,
    output::{Count, Report, Status},
    program::Program,
    project::{self, LockArg, Project},
    solver::SolverArgs,
};

/// Compare what two proof locks promise
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Example:\n  git show main:oath-proofs.lock > old.lock\n  oath diff old.lock oath-proofs.lock"
)]
pub struct Args {
    /// The earlier lock
    old: PathBuf,
    /// The later lock
    new: PathBuf,
    /// Sources that define the names in changed properties [default: the project beside NEW]
    #[arg(long, value_name = "PATH")]
    sources: Vec<PathBuf>,
    /// How long to search for each implication
    #[arg(long, value_enum, default_value = "quick")]
    effort: EffortArg,
    #[command(flatten)]
    pub solver: SolverArgs,
}

#[derive(Debug, Serialize)]
pub struct Diff {
    format: &'static str,
    definitions: Vec<Changed>,
    /// Whether something that the old lock promised or showed may be gone.
    regressed: bool,
    #[serde(skip)]
    warning: Option<String>,
}

pub fn diff(args: &Args, job: &Job) -> Result<Diff> {
    let locks = [project::read_lock(&args.old)?, project::read_lock(&args.new)?];
    let unmoved = unmoved(&locks, args.effort.into(), job)?;
    let (mut definitions, mut warning) = (diff::diff(&locks[0], &locks[1], &unmoved), None);
    if definitions.iter().any(|changed| changed.spec.is_some()) {
        match Project::load(&LockArg { lock: args.new.clone() }, &args.sources) {
            Ok(project) => {
                weigh(&mut definitions, &locks, &project.program, args.effort.into(), job)?
            }
            Err(error) if args.sources.is_empty() => {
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
    let outcomes = ask(request, &*job.farm()?, "comparing", &mut Plans::default())?;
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

impl Report for Diff {
    fn status(&self) -> Status {
        if self.regressed { Status::Found } else { Status::Fine }
    }

    fn complaints(&self) -> Vec<String> {
        Vec::from_iter(self.warning.clone())
    }
}

fn lines(change: &Change) -> Vec<String> {
    let pair =
        |head: String, from, to| vec![head, format!("  was: {from}"), format!("  now: {to}")];
    vec![match change {
        Change::Added => "added".to_owned(),
        Change::Removed => "removed".to_owned(),
        Change::Renamed { from } => format!("renamed from {from}"),
        Change::Constructors => "its constructors changed".to_owned(),
        Change::Signature { from, to } => {
            return pair("its signature changed".to_owned(), from, to);
        }
        Change::CapabilityGained { capability } => format!("gains capability {capability}"),
        Change::CapabilityLost { capability } => format!("loses capability {capability}"),
        Change::PropertyAdded { property, says, verdict } => {
            format!("+ {property} ({}): {says}", verdict.words())
        }
        Change::PropertyDropped { property, says } => format!("- {property}: {says}"),
        Change::PropertyChanged { property, from, to } => {
            return pair(format!("~ {property}"), from, to);
        }
        Change::TermsChanged { property, definitions } => {
            format!("~ {property} speaks of {}, whose code changed", definitions.join(", "))
        }
        Change::ConstructorsMoved { property, datatype, how } => {
            format!("~ {property} speaks of {datatype}, whose constructors {how}")
        }
        Change::VerdictMoved { property, from, to } => {
            format!("{property}: {}, was {}", to.words().to_uppercase(), from.words())
        }
    }]
}

impl fmt::Display for Diff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for changed in &self.definitions {
            let mark = if changed.is_regression() { '✗' } else { '·' };
            let spec =
                changed.spec.map(|spec| format!("  spec: {}", format!("{spec:?}").to_uppercase()));
            writeln!(f, "{mark} {}{}", visible(&changed.definition), spec.unwrap_or_default())?;
            changed
                .changes
                .iter()
                .flat_map(lines)
                .try_for_each(|line| writeln!(f, "    {}", visible(&line)))?;
        }
        let regressed = self.definitions.iter().filter(|changed| changed.is_regression()).count();
        match self.definitions.len() {
            0 => writeln!(f, "no promise changed"),
            count => writeln!(
                f,
                "{} changed; {regressed} may promise less",
                Count(count, "definition", "definitions")
            ),
        }
    }
}
