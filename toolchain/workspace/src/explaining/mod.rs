//! Asks the prover why properties have their verdicts, and reports in the author's names.

mod attempts;
mod branch;
mod diagnosis;
mod model;
mod render;
mod sides;
mod spell;
mod story;
mod transcripts;

use std::{
    collections::HashMap,
    path::Path,
    sync::atomic::{AtomicUsize, Ordering},
};

use oath_prover::{
    Event, Outcome, Request, Timeline, Verdict,
    explain::{Explanation, Inquiry},
};

use crate::{
    codebase::Codebase,
    error::Result,
    hints::{self, Hint},
    job::{Job, Progress},
    operations::{
        note,
        prove::{self, save},
    },
    proving::{Selection, SolverUse},
    vacuity,
};
pub(crate) use spell::Scribe;

pub use model::*;
pub use render::{false_on, inputs_text};

pub(crate) struct Options<'a> {
    pub run: prove::Options<'a>,
    /// Hints for this run alone.
    pub tried: Vec<Hint>,
    /// The binder to try induction on.
    pub induct: Option<usize>,
    pub budget: Option<u64>,
    /// Whether a proof is followed through other properties too.
    pub whole_tree: bool,
    /// Whether an open property's own goals are run again, for their times and replies.
    pub measure_failures: bool,
    /// Whether every attempt is shown and measured.
    pub all_attempts: bool,
    pub transcripts: Option<&'a Path>,
    pub timeline: Option<&'a Timeline>,
}

impl<'a> Options<'a> {
    pub fn new(run: prove::Options<'a>) -> Self {
        Self {
            run,
            tried: Vec::new(),
            induct: None,
            budget: None,
            whole_tree: false,
            measure_failures: false,
            all_attempts: false,
            transcripts: None,
            timeline: None,
        }
    }
}

impl Why {
    /// For a proven property whose guard no input passes.
    pub(crate) fn mark_vacuous(&mut self) {
        (self.row.vacuous, self.diagnosis) = (true, diagnosis::vacuous());
    }
}

/// Settles and saves `selection` as `prove` does, and explains each of its properties.
pub(crate) fn explain(
    codebase: &Codebase,
    selection: &Selection,
    mut options: Options,
    job: &Job,
) -> Result<Explained> {
    let (program, farm) = (&codebase.program, &*job.farm()?);
    options.transcripts.map(transcripts::make_folder).transpose()?;
    let notes = note::by_subject(&codebase.store, program)?;
    let (mut hints, is_trying) = (hints::all(codebase)?, !options.tried.is_empty());
    hints.append(&mut options.tried);
    let request = Request {
        hints: hints::for_prover(&hints),
        timeline: options.timeline,
        ..prove::request(codebase, selection, &options.run)?
    };
    let mut hints_of: HashMap<_, Vec<_>> = HashMap::new();
    hints.iter().for_each(|hint| hints_of.entry(hint.target).or_default().push(&hint.lemma));

    let (total, explained) = (request.targets.len(), AtomicUsize::new(0));
    let spell = |explanation: Explanation| {
        let id = explanation.outcome.property;
        let hints = hints_of.get(&id).map_or(&[][..], Vec::as_slice);
        let namings = selection.names_of(id).iter().filter_map(|name| program.names.get(name));
        let program = &*program.with_helpers(&explanation.helpers);
        let whys = namings.map(|(_, naming)| {
            Scribe::new(program, naming, &explanation, hints, total > 1)
                .why(&options, is_trying, farm)
        });
        let whys: Result<Vec<_>> = whys.collect();
        let done = explained.fetch_add(1, Ordering::Relaxed) + 1;
        job.report(Progress { stage: "explaining", done, total, subject: "" });
        let suspicion = vacuity::suspect(&program.env, &explanation.outcome);
        (explanation.outcome, explanation.records, (id, suspicion, whys))
    };
    let Options { induct, budget, whole_tree, .. } = options;
    let results = save::in_background(codebase, options.run.author, farm, |save| {
        let (mut done, mut saved) = (0, Vec::new());
        let mut listen = |event: Event| {
            let mut is_final = true;
            if let Event::Settled(Outcome { target: true, property, verdict, .. }) = &event {
                done += 1;
                // Steering may yet settle what the run leaves open.
                is_final = !matches!(verdict, Verdict::Open(_));
                saved.extend(is_final.then_some(*property));
            }
            let stage = if done < total { "proving" } else { "explaining" };
            job.report(Progress { stage, done: done % total.max(1), total, subject: "" });
            if is_final {
                save(event);
            }
        };
        let inquiry = Inquiry { induct, budget, whole_tree };
        let results = oath_prover::explain::explain(request, inquiry, farm, &mut listen, &spell);
        saved.sort_unstable();
        let finish = |(outcome, records, whys): (Outcome, Vec<_>, _)| {
            if saved.binary_search(&outcome.property).is_err() {
                records.into_iter().map(Event::Record).for_each(save);
                save(Event::Settled(outcome));
            }
            whys
        };
        results.into_iter().map(finish).collect::<Vec<_>>()
    })?;
    if let Some(error) = farm.broken() {
        return Err(error.into());
    }
    let suspicions = results.iter().filter_map(|(_, suspicion, _)| suspicion.clone()).collect();
    let vacuous = vacuity::confirmed(&program.env, suspicions, farm, options.run.deadline);
    let mut properties = Vec::new();
    for (id, _, whys) in results {
        for mut why in whys? {
            if vacuous.contains(&id) {
                why.mark_vacuous();
            }
            properties.push(why);
        }
    }
    properties.sort_by_cached_key(|why| (why.row.definition.clone(), why.row.property.clone()));
    for why in &mut properties {
        let subjects = [why.row.name(), why.row.definition.clone()];
        why.notes =
            subjects.iter().filter_map(|subject| notes.get(subject)).flatten().cloned().collect();
    }
    Ok(Explained {
        format: "oath-why/1",
        solver: SolverUse::of(farm),
        properties,
        interrupted: farm.is_cancelled(),
        shows_attempts: options.all_attempts || options.transcripts.is_some(),
    })
}
