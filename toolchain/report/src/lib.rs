//! Every property's explanation as one HTML page that needs no network.
//! Internal to oath, with no stable interface.

mod graph;
mod page;

use std::{fmt, path::Path, time::Duration};

use oath_law::assumptions::State;
use oath_prover::Effort;
use oath_render::{Report, Status, Text};
use oath_workspace::{
    Job, Result,
    explaining::Kind,
    files,
    operations::overview::{Overview, overview},
    words::{Count, visible},
};
use serde::Serialize;

/// What the page says, in figures.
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
    failed_assumptions: usize,
}

/// Explains everything in the job's workspace, and writes the page to `file`.
pub fn write(
    job: &Job,
    file: &Path,
    effort: Effort,
    time_limit: Option<Duration>,
) -> Result<Written> {
    files::require_writable(file, files::Kind::ReportPage)?;
    let overview = overview(job, effort, time_limit)?;
    let (page, Overview { explained, rulings, assumptions, .. }) =
        (page::render(&overview), &overview);
    files::write(file, files::Kind::ReportPage, &page)?;
    let all = &explained.properties;
    let count = |kind| all.iter().filter(|why| why.diagnosis.kind == kind).count();
    let (proven, refuted) = (count(Kind::Proven), count(Kind::Refuted));
    Ok(Written {
        format: "oath-report/1",
        file: file.display().to_string(),
        bytes: page.len(),
        proven,
        refuted,
        no_verdict: all.len() - proven - refuted,
        broken_rules: rulings.iter().filter(|ruling| ruling.is_broken()).count(),
        failed_assumptions: assumptions.iter().filter(|it| it.state == State::Failed).count(),
    })
}

impl Report for Written {
    fn status(&self) -> Status {
        if self.refuted + self.broken_rules + self.failed_assumptions > 0 {
            Status::Found
        } else {
            Status::Fine
        }
    }
}

impl Text for Written {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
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
        if self.failed_assumptions > 0 {
            writeln!(
                f,
                "{}",
                Count(self.failed_assumptions, "failed assumption", "failed assumptions")
            )?;
        }
        writeln!(f, "wrote {} ({} kB)", visible(file), self.bytes.div_ceil(1000))
    }
}
