//! `oath prove`: proves or refutes stored properties, and saves each verdict as it arrives.

mod live;
pub mod save;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant},
};

use oath_kernel::lang::Term;
use oath_prover::{Effort, Event, PropertyId, Record, Request, Timeline};
use oath_scheduler::Farm;
use oath_store::{Store, notes::Book};
use oath_syntax::value_to_term;
use oath_testing::{Outcome, Run};

use super::{Author, put};
use crate::{
    codebase::Codebase,
    error::{Error, Result},
    hints,
    last_run::LastRun,
    output::{Report, Status, emit, note},
    proving::{self, Proved, Row, Selection},
    solver::{CancelOnSignal, FarmArgs},
    sources,
};
use live::Live;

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
    /// Exit with 2 unless every property is proven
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
    proved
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
        ..Request::new(&codebase.program.env, selection.targets())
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
    let (codebase, selection) = select(store, args)?;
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
    let [.., open] = proved.counts();
    Ok(if args.require_proven && open > 0 { status.max(Status::Found) } else { status })
}

/// Puts the targets that are paths, and selects the properties of all targets.
fn select(store: &Store, args: &Args) -> Result<(Codebase, Selection)> {
    let mut codebase = Codebase::open(store)?;
    let (paths, names): (Vec<_>, Vec<_>) =
        args.targets.iter().cloned().partition(|target| is_path(&codebase, target));
    let mut names: Vec<_> = names.iter().map(|name| name.to_string_lossy().into_owned()).collect();
    if !paths.is_empty() {
        let options = put::Options {
            skip_unchanged: true,
            ..put::Options::new(args.author.name(), &args.solver.local)
        };
        let put = put::put(&codebase, &sources::read(&paths)?, &options)?;
        if let Some(rejected) = put.rejected {
            return Err(rejected.diagnostic.into());
        }
        // The name still stands for an earlier version, whose verdicts would pass for the file's.
        if let Some((row, why)) = put.rows.iter().find_map(|row| Some((row, row.held_back()?))) {
            let error = if row.status == "blocked" { Error::Forbidden } else { Error::Refused };
            return Err(error(format!("{} is {why}", row.name)));
        }
        if !put.rows.is_empty() {
            codebase = Codebase::open(store)?;
        }
        names.extend(put.names);
    }
    if args.all {
        names.extend(codebase.all_names()?);
    } else if !store.root().exists() && !names.is_empty() {
        return Err(Error::NoStore(store.root().to_owned()));
    }
    let mut selection = Selection::default();
    for target in &names {
        if let Some(name) = Selection::name_in(target, |name| codebase.bindings.contains_key(name))
        {
            codebase.lookup(name)?;
        }
        selection.add(&codebase.program, target)?;
    }
    Ok((codebase, selection))
}

/// A stored name wins over a file or folder of that name, which `./NAME` still reaches.
fn is_path(codebase: &Codebase, target: &Path) -> bool {
    let text = target.to_string_lossy();
    let is_name =
        Selection::default().add(&codebase.program, &text).is_ok() || codebase.is_damaged(&text);
    !is_name
        && (text == "-"
            || target.exists()
            || sources::has_source_extension(target)
            || text.ends_with('/'))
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
