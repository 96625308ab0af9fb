//! `oath check`: replays a project's lock against its sources, and reports what moved.

mod outputs;
mod provers;

use std::{path::PathBuf, sync::Arc};

use oath_check::{
    LockState, Outcome, Report,
    lock::Plans,
    render::{self, Level},
    shard::{self, Shard},
};
use oath_store::{Store, notes::Book};

use super::prove::EffortArg;
pub use crate::gate::{Options, is_aborted, is_cut_short, is_proven};
use crate::{
    error::{Error, Result},
    files::{self, Kind},
    gate::{self, Base, Request},
    law,
    output::{self, Status, emit, note, print},
    project::{self, LockArg, Project},
    solver::{CancelOnSignal, FarmArgs},
};
pub use outputs::Outputs;
pub use provers::{InTerminal, ask};

/// Replay the proof lock against the sources, and fail if a promise or a rule is broken
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  oath check --update
  oath check --base origin/main --markdown summary.md
  oath check --update --accept 'refunds may be negative now'
  oath check src --frozen --junit report.xml
  oath check --shard 1/2 --json > 1.json
  oath check --merge 1.json 2.json")]
pub struct Args {
    /// Files, or folders to search for .oath files [default: the project's]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub at: LockArg,
    /// Record new properties and proofs, and promises that are at least as strong
    #[arg(long, conflicts_with_all = ["frozen", "shard"])]
    pub update: bool,
    /// Also record, with this reason, each change that fails the check
    #[arg(long, value_name = "REASON", requires = "update", value_parser = reason)]
    pub accept: Option<String>,
    /// Also judge against the sources and rules of this git revision
    #[arg(long, value_name = "REF")]
    pub base: Option<String>,
    /// Check only this definition, property or source file. May be repeated
    #[arg(long, value_name = "NAME|FILE", conflicts_with = "shard")]
    pub only: Vec<String>,
    /// Fail where a recorded plan no longer fits, instead of searching again
    #[arg(long)]
    pub frozen: bool,
    /// How long to search before a property is left open
    #[arg(long, value_enum, default_value = "normal")]
    pub effort: EffortArg,
    /// Exit with 2 unless every property is proven
    #[arg(long)]
    pub require_proven: bool,
    /// Replay under N more solver seeds, and name the proofs that fail
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    pub stability: u32,
    /// Fail a proof that costs X times what the lock records
    #[arg(long, value_name = "X", value_parser = factor)]
    pub max_cost_growth: Option<f64>,
    /// Check only the Ith of N shares of the properties
    #[arg(long, value_name = "I/N")]
    pub shard: Option<Shard>,
    /// Join the JSON reports of all shards into the unsharded report
    #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with_all = [
        "update", "frozen", "shard", "effort", "require_proven", "stability", "max_cost_growth",
        "base", "only",
    ])]
    pub merge: Vec<PathBuf>,
    /// Also write the report as JUnit XML
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    /// Also write a Markdown summary
    #[arg(long, value_name = "FILE")]
    pub markdown: Option<PathBuf>,
    /// Also write the report as an HTML page
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// Also print annotations for GitHub Actions
    #[arg(long)]
    pub github: bool,
    #[command(flatten)]
    pub solver: FarmArgs,
}

fn factor(text: &str) -> std::result::Result<f64, &'static str> {
    let factor = text.parse().ok().filter(|factor: &f64| factor.is_finite() && *factor >= 1.0);
    factor.ok_or("expected a number from 1 up, such as 2.5")
}

fn reason(text: &str) -> std::result::Result<String, &'static str> {
    Some(text.trim().to_owned())
        .filter(|text| !text.is_empty())
        .ok_or("expected a reason for reviewers")
}

pub fn run(store: &Store, args: &Args, json: bool) -> Result<Status> {
    let outputs = Outputs::new([&args.junit, &args.markdown, &args.html].map(Clone::clone));
    outputs.require_writable()?;
    let report =
        if args.merge.is_empty() { check_sources(store, args) } else { merge(store, args) };
    let report = report.inspect_err(|error| {
        // The check's own error is the one to show.
        drop(outputs.stop(error));
        if let (true, Error::Source(at)) = (args.github, error) {
            let file = crate::paths::portable(&at.file);
            let file = Some(file.trim_start_matches("./"));
            note(render::annotation(Level::Error, file, Some(at.line), "oath check", &at.message));
        }
    })?;
    if args.github && json {
        note(render::github(&report));
    }
    let status = match args.github && !json {
        true => print(render::github(&report)).map(|()| output::Report::status(&report)),
        false => emit(&report, json),
    };
    outputs.write(&report).and(status)
}

fn load(store: &Store, at: &LockArg, paths: &[PathBuf]) -> Result<Project> {
    Ok(Project { hints: crate::hints::kept(store)?, ..Project::load(at, paths)? })
}

fn check_sources(store: &Store, args: &Args) -> Result<Report> {
    let path = &args.at.lock;
    let lock =
        if args.update { project::read_merged_lock(path)? } else { project::read_lock(path)? };
    let project = load(store, &args.at, &args.paths)?;
    let law = project.law()?;
    let base = args.base.as_ref().map(|base| Base::load(base, path, &args.paths)).transpose()?;
    let is_lock_alone = args.frozen || args.shard.is_some();
    let found = (!is_lock_alone).then(|| store.notes(Book::Proofs)).transpose()?;
    let found = found.map(|notes| Plans(notes.records));
    let options = Options {
        update: args.update,
        frozen: args.frozen,
        effort: args.effort.into(),
        require_proven: args.require_proven,
        stability: args.stability,
        max_cost_growth: args.max_cost_growth,
        shard: args.shard,
    };
    let request = Request {
        law: Some(&law),
        base: base.as_ref(),
        only: &args.only,
        accept: args.accept.as_deref(),
        found: found.as_ref(),
        ..Request::new(&project, &lock, options)
    };

    let farm = Arc::new(args.solver.start()?);
    let _signals = CancelOnSignal::new(&farm)?;
    let (mut report, new) = gate::check(request, &InTerminal { farm: &farm, flags: &args.solver })?;
    match &mut report.shard {
        Some(part) => part.paths = args.paths.clone(),
        None if args.only.is_empty() => law::judge(&project, &law, &mut report, &farm)?,
        None => {}
    }
    base.iter().flat_map(|base| &base.warning).for_each(|it| note(format_args!("warning: {it}")));
    farm.warning().iter().for_each(|warning| note(format_args!("warning: {warning}")));
    if args.update && report.outcome != Outcome::Incomplete && !report.update_refused {
        files::write(path, Kind::ProofLock, new.to_string())?;
        report.lock = LockState::Updated;
    }
    Ok(report)
}

fn merge(store: &Store, args: &Args) -> Result<Report> {
    let read = |path: &PathBuf| Ok((path.display().to_string(), project::read_text(path)?));
    let (part, mut report) =
        shard::merge(&args.merge.iter().map(read).collect::<Result<Vec<_>>>()?)?;
    // Away from the project there are only the shards to compare, and no rule can be judged.
    if part.law.is_none() && args.paths.is_empty() && !args.at.lock.exists() {
        return Ok(report);
    }
    let project =
        load(store, &args.at, if args.paths.is_empty() { &part.paths } else { &args.paths })?;
    let sources = gate::sources_hash(&project, &project::read_lock(&args.at.lock)?);
    if (&project.law_hash(), &sources) != (&part.law, &part.sources) {
        let why = "the shards were checked with another oath.toml or other sources, hints or lock than these";
        return Err(Error::Refused(format!("cannot merge the reports: {why}")));
    }
    if part.law.is_some() {
        let farm = Arc::new(args.solver.start()?);
        let _signals = CancelOnSignal::new(&farm)?;
        law::judge(&project, &project.law()?, &mut report, &farm)?;
    }
    Ok(report)
}

impl output::Report for Report {
    fn status(&self) -> Status {
        match self.outcome {
            Outcome::Passed => Status::Fine,
            Outcome::Failed => Status::Found,
            Outcome::Incomplete => Status::Failed,
        }
    }

    fn complaints(&self) -> Vec<String> {
        let incomplete =
            "error: the solver left some properties unchecked, which says nothing about the code";
        Vec::from_iter((self.outcome == Outcome::Incomplete).then(|| incomplete.to_owned()))
    }
}
