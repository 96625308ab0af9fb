//! `oath report`: every property's explanation as one HTML page that needs no network.

mod graph;
mod page;

use std::{fmt, path::PathBuf, time::Duration};

use oath_prover::Timeline;
use serde::Serialize;

use super::{
    Author,
    prove::{self, EffortArg},
};
use crate::{
    codebase::Codebase,
    error::{Error, Result},
    explaining::{self, Kind, Options},
    files,
    job::Job,
    last_run::LastRun,
    law,
    output::{Count, Report, Status, visible},
    project::LockArg,
    proving::Selection,
    solver::SolverArgs,
};

/// Write one HTML page that explains every verdict in the store
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  oath report\n  oath report -o proofs.html --effort quick")]
pub struct Args {
    /// The page to write
    #[arg(short, long, value_name = "FILE", default_value = "oath-report.html")]
    pub output: PathBuf,
    /// How long to search before a property is left open
    #[arg(long, value_enum, default_value = "normal")]
    pub effort: EffortArg,
    /// Report what is known after this long, such as 90s or 5m
    #[arg(long, value_name = "DURATION", value_parser = prove::duration)]
    pub time_limit: Option<Duration>,
    #[command(flatten)]
    pub at: LockArg,
    #[command(flatten)]
    pub author: Author,
    #[command(flatten)]
    pub solver: SolverArgs,
}

#[derive(Debug, Serialize)]
pub struct Written {
    format: &'static str,
    file: String,
    bytes: usize,
    proven: usize,
    refuted: usize,
    no_verdict: usize,
    /// How many of the rulings of `oath.toml` fail a check.
    broken_rules: usize,
}

pub fn report(codebase: &Codebase, args: &Args, job: &Job) -> Result<Written> {
    files::require_writable(&args.output, files::Kind::ReportPage)?;
    let mut selection = Selection::default();
    for name in codebase.all_names()? {
        selection.add_name(&codebase.program, &name)?;
    }
    let rulings = law::rulings(&args.at, &args.solver)?;
    let run = prove::Options {
        effort: args.effort.into(),
        deadline: job.within(args.time_limit),
        author: args.author.name(),
    };
    let timeline = Timeline::default();
    let options = Options { measure_proofs: false, timeline: Some(&timeline), ..Options::new(run) };
    let explained = explaining::explain(codebase, &selection, options, job)?;
    if explained.interrupted {
        return Err(Error::Interrupted);
    }
    let is_of_this_store = |run: &LastRun| {
        let mut hashes = run.turns.iter().filter_map(|turn| turn.hash.parse().ok());
        hashes.any(|hash| codebase.metas.contains_key(&hash))
    };
    let (command, run) = match LastRun::recall(&codebase.store, &*job.farm()?) {
        Some(run) if is_of_this_store(&run) => ("oath prove", run),
        _ => ("oath report", LastRun::new(timeline)),
    };
    let page = page::render(&codebase.program, &explained, &rulings, command, &run);
    files::write(&args.output, files::Kind::ReportPage, &page)?;

    let all = &explained.properties;
    let count = |kind| all.iter().filter(|why| why.diagnosis.kind == kind).count();
    let (proven, refuted) = (count(Kind::Proven), count(Kind::Refuted));
    Ok(Written {
        format: "oath-report/1",
        file: args.output.display().to_string(),
        bytes: page.len(),
        proven,
        refuted,
        no_verdict: all.len() - proven - refuted,
        broken_rules: rulings.iter().filter(|ruling| ruling.is_broken()).count(),
    })
}

impl Report for Written {
    fn status(&self) -> Status {
        if self.refuted + self.broken_rules > 0 { Status::Found } else { Status::Fine }
    }
}

impl fmt::Display for Written {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { file, proven, refuted, no_verdict, .. } = self;
        let all = Count(proven + refuted + no_verdict, "property", "properties");
        writeln!(f, "{all}: {proven} proven, {refuted} refuted, {no_verdict} with no verdict")?;
        if self.broken_rules > 0 {
            writeln!(
                f,
                "{} of oath.toml",
                Count(self.broken_rules, "broken rule", "broken rules")
            )?;
        }
        writeln!(f, "wrote {} ({} kB)", visible(file), self.bytes.div_ceil(1000))
    }
}
