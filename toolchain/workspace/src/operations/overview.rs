//! Explains every verdict and judges every rule, for a report on the whole workspace.

use std::time::Duration;

use oath_check::Ruling;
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
    /// Where the time went.
    pub run: LastRun,
    /// Whether `run` is the overview's own, for want of an earlier proof run.
    pub is_own_run: bool,
}

pub fn overview(job: &Job, effort: Effort, time_limit: Option<Duration>) -> Result<Overview> {
    let (codebase, mut selection) = (Codebase::to_update(job)?, Selection::default());
    for name in codebase.all_names()? {
        selection.add_name(&codebase.program, &name)?;
    }
    let rulings = rules::rulings(job)?;
    let run = prove::Options { effort, deadline: job.within(time_limit), author: &job.author };
    let timeline = Timeline::default();
    let options = Options { measure_proofs: false, timeline: Some(&timeline), ..Options::new(run) };
    let explained = explaining::explain(&codebase, &selection, options, job)?;
    if explained.interrupted {
        return Err(Error::Interrupted);
    }
    let earlier = LastRun::recall(&codebase.store, &*job.farm()?).filter(|run| {
        let mut hashes = run.turns.iter().filter_map(|turn| turn.hash.parse().ok());
        hashes.any(|hash| codebase.metas.contains_key(&hash))
    });
    Ok(Overview {
        program: codebase.program.clone(),
        explained,
        rulings,
        is_own_run: earlier.is_none(),
        run: earlier.unwrap_or_else(|| LastRun::new(timeline)),
    })
}
