//! The gate over a project: settles its properties, and has them judged against the lock and the base.
//!
//! Everything here takes a plain [`Request`] and returns plain results. It prints nothing.

mod base;
mod cost;
mod extra_checks;
mod git;
mod provers;
mod rows;
mod rules;
mod selection;
mod session;

use std::collections::{BTreeMap, BTreeSet};

use oath_check::{
    Accepted, Baseline, Breach, Change, Gate, Id, Lock, LockState, Report, Row, Solvers, Survey,
    Verdict,
    lock::{Acceptances, Entry, Plans},
    shard::Shard,
};
use oath_law::Law;
use oath_prover::Effort;

use crate::{error::Result, project::Project};
use session::Session;

pub use base::Base;
pub use provers::{Outcomes, Provers, is_aborted, is_cut_short, is_proven};
pub use selection::sources_hash;

/// How hard to check, and what else to fail.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    pub update: bool,
    pub frozen: bool,
    pub effort: Effort,
    pub require_proven: bool,
    /// Whether rules that the request leaves out need a second solver.
    pub confirm: bool,
    pub stability: u32,
    pub max_cost_growth: Option<f64>,
    pub shard: Option<Shard>,
}

/// All that decides a report, beside the solver.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub project: &'a Project,
    pub lock: &'a Lock,
    pub options: Options,
    /// Today's rules, to compare with the earlier ones. Whether they hold is judged afterwards.
    pub law: Option<&'a Law<'a>>,
    pub base: Option<&'a Base>,
    /// The definitions, properties and files to check. None means all.
    pub only: &'a [String],
    /// The reason with which to accept every breach.
    pub accept: Option<&'a str>,
    /// Proofs that were found outside a check, such as by `oath why`.
    pub found: Option<&'a Plans>,
}

impl<'a> Request<'a> {
    /// A check of the whole of `project`.
    pub fn new(project: &'a Project, lock: &'a Lock, options: Options) -> Self {
        Self { project, lock, options, law: None, base: None, only: &[], accept: None, found: None }
    }
}

/// The report, and the lock that describes the sources unless the report refuses an update.
pub fn check(request: Request, provers: &Provers) -> Result<(Report, Lock)> {
    let Request { project, lock, options, .. } = request;
    let (survey, version) = (&project.survey, provers.farm.version());
    let baseline = Baseline::new(survey, lock);
    let mut session = Session::new(request, &baseline, provers);
    let confirms = options.confirm || request.law.is_some_and(Law::needs_confirmation);
    session.second_solver = provers.job.second_solver(&provers.farm, confirms)?;
    let part = selection::Part::of(&session)?;
    let checked = session.check(&part.properties)?;
    let base = request.base.map(|base| base.describe(&checked, &session)).transpose()?;
    // The rows say all that is still needed, and the proofs are large.
    session.outcomes.clear();
    let gate = Gate {
        env: &project.program.env,
        names: &project.program.names,
        survey,
        lock,
        base: base.as_ref(),
        accept: request.accept,
        covers: &|id| part.covers(id),
    };
    let mut judgement = gate.judge(&checked, &mut &session)?;

    let solvers =
        Solvers { version: version.to_owned(), locked: lock.solver.clone(), remote: false };
    let mut report = Report::new(solvers);
    let law = request.law.filter(|_| part.has_rules);
    let rules = law.map_or_else(|| lock.rules.clone(), Law::recorded);
    if let Some(law) = law {
        report.law =
            rules::loosened(law, &project.rules.path, &rules, &gate, &mut judgement.accepted);
    }
    report.update_refused = options.update && (judgement.forgets || !report.law.is_empty());
    for row in &mut judgement.rows {
        explain_without_edit(row, &report.solver, options.update);
        if options.update {
            row.breaches.remove(&Breach::NotLocked);
        }
    }

    let deleted = baseline.deleted().map(|(id, _)| id).filter(|id| part.covers(id));
    let renamed = part.properties.iter().filter_map(|property| baseline.renamed_from(&property.id));
    let gone: BTreeSet<Id> = deleted.chain(renamed).cloned().collect();
    let mut entries = BTreeMap::new();
    // Collecting would sort a second copy of them all.
    entries.extend(checked.into_iter().map(|it| (it.property.id.clone(), it.entry)));
    let is_stale = !gone.is_empty()
        || judgement.rows.iter().any(|row| row.reproven)
        || entries.iter().any(|(id, new)| !is_recorded(lock, id, new))
        || judgement.accepted != lock.accepted
        || (request.only.is_empty()
            && (lock.solver.as_deref() != Some(version)
                || !has_shapes(lock, survey)
                || (!lock.is_first_format && (lock.rules != rules || lock.specs != survey.specs))));

    report.solver.remote = provers.farm.stats().remote > 0;
    report.lock = if is_stale { LockState::Stale } else { LockState::Current };
    report.shard = options.shard.map(|shard| selection::describe(shard, &request, version));
    report.base = request.base.map(|base| base.commit.clone());
    report.accepted = listed(&judgement.accepted, &judgement.rows, &part, &gate);
    report.properties = judgement.rows;
    report.settle();

    let new = Lock::new(survey, version, entries, session.plans);
    let new = Lock { rules, accepted: judgement.accepted, ..new };
    Ok((report, if request.only.is_empty() { new } else { lock.with_part(new, &gone) }))
}

/// The first format wrote one name for all the datatypes of a shape, so its types may read otherwise.
fn has_shapes(lock: &Lock, survey: &Survey) -> bool {
    let mut shapes = Lock::shapes(survey);
    for (name, shape) in shapes.iter_mut().filter(|_| lock.is_first_format) {
        shape.signature = lock.definitions.get(name).and_then(|old| old.signature.clone());
    }
    lock.definitions == shapes
}

/// The first format says less, and is no less current for that.
fn is_recorded(lock: &Lock, id: &Id, new: &Entry) -> bool {
    lock.properties.get(id).is_some_and(|old| match lock.is_first_format {
        true => *old == Entry { promise: None, says: old.says.clone(), ..new.clone() },
        false => old == new,
    })
}

/// The acceptances that this part answers for. A pull request's summary leaves out past changes.
fn listed(
    accepted: &Acceptances,
    rows: &[Row],
    part: &selection::Part,
    gate: &Gate,
) -> Vec<Accepted> {
    let checked = BTreeSet::from_iter(rows.iter().map(Row::name));
    let present = BTreeSet::from_iter(gate.survey.properties().map(|it| it.id.to_string()));
    let listed = accepted.iter().filter(|(key @ (subject, breach), acceptance)| {
        let is_past = gate.base.is_some_and(|base| base.accepted.get(key) == Some(acceptance));
        (checked.contains(subject) || (part.has_rules && !present.contains(subject)))
            && (breach.is_fault() || !is_past)
    });
    let listed = listed.map(|((subject, change), acceptance)| Accepted {
        subject: if *change == Breach::Rule { format!("rule {subject}") } else { subject.clone() },
        change: *change,
        reason: acceptance.reason.clone(),
        was: acceptance.was.clone(),
    });
    listed.collect()
}

/// Says why a proof is gone where no definition changed. Under another Z3 it may not be lost at all.
fn explain_without_edit(row: &mut Row, solvers: &Solvers, is_update: bool) {
    let is_gone = row.was == Some(Verdict::Proven) && row.verdict != row.was;
    if !is_gone || !row.causes.is_empty() || row.change == Change::Unchecked {
        return;
    }
    let cause = match solvers.other().filter(|_| row.change == Change::LostProof) {
        Some(locked) => {
            if !is_update {
                row.change = Change::Unchecked;
                row.breaches.remove(&Breach::LostProof);
            }
            format!("its plan is for Z3 {locked}, and does not replay under Z3 {}", solvers.version)
        }
        None => "no edited definition explains this; the lock's plan does not prove it".to_owned(),
    };
    row.details.insert(0, format!("cause: {cause}"));
}
