//! The document that an author is given in each round.

use std::collections::BTreeSet;

use oath_check::{Id, lock::Recorded};
use oath_law::notes::Note;
use oath_prover::{Request, explain::Inquiry};
use oath_syntax::{Source, forms_of, library};
use serde::Serialize;

use super::{
    judge::Judge,
    report::{Outcome, Reason, Round, Verdict},
    version::{Standing, Version},
};
use crate::{
    codebase::Codebase,
    error::{Error, Result},
    explaining::{Branch, Kind, Options, Scribe, Trace, Why},
    hints,
    operations::{context, note, prove},
    paths::portable,
    proving::{Input, RowVerdict},
    snapshot::records,
    witness,
};

/// How much of the rest of a program is described.
const MOST_SPECS: usize = 200;
const SPEC_TOKENS: usize = 8_000;
/// A reply that was mostly noise must not fill every later task.
const MOST_REPLY_CHARS: usize = 20_000;

#[derive(Serialize)]
struct Task<'a> {
    format: &'static str,
    instructions: &'static str,
    round: usize,
    rounds: usize,
    targets: Vec<String>,
    changeable: &'a BTreeSet<String>,
    source: Vec<File<'a>>,
    specs: Vec<Spec<'a>>,
    rules: Option<&'a str>,
    properties: Vec<Goal>,
    notes: &'a [Note],
    history: Vec<Attempt<'a>>,
}

#[derive(Serialize)]
struct File<'a> {
    file: String,
    text: &'a str,
}

#[derive(Serialize)]
struct Spec<'a> {
    name: &'a str,
    text: &'a str,
}

#[derive(Serialize)]
struct Goal {
    #[serde(flatten)]
    verdict: Verdict,
    says: Option<String>,
    /// What `oath why` prints.
    why: String,
    counterexample: Option<Vec<Input>>,
    trace: Option<Trace>,
    branch: Option<Branch>,
}

#[derive(Serialize)]
struct Attempt<'a> {
    round: usize,
    reply: Option<String>,
    outcome: Outcome,
    reasons: &'a [Reason],
    proven: &'a [String],
    mended: &'a [String],
}

/// The parts of a task that no round changes.
pub struct Briefing {
    /// The positions of the texts that the targets reach, their own first.
    shown: Vec<usize>,
    specs: Vec<context::Section>,
    notes: Vec<Note>,
}

impl Briefing {
    pub fn new(judge: &Judge, codebase: &Codebase) -> Result<Self> {
        let (first, own) = (&judge.first, &judge.targets[0].definition);
        let (program, sources) = (first.program(), &first.loaded.sources);
        let reached = program.reached(program.names.get(own)).into_values().flatten();
        let reached = BTreeSet::from_iter(reached.map(|naming| &naming.name));
        let file_of = |name: &String| {
            let file = &first.survey().definitions.get(name).and(program.places.get(name))?.file;
            sources.iter().position(|source| source.name() == file)
        };
        let mut shown =
            Vec::from_iter(BTreeSet::from_iter(reached.iter().filter_map(|it| file_of(it))));
        shown.sort_by_key(|file| *file != judge.home.main);

        let is_unseen = |name: &String| file_of(name).is_none_or(|file| !shown.contains(&file));
        let mut others = Vec::from_iter(program.names.iter().map(|(_, it)| it.name.clone()));
        others.retain(is_unseen);
        others.sort_by_key(|name| !reached.contains(name));
        others.truncate(MOST_SPECS);
        let mut specs = context::context(judge.job, &others, Some(SPEC_TOKENS))?.definitions;
        specs.retain(|spec| is_unseen(&spec.name) && !spec.name.starts_with(library::PREFIX));

        let mut all = note::by_subject(&codebase.store, &codebase.program)?;
        let functions = judge.scope.changeable.iter().chain([own]).cloned();
        let subjects = judge.targets.iter().map(Id::to_string).chain(functions);
        let notes = subjects.filter_map(|subject| all.remove(&subject)).flatten().collect();
        Ok(Self { shown, specs, notes })
    }

    /// The task that follows `history`, as JSON.
    pub fn task(&self, judge: &Judge, history: &[Round], rounds: usize) -> Result<String> {
        let draft = &judge.draft;
        let is_edited = |at: &usize| {
            let [was, now] = [&judge.first, draft].map(|it| it.loaded.sources[*at].text());
            was != now && !self.shown.contains(at)
        };
        let edited = (0..draft.loaded.sources.len()).filter(is_edited);
        let sources = self.shown.iter().copied().chain(edited);
        let sources = Vec::from_iter(sources.map(|at| draft.loaded.sources[at].clone()));
        let specs = self.specs.iter().map(|spec| Spec { name: &spec.name, text: &spec.text });
        let open = judge.targets.iter().filter(|id| !draft.proves(id));
        let open = open.chain(judge.unproven_additions(draft));
        let task = Task {
            format: "oath-task/1",
            instructions: include_str!("instructions.txt"),
            round: history.len() + 1,
            rounds,
            targets: judge.targets.iter().map(Id::to_string).collect(),
            changeable: &judge.scope.changeable,
            source: (sources.iter())
                .map(|source| File { file: portable(source.name()), text: source.text() })
                .collect(),
            specs: specs.chain(modules(&sources)).collect(),
            rules: judge.home.rules.text.as_deref(),
            properties: goals(judge, draft, open.collect())?,
            notes: &self.notes,
            history: history.iter().map(attempt).collect(),
        };
        Ok(serde_json::to_string_pretty(&task).expect("plain data") + "\n")
    }
}

/// The modules of the standard library that `sources` import, or name.
fn modules<'a>(sources: &[Source]) -> Vec<Spec<'a>> {
    let forms = forms_of(sources);
    let words = forms.iter().flat_map(|form| form.uses());
    let modules = BTreeSet::from_iter(words.filter_map(|word| Some(word.rsplit_once('/')?.0)));
    let used = library::MODULES.into_iter().filter(|(name, _)| modules.contains(name));
    used.map(|(name, text)| Spec { name, text }).collect()
}

fn attempt(round: &Round) -> Attempt<'_> {
    let Round { round, reply, outcome, reasons, proven, mended, .. } = round;
    let reply = reply.as_ref().map(|reply| match reply.char_indices().nth(MOST_REPLY_CHARS) {
        Some((cut, _)) => format!("{}…", &reply[..cut]),
        None => reply.clone(),
    });
    Attempt { round: *round, reply, outcome: *outcome, reasons, proven, mended }
}

/// Asks `why` about each of `ids`, and saves nothing.
fn goals(judge: &Judge, version: &Version, ids: Vec<&Id>) -> Result<Vec<Goal>> {
    let (program, farm) = (version.program(), &*judge.job.farm()?);
    let properties = Vec::from_iter(ids.iter().filter_map(|id| version.survey().property(id)));
    let (mut witnesses, mut hinted) = (Vec::new(), Vec::new());
    for property in &properties {
        let (target, entry) = (property.target, &version.lock.properties[&property.id]);
        if let Recorded::Refuted(text) = &entry.result {
            let inputs =
                witness::decode(&program.env, target.definition, version.prop(property), text);
            witnesses.extend(inputs.map(|inputs| (target, inputs)));
        }
        let (_, naming) = program.lookup(&property.id.definition)?;
        let lemmas = entry.hints.iter().flat_map(|text| hints::read(program, naming, text));
        hinted.extend(lemmas.map(|lemma| hints::Hint { target, lemma }));
    }
    let targets = BTreeSet::from_iter(properties.iter().map(|property| property.target));
    let request = Request {
        effort: judge.effort,
        records: records(&version.lock.plans),
        witnesses,
        hints: hints::for_prover(&hinted),
        ..program.request(targets.into_iter().collect())
    };
    let options = Options::new(prove::Options { effort: judge.effort, deadline: None, author: "" });
    let whys =
        oath_prover::explain::explain(request, Inquiry::default(), farm, &mut |_| (), &|found| {
            let target = found.outcome.property;
            let hints =
                Vec::from_iter(hinted.iter().filter(|it| it.target == target).map(|it| &it.lemma));
            let program = &*program.with_helpers(&found.helpers);
            let own = properties.iter().filter(|property| property.target == target);
            let namings =
                own.filter_map(|it| Some((&it.id, program.names.get(&it.id.definition)?.1)));
            let why = |naming| {
                Scribe::new(program, naming, &found, &hints, true).why(&options, false, farm)
            };
            Vec::from_iter(namings.map(|(id, naming)| (id, why(naming))))
        });
    if let Some(error) = farm.broken() {
        return Err(error.into());
    } else if farm.is_cancelled() {
        return Err(Error::Interrupted);
    }
    let mut whys = Vec::from_iter(whys.into_iter().flatten());
    whys.sort_by_key(|(id, _)| ids.iter().position(|other| other == id));
    whys.into_iter().map(|(id, why)| Ok(goal(version, id, why?))).collect()
}

fn goal(version: &Version, id: &Id, mut why: Why) -> Goal {
    if version.standing(id) == Standing::Vacuous {
        why.mark_vacuous();
    }
    // The other next steps are a person's: to run a command, or to change the property.
    let is_for_author = matches!(why.diagnosis.kind, Kind::MissingLemma | Kind::Termination);
    why.diagnosis.next.retain(|step| is_for_author && !step.starts_with("oath "));
    let counterexample = match &why.row.verdict {
        RowVerdict::Refuted { inputs, .. } => Some(inputs.clone()),
        RowVerdict::NoVerdict { inputs, .. } if !inputs.is_empty() => Some(inputs.clone()),
        _ => None,
    };
    Goal {
        verdict: Verdict { details: Vec::new(), ..version.verdict(id) },
        says: why.statements[0].says.clone(),
        why: why.text(false),
        counterexample,
        trace: why.trace,
        branch: why.branch,
    }
}
