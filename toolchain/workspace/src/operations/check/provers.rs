//! The solvers of a command in a terminal, which shows progress and stops on a signal.

use std::sync::Arc;

use oath_check::lock::Plans;
use oath_prover::{Event, Request};
use oath_scheduler::{Config, Farm};

use crate::{
    error::{Error, Result},
    gate::{Outcomes, Provers},
    output::progress_bar,
    solver::{CancelOnSignal, FarmArgs},
};

pub struct InTerminal<'a> {
    pub farm: &'a Farm,
    pub flags: &'a FarmArgs,
}

impl Provers for InTerminal<'_> {
    fn farm(&self) -> &Farm {
        self.farm
    }

    fn ask(&self, request: Request, verb: &'static str, plans: &mut Plans) -> Result<Outcomes> {
        ask(request, self.farm, verb, plans)
    }

    fn ask_with_seed(&self, request: Request, seed: u32) -> Result<Outcomes> {
        let farm = Arc::new(Farm::start(Config { seed, ..self.flags.config()? })?);
        let _signals = CancelOnSignal::new(&farm)?;
        ask(request, &farm, "replaying", &mut Plans::default())
    }
}

/// Runs `request`, adding the plans that it finds to `plans`.
pub fn ask(
    request: Request,
    farm: &Farm,
    verb: &'static str,
    plans: &mut Plans,
) -> Result<Outcomes> {
    let bar = progress_bar(verb, request.targets.len());
    let outcomes = oath_prover::prove(request, farm, &mut |event| match event {
        Event::Record(record) => drop(plans.0.insert(record.key, record.value)),
        Event::Settled(outcome) => bar.inc(outcome.target.into()),
        _ => {}
    });
    bar.finish_and_clear();
    match farm.broken() {
        Some(error) => Err(error.into()),
        None if farm.is_cancelled() => Err(Error::Interrupted),
        None => Ok(outcomes.into_iter().map(|outcome| (outcome.property, outcome)).collect()),
    }
}
