//! `oath prove`: proves or refutes stored properties, and saves each verdict as it arrives.

mod live;
pub mod save;
mod targets;

use std::{
    collections::BTreeSet,
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use oath_kernel::lang::Term;
use oath_prover::{Effort, Event, PropertyId, Record, Request, Timeline};
use oath_scheduler::Farm;
use oath_store::{Store, notes::Book};
use oath_syntax::value_to_term;
use oath_testing::{Outcome, Run};

use super::Author;
use crate::{
    codebase::Codebase,
    error::Result,
    hints,
    last_run::LastRun,
    outdated::Finder,
    output::{Report, Status, emit, note},
    proving::{self, Proved, Row, Selection},
    solver::{CancelOnSignal, FarmArgs},
};
use live::Live;
use targets::Targets;

/// Prove or refute properties
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  oath prove lists.oath
  oath prove reverse.involution --effort deep
  oath prove --all --time-limit 5m --json")]
pub struct Args {
    /// NAME, NAME.PROPERTY, or a file or folder to put and then prove
    #[arg(required_unless_present = "all", value_name = "TARGET")]
    pub targets: Vec<PathBuf>,
    /// Prove every property in the store
    #[arg(long)]
    pub all: bool,
    /// How long to search before a property is left open
    #[arg(long, value_enum, default_value = "normal")]
    pub effort: EffortArg,
    /// Leave open whatever is unsettled after this long, such as 90s or 5m
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    pub time_limit: Option<Duration>,
    /// Exit with 2 unless every property is proven, and each name that is given has one
    #[arg(long)]
    pub require_proven: bool,
    #[command(flatten)]
    pub author: Author,
    #[command(flatten)]
    pub solver: FarmArgs,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum EffortArg {
    Quick,
    Normal,
    Deep,
}

impl From<EffortArg> for Effort {
    fn from(effort: EffortArg) -> Self {
        match effort {
            EffortArg::Quick => Self::Quick,
            EffortArg::Normal => Self::Normal,
            EffortArg::Deep => Self::Deep,
        }
    }
}

/// A number alone is seconds.
pub fn duration(text: &str) -> std::result::Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds
        .or_else(|| humantime::parse_duration(text).ok())
        .ok_or("expected a duration such as 500ms, 90s or 5m")
}

pub struct Options<'a> {
    pub effort: Effort,
    pub deadline: Option<Instant>,
    pub author: &'a str,
}

/// Proves `selection`, starting from the store's plans and counterexamples and adding to them.
pub fn prove(
    codebase: &Codebase,
    selection: &Selection,
    options: &Options,
    farm: &Farm,
    on_event: &mut dyn FnMut(&Event, &[Row]),
) -> Result<Proved> {
    let timeline = Timeline::default();
    let request = Request { timeline: Some(&timeline), ..request(codebase, selection, options)? };
    let proved = save::in_background(codebase, options.author, farm, |save| {
        proving::prove(&codebase.program, selection, request, farm, &mut |event, rows| {
            on_event(&event, rows);
            save(event);
        })
    })?;
    LastRun::new(timeline).remember(&codebase.store, farm);
    let mut finder = Finder::new(codebase);
    let names = BTreeSet::from_iter(selection.names()).into_iter();
    let old_callees = names.filter_map(|name| Some((name.clone(), finder.old_callee(name)?)));
    let mut proved = proved?;
    proved.old_callees = old_callees.collect();
    Ok(proved)
}

/// The request for `selection`, with the store's plans, counterexamples and hints.
pub fn request<'a>(
    codebase: &'a Codebase,
    selection: &Selection,
    options: &Options,
) -> Result<Request<'a>> {
    let notes = codebase.store.notes(Book::Proofs)?;
    let mut transaction = codebase.store.begin()?;
    transaction.check_journal()?;
    if notes.superseded > notes.records.len() {
        transaction.compact(Book::Proofs)?;
    }
    transaction.commit()?;

    Ok(Request {
        effort: options.effort,
        deadline: options.deadline,
        records: notes.records.into_iter().map(|(key, value)| Record { key, value }).collect(),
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

/// The command line's side: puts files, shows progress and prints the result.
pub fn run(store: &Store, args: &Args, json: bool) -> Result<Status> {
    let deadline = args.time_limit.and_then(|limit| Instant::now().checked_add(limit));
    let Targets { codebase, selection, unspecified } = targets::select(store, args)?;
    let farm = Arc::new(args.solver.start()?);
    let _signals = CancelOnSignal::new(&farm)?;
    let options = Options { effort: args.effort.into(), deadline, author: args.author.name() };
    let mut live = Live::new(&selection, &codebase.program, &farm, json);
    let proved =
        prove(&codebase, &selection, &options, &farm, &mut |event, rows| live.show(event, rows));
    live.finish()?;
    let proved = proved?;
    let status = emit(&proved, json)?;
    farm.warning().iter().for_each(|warning| note(format_args!("warning: {warning}")));
    if !args.require_proven {
        return Ok(status);
    }
    // With nothing to prove, success would read as a proof.
    for name in &unspecified {
        note(format_args!("`{name}` has no properties, so nothing about it is proven"));
    }
    if unspecified.is_empty() && proved.properties.is_empty() {
        note(format_args!("the targets have no properties, so nothing is proven"));
    }
    let [proven, _, open] = proved.counts();
    let falls_short = open > 0 || proven == 0 || !unspecified.is_empty();
    Ok(if falls_short { status.max(Status::Found) } else { status })
}

impl Report for Proved {
    fn status(&self) -> Status {
        match self.counts() {
            _ if self.interrupted => Status::Failed,
            [_, 0, _] => Status::Fine,
            _ => Status::Found,
        }
    }

    fn complaints(&self) -> Vec<String> {
        let interrupted =
            "interrupted; every verdict so far is saved, and the same command resumes";
        self.interrupted.then(|| interrupted.to_owned()).into_iter().collect()
    }
}
