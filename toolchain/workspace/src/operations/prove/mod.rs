//! Proves or refutes stored properties, and saves each verdict as it arrives.

mod nearby;
pub(crate) mod recent;
pub(crate) mod save;

mod targets;

use std::{
    collections::BTreeSet,
    path::PathBuf,
    time::{Duration, Instant},
};

use oath_kernel::lang::Term;
use oath_prover::{Effort, Event, PropertyId, Timeline, Verdict};
use oath_scheduler::Farm;
use oath_store::notes::Book;
use oath_syntax::value_to_term;
use oath_testing::{Outcome, Run};
use serde::de::IgnoredAny;

use crate::{
    codebase::Codebase,
    error::Result,
    excerpt, hints,
    job::{self, Job, Progress},
    last_run::LastRun,
    outdated::Finder,
    proving::{Proved, Selection, unneeded},
    vacuity,
};
use targets::Targets;

#[derive(Clone, Debug, Default)]
pub struct Request {
    /// `NAME` or `NAME.PROPERTY`.
    pub names: Vec<String>,
    /// As `names`, but each may also be a file or a folder of sources.
    pub targets: Vec<PathBuf>,
    /// Whether every property is meant.
    pub all: bool,
    pub effort: Effort,
    pub time_limit: Option<Duration>,
}

/// Sends [`job::Event::Verdicts`] as they arrive, and saves each.
pub fn prove(job: &Job, request: &Request) -> Result<Proved> {
    let (effort, deadline) = (request.effort, job.within(request.time_limit));
    let mut reading = job.clone();
    reading.tests_end = request.time_limit.and(deadline);
    let options = Options { effort, deadline, author: &job.author };
    let nearby = nearby::select(job, request, &options)?;
    let Targets { codebase, selection, unspecified } =
        nearby.map_or_else(|| targets::select(&reading, request), Ok)?;
    let mut proved = settle(&codebase, &selection, &options, &*job.farm()?, job)?;
    proved.unspecified = unspecified;
    excerpt::refresh_index(&codebase.store);
    Ok(proved)
}

pub(crate) struct Options<'a> {
    pub(crate) effort: Effort,
    pub(crate) deadline: Option<Instant>,
    pub(crate) author: &'a str,
}

/// Proves `selection`, starting from the store's plans and counterexamples and adding to them.
pub(crate) fn settle(
    codebase: &Codebase,
    selection: &Selection,
    options: &Options,
    farm: &Farm,
    job: &Job,
) -> Result<Proved> {
    let (started, recent) = (Instant::now(), &job.workspace.recent);
    let (mut properties, mut subject, total) = (Vec::new(), String::new(), selection.rows());
    let mut settled = Vec::new();
    let (env, mut suspicions, mut held) = (&codebase.program.env, Vec::new(), Vec::new());
    let mut show = |event: &Event| {
        match event {
            Event::Working(id) => {
                let naming = codebase.program.naming(id.definition);
                subject = format!("{}.{}", naming.name, naming.prop_name(id.index));
            }
            Event::Settled(outcome) if outcome.target => {
                let rows = selection.rows_of(&codebase.program, outcome);
                // Once the farm stops, every open property is settled at once, and that is no news.
                let is_news = !(farm.has_stopped() && matches!(outcome.verdict, Verdict::Open(_)));
                // A verdict that may be vacuous waits until that is known.
                if let Some(suspicion) = vacuity::suspect(env, outcome) {
                    suspicions.push(suspicion);
                    held.extend(
                        (properties.len()..).zip(&rows).map(|(at, _)| (outcome.property, at)),
                    );
                } else if is_news {
                    job.emit(job::Event::Verdicts(&rows));
                }
                properties.extend(rows);
                settled.extend(outcome.target.then(|| outcome.clone()));
            }
            _ => return,
        }
        job.report(Progress { stage: "proving", done: properties.len(), total, subject: &subject });
    };
    let mut timeline = None;
    let second = job.second_solver(farm, false)?;
    match recent.recall(codebase, &selection.targets(), farm).filter(|_| second.is_none()) {
        Some(outcomes) => outcomes.into_iter().for_each(|outcome| show(&Event::Settled(outcome))),
        None => {
            let request = oath_prover::Request {
                timeline: Some(timeline.insert(Timeline::since(started))),
                second_solver: second.as_deref(),
                ..request(codebase, selection, options)?
            };
            let outcomes = save::in_background(codebase, options.author, farm, |save| {
                oath_prover::prove(request, farm, &mut |event| {
                    show(&event);
                    save(event);
                })
            })?;
            if let Some(error) = farm.broken() {
                return Err(error.into());
            }
            recent.remember(codebase, outcomes);
        }
    }
    let vacuous = vacuity::confirmed(env, suspicions, farm, options.deadline);
    for (id, at) in held {
        properties[at].vacuous = vacuous.contains(&id);
        job.emit(job::Event::Verdicts(&properties[at..=at]));
    }
    let mut proved = Proved::new(properties, farm, started.elapsed());
    proved.unused = unneeded(&codebase.program, settled.iter(), !codebase.is_excerpt);
    proved.solver.second_version = second.as_ref().map(|second| second.version().to_owned());
    proved.disputed = second.is_some_and(|second| second.warning().is_some());
    // A run that found everything on record would only erase the one that did the work.
    let is_telling = |_: &Timeline| {
        !subject.is_empty() || !codebase.is_excerpt && LastRun::recall(codebase, farm).is_none()
    };
    if let Some(timeline) = timeline.filter(is_telling) {
        LastRun::new("oath prove", timeline, proved.elapsed).remember(codebase, farm);
    }
    let mut finder = Finder::new(codebase);
    let names = BTreeSet::from_iter(selection.names()).into_iter();
    let old_callees = names.filter_map(|name| Some((name.clone(), finder.old_callee(name)?)));
    proved.old_callees = old_callees.collect();
    Ok(proved)
}

/// The request for `selection`, with the store's plans, counterexamples and hints.
pub(crate) fn request<'a>(
    codebase: &'a Codebase,
    selection: &Selection,
    options: &Options,
) -> Result<oath_prover::Request<'a>> {
    let count = || codebase.store.notes::<IgnoredAny>(Book::Proofs);
    let notes = (!codebase.is_excerpt).then(count).transpose()?;
    let mut transaction = codebase.store.begin()?;
    transaction.check_journal()?;
    if notes.is_some_and(|notes| notes.superseded > notes.records.len()) {
        transaction.compact(Book::Proofs)?;
    }
    transaction.commit()?;
    request_unsaved(codebase, selection, options)
}

/// The same for a run whose results are not saved, so that the store is only read.
pub(crate) fn request_unsaved<'a>(
    codebase: &'a Codebase,
    selection: &Selection,
    options: &Options,
) -> Result<oath_prover::Request<'a>> {
    Ok(oath_prover::Request {
        effort: options.effort,
        deadline: options.deadline,
        records: codebase.records()?,
        witnesses: witnesses(codebase, selection),
        hints: hints::for_prover(&hints::all(codebase)?),
        ..codebase.program.request(selection.targets())
    })
}

/// The recorded counterexamples, and those that the tests of a selected property find.
fn witnesses(codebase: &Codebase, selection: &Selection) -> Vec<(PropertyId, Vec<Term>)> {
    let program = &codebase.program;
    let from_tests = |PropertyId { definition, index }| {
        let prop = &program.props(definition)[index];
        let Outcome::Falsified(values) =
            Run::standard(definition).test(&program.env, index, prop).outcome
        else {
            return None;
        };
        values
            .iter()
            .zip(&prop.binders)
            .map(|(value, ty)| value_to_term(&program.env, value, ty))
            .collect()
    };
    let mut witnesses = Vec::new();
    for (&definition, meta) in &codebase.metas {
        for index in 0..program.props(definition).len() {
            let id = PropertyId { definition, index };
            let failed = || {
                !selection.names_of(id).is_empty()
                    && meta.guarantee.falsified.contains(&meta.prop_name(index))
            };
            let inputs = codebase
                .witness(definition, index)
                .or_else(|| failed().then(|| from_tests(id)).flatten());
            witnesses.extend(inputs.map(|inputs| (id, inputs)));
        }
    }
    witnesses
}
