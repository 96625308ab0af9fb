//! Explains every verdict and judges every rule, for a report on the whole workspace.

use std::time::{Duration, Instant};

use oath_check::Ruling;
use oath_law::assumptions::Assumed;
use oath_prover::{Effort, Timeline};

use super::prove;
use crate::{
    codebase::Codebase,
    error::{Error, Result},
    explaining::{self, Explained, Options},
    job::Job,
    last_run::LastRun,
    program::Program,
    proving::Selection,
    rules,
};

pub struct Overview {
    pub program: Program,
    pub explained: Explained,
    pub rulings: Vec<Ruling>,
    pub assumptions: Vec<Assumed>,
    /// Where the time went.
    pub run: LastRun,
}

pub fn overview(job: &Job, effort: Effort, time_limit: Option<Duration>) -> Result<Overview> {
    let (codebase, mut selection) = (Codebase::to_update(job)?, Selection::default());
    for name in codebase.all_names()? {
        selection.add_name(&codebase.program, &name)?;
    }
    let (rulings, assumptions) = rules::rulings(job)?;
    let run = prove::Options { effort, deadline: job.within(time_limit), author: &job.author };
    let started = Instant::now();
    let timeline = Timeline::since(started);
    let options =
        Options { measure_failures: true, timeline: Some(&timeline), ..Options::new(run) };
    let explained = explaining::explain(&codebase, &selection, options, job)?;
    if explained.interrupted {
        return Err(Error::Interrupted);
    }
    let farm = &*job.farm()?;
    let run = LastRun::recall(&codebase, farm).unwrap_or_else(|| {
        let own = LastRun::new("oath report", timeline, started.elapsed());
        own.remember(&codebase, farm);
        own
    });
    Ok(Overview { program: codebase.program.clone(), explained, rulings, assumptions, run })
}
