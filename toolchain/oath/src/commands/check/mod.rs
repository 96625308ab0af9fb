//! `oath check`: replays a project's lock against its sources, and reports what moved.

mod rows;
mod session;
mod trouble;

use std::{path::PathBuf, sync::Arc};

use oath_check::{
    Lock, LockState, Outcome, Report,
    render::{self, Level},
    shard::{self, Shard},
};
use oath_prover::Effort;

use super::prove::EffortArg;
use crate::{
    error::{Error, Result},
    files::{self, Kind},
    law,
    output::{self, Status, emit, note, print},
    project::{self, LockArg, Project},
    solver::{CancelOnSignal, FarmArgs},
};
pub use rows::check;
pub use session::{ask, is_aborted, is_cut_short, is_proven};

/// Replay the proof lock against the sources, and fail if a proof was lost or a rule is broken
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  oath check --update
  oath check src --frozen --junit report.xml
  oath check --shard 1/2 --json > 1.json
  oath check --merge 1.json 2.json")]
pub struct Args {
    /// Files, or folders to search for .oath files [default: the project's]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub at: LockArg,
    /// Write the lock, which accepts deleted and changed properties
    #[arg(long, conflicts_with_all = ["frozen", "shard"])]
    pub update: bool,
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

/// All that decides a report, beside the sources, the lock and the solver.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    pub update: bool,
    pub frozen: bool,
    pub effort: Effort,
    pub require_proven: bool,
    pub stability: u32,
    pub max_cost_growth: Option<f64>,
    pub shard: Option<Shard>,
}

type Render = fn(&Report) -> String;

impl Args {
    /// The reports that were asked for as files.
    fn outputs(&self) -> impl Iterator<Item = (&PathBuf, Kind, Render)> {
        let all = [
            (&self.junit, Kind::Junit, render::junit as Render),
            (&self.markdown, Kind::Markdown, render::markdown),
            (&self.html, Kind::CheckPage, render::html),
        ];
        all.into_iter().filter_map(|(path, kind, render)| Some((path.as_ref()?, kind, render)))
    }
}

pub fn run(store: &oath_store::Store, args: &Args, json: bool) -> Result<Status> {
    args.outputs().try_for_each(|(path, kind, _)| files::require_writable(path, kind))?;
    let report = if args.merge.is_empty() { check_sources(store, args) } else { merge(args) };
    let report = report.inspect_err(|error| {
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
        true => print(render::github(&report)).map(|()| output::Report::status(&report))?,
        false => emit(&report, json)?,
    };
    for (path, kind, render) in args.outputs() {
        files::write(path, kind, render(&report))?;
    }
    Ok(status)
}

fn check_sources(store: &oath_store::Store, args: &Args) -> Result<Report> {
    let path = &args.at.lock;
    let old = match args.update {
        true => project::read_if_there(path)?.map_or(Ok(Lock::default()), |text| {
            Lock::parse_merging(&text).map_err(|problem| project::bad_lock(path, problem))
        })?,
        false => project::read_lock(path)?,
    };
    let project =
        Project { hints: crate::hints::kept(store)?, ..Project::load(&args.at, &args.paths)? };
    let rules = project.rules.text.as_ref().map(|_| project.law()).transpose()?;
    let options = Options {
        update: args.update,
        frozen: args.frozen,
        effort: args.effort.into(),
        require_proven: args.require_proven,
        stability: args.stability,
        max_cost_growth: args.max_cost_growth,
        shard: args.shard,
    };
    let farm = Arc::new(args.solver.start()?);
    let _signals = CancelOnSignal::new(&farm)?;
    let (mut report, new) = check(&project, &old, &options, &args.solver, &farm)?;
    if let Some(rules) = rules.filter(|_| args.shard.is_none()) {
        law::judge(&project, &rules, &mut report, &farm)?;
    }
    farm.warning().iter().for_each(|warning| note(format_args!("warning: {warning}")));
    if args.update && report.outcome != Outcome::Incomplete {
        files::write(path, Kind::ProofLock, new.to_string())?;
        report.lock = LockState::Updated;
    }
    report.settle();
    Ok(report)
}

fn merge(args: &Args) -> Result<Report> {
    let read = |path: &PathBuf| Ok((path.display().to_string(), project::read_text(path)?));
    let (part, mut report) =
        shard::merge(&args.merge.iter().map(read).collect::<Result<Vec<_>>>()?)?;
    if part.law.is_some() {
        let project = Project::load(&args.at, &args.paths)?;
        if project.law_hash() != part.law {
            let why = "the shards were checked with another oath.toml or other sources than these";
            return Err(Error::Refused(format!("cannot merge the reports: {why}")));
        }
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
