//! Proves and explains the properties of a draft. Only the goal cache keeps anything of it.

use std::{collections::BTreeSet, fmt::Write};

use oath_prover::{Effort, Event, PropertyId, Request, Verdict, explain::Inquiry};
use serde::{Deserialize, Serialize};

use super::{Draft, key, skeleton};
use crate::{
    codebase::Codebase,
    error::Result,
    explaining::{Options, Scribe, Why},
    hints,
    job::Job,
    layout::{laid_out, write_sentence},
    operations::prove,
    project::overlay,
    proving::{Row, RowVerdict, Selection},
    snapshot::Snapshot,
    solver::SolverSettings,
    vacuity,
    workspace::{Settings, Workspace},
};

/// What is known of one property. A later finding replaces an earlier one with its key.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finding {
    /// That of its [`Stated`](super::Stated).
    pub key: String,
    pub name: String,
    pub mark: Mark,
    /// The verdict in a few words.
    pub standing: String,
    /// The counterexample or the failing branch, as `why` prints it. It comes after the verdict.
    pub details: Option<String>,
    /// The suggested lemmas as source, after the functions that they need.
    pub lemmas: Option<String>,
    /// A `proof` form to fill in.
    pub skeleton: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Mark {
    Proven,
    Vacuous,
    Refuted,
    Open,
}

impl Finding {
    fn of(key: String, row: &Row) -> Self {
        let mark = match row.verdict {
            RowVerdict::Proven { .. } if row.vacuous => Mark::Vacuous,
            RowVerdict::Proven { .. } => Mark::Proven,
            RowVerdict::Refuted { .. } => Mark::Refuted,
            RowVerdict::NoVerdict { .. } => Mark::Open,
        };
        let (name, standing) = (row.name(), row.standing());
        Self { key, name, mark, standing, details: None, lemmas: None, skeleton: None }
    }
}

/// Settles the properties of `draft` whose keys are `wanted`, and then explains those not proven.
/// `start` is given the job before any solver runs.
pub fn find(
    draft: &Draft,
    wanted: &BTreeSet<String>,
    (solver, effort): (SolverSettings, Effort),
    start: impl FnOnce(&Job),
    send: &(dyn Fn(Finding) + Sync),
) -> Result<()> {
    let settings =
        Settings { store: Some(draft.store.clone()), lock: None, store_only: true, solver };
    let job = Job::new(Workspace::open(settings)?, "", |_| ());
    start(&job);
    let result = settle(draft, wanted, effort, &job, send);
    job.release_solvers();
    result
}

fn settle(
    draft: &Draft,
    wanted: &BTreeSet<String>,
    effort: Effort,
    job: &Job,
    send: &(dyn Fn(Finding) + Sync),
) -> Result<()> {
    let codebase =
        Codebase::new(job, overlay::apply(Snapshot::read(job.store())?, &draft.inputs()?)?);
    let (program, farm, mut selection) = (&codebase.program, &*job.farm()?, Selection::default());
    for (id, naming, ..) in draft.stated(program) {
        if wanted.contains(&key(id, naming)) {
            selection.add_property(id, &naming.name);
        }
    }
    let namings = |id: PropertyId| {
        selection.names_of(id).iter().filter_map(|name| Some(program.names.get(name)?.1))
    };
    let options = Options::new(prove::Options { effort, deadline: None, author: &job.author });
    let request = || prove::request_unsaved(&codebase, &selection, &options.run);
    let tell = |outcome: &oath_prover::Outcome, vacuous: bool| {
        for naming in namings(outcome.property).filter(|_| !farm.has_stopped()) {
            let row = Row { vacuous, ..Row::new(program, naming, outcome) };
            send(Finding::of(key(outcome.property, naming), &row));
        }
    };

    let mut suspicions = Vec::new();
    let outcomes = oath_prover::prove(request()?, farm, &mut |event| match event {
        Event::Settled(outcome) if outcome.target => match vacuity::suspect(&program.env, &outcome)
        {
            Some(suspicion) => suspicions.push(suspicion),
            None => tell(&outcome, false),
        },
        _ => {}
    });
    let suspects = BTreeSet::from_iter(suspicions.iter().map(|(id, _)| *id));
    let vacuous = vacuity::confirmed(&program.env, suspicions, farm, None);
    for outcome in outcomes.iter().filter(|outcome| suspects.contains(&outcome.property)) {
        tell(outcome, vacuous.contains(&outcome.property));
    }

    let unproven = outcomes.iter().filter(|it| !matches!(it.verdict, Verdict::Proven(_)));
    let targets: Vec<_> = unproven.map(|outcome| outcome.property).collect();
    if !targets.is_empty() && !farm.has_stopped() {
        let (request, hints) = (Request { targets, ..request()? }, hints::all(&codebase)?);
        oath_prover::explain::explain(request, Inquiry::default(), farm, &mut |_| (), &|found| {
            let id = found.outcome.property;
            let hints =
                Vec::from_iter(hints.iter().filter(|it| it.target == id).map(|it| &it.lemma));
            let program = &*program.with_helpers(&found.helpers);
            for naming in namings(id).filter(|_| !farm.has_stopped()) {
                let scribe = Scribe::new(program, naming, &found, &hints, false);
                let Ok(why) = scribe.why(&options, false, farm) else { continue };
                send(Finding {
                    details: Some(details(&why)),
                    lemmas: lemmas(&why),
                    skeleton: skeleton::of(program, naming, id, &why),
                    ..Finding::of(key(id, naming), &why.row)
                });
            }
        });
    }
    farm.broken().map_or(Ok(()), |error| Err(error.into()))
}

fn details(why: &Why) -> String {
    let mut text = String::new();
    _ = write_sentence(&mut text, "", &why.diagnosis.summary);
    _ = write!(text, "{}", why.failure());
    text
}

fn lemmas(why: &Why) -> Option<String> {
    let forms = why.suggestions.iter().filter_map(|it| why.statements[it.statement].lemma.as_ref());
    let forms = Vec::from_iter(forms.map(|form| laid_out(form, 0))).join("\n\n");
    let all = [why.helpers_for(&forms), vec![&forms]].concat().join("\n\n");
    Some(all).filter(|_| !forms.is_empty())
}
