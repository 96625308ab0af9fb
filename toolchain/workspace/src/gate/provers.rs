//! How the gate reaches the prover, and how it reads an outcome.

use std::{collections::BTreeMap, sync::Arc};

use oath_check::lock::Plans;
use oath_prover::{Event, Limit, Outcome, PropertyId, Reason, Request, Verdict};
use oath_scheduler::{Config, Farm};

use crate::{
    error::{Error, Result},
    job::{Job, Progress},
};

pub type Outcomes = BTreeMap<PropertyId, Outcome>;

/// A job's solvers.
pub struct Provers<'a> {
    pub job: &'a Job,
    pub farm: Arc<Farm>,
}

impl<'a> Provers<'a> {
    pub fn new(job: &'a Job) -> Result<Self> {
        Ok(Self { job, farm: job.farm()? })
    }

    /// Solvers with settings of their own.
    pub fn with(job: &'a Job, config: Config) -> Result<Self> {
        job.allow_cancelling();
        Ok(Self { job, farm: job.start_farm(config)? })
    }

    /// Runs `request`, which `stage` describes, and adds the plans that it finds to `plans`.
    pub fn ask(
        &self,
        request: Request,
        stage: &'static str,
        plans: &mut Plans,
    ) -> Result<Outcomes> {
        let (mut done, total) = (0, request.targets.len());
        let outcomes = oath_prover::prove(request, &self.farm, &mut |event| match event {
            Event::Record(record) => drop(plans.0.insert(record.key, record.value.into())),
            Event::Settled(outcome) => {
                done += usize::from(outcome.target);
                self.job.report(Progress { stage, done, total, subject: "" });
            }
            _ => {}
        });
        match self.farm.broken() {
            Some(error) => Err(error.into()),
            None if self.farm.is_cancelled() => Err(Error::Interrupted),
            None => Ok(outcomes.into_iter().map(|outcome| (outcome.property, outcome)).collect()),
        }
    }

    /// Runs `request` on solvers with another random seed.
    pub fn ask_with_seed(&self, request: Request, seed: u32) -> Result<Outcomes> {
        let config = Config { seed, ..self.job.workspace.solver().local()? };
        Self::with(self.job, config)?.ask(request, "replaying", &mut Plans::default())
    }
}

pub fn needs_search(outcome: &Outcome) -> bool {
    matches!(outcome.verdict, Verdict::Open(Reason::Budget(Limit::NoSearch)))
}

pub fn is_proven(outcome: &Outcome) -> bool {
    matches!(outcome.verdict, Verdict::Proven(_))
}

pub fn is_aborted(outcome: &Outcome) -> bool {
    matches!(outcome.verdict, Verdict::Open(Reason::Aborted(_) | Reason::Disputed(_)))
}

/// Whether a replay was cut short, so that it says nothing about the plan.
pub fn is_cut_short(outcome: &Outcome) -> bool {
    is_aborted(outcome)
        || matches!(outcome.verdict, Verdict::Open(Reason::Budget(Limit::Watchdog | Limit::Memory)))
}
