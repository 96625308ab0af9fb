//! `oath check`.

mod actions;
mod report_files;

pub use report_files::ReportFiles;

use std::path::PathBuf;

use oath_check::{
    render::{self, Annotation, Level},
    shard::Shard,
};
use oath_render::{Report, Status, emit, note, print};
use oath_workspace::{
    Error, Result,
    operations::check::{self, Options, Request},
};

use crate::{
    call::Call,
    flags::{ConfirmArgs, EffortArg, FarmArgs, LockArg},
};

/// Check the recorded proofs against the sources, and fail if a promise or a rule is broken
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
        "base", "only", "confirm",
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
    #[command(flatten)]
    pub second: ConfirmArgs,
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

pub fn run(args: Args, call: Call) -> Result<Status> {
    let outputs = ReportFiles::new([args.junit, args.markdown, args.html]);
    outputs.require_writable()?;
    let options = Options {
        update: args.update,
        frozen: args.frozen,
        effort: args.effort.into(),
        require_proven: args.require_proven,
        confirm: false,
        stability: args.stability,
        max_cost_growth: args.max_cost_growth,
        shard: args.shard,
    };
    let Args { paths, accept, base, only, .. } = args;
    let (request, json) = (Request { paths, options, accept, base, only }, call.json);
    let report =
        call.at(args.at).farm(args.solver).confirm(args.second).run(|job| match &args.merge[..] {
            [] => check::check(job, &request),
            shards => check::merge(job, shards, &request.paths),
        });
    let report = report.inspect_err(|error| {
        // The check's own error is the one to show.
        drop(outputs.stop(error));
        let (true, Error::Source(errors)) = (args.github, error) else { return };
        let errors = errors.iter().map(|at| Annotation {
            level: Level::Error,
            file: actions::in_repository(&at.file),
            line: Some(at.line),
            title: "oath check".to_owned(),
            message: at.message.clone(),
        });
        note(render::annotations(&Vec::from_iter(errors)));
    })?;
    if args.github && json {
        note(render::github(&report, &actions::in_repository));
    }
    let status = match args.github && !json {
        true => print(render::github(&report, &actions::in_repository)).map(|()| report.status()),
        false => emit(&report, json),
    };
    outputs.write(&report).and(status)
}
