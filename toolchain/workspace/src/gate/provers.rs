//! How the gate reaches the prover, and how it reads an outcome.

use std::collections::BTreeMap;

use oath_check::lock::Plans;
use oath_prover::{Limit, Outcome, PropertyId, Reason, Request, Verdict};
use oath_scheduler::Farm;

use crate::error::Result;

pub type Outcomes = BTreeMap<PropertyId, Outcome>;

/// A front end's solvers, with whatever it does about progress and signals.
pub trait Provers {
    fn farm(&self) -> &Farm;

    /// Runs `request`, which `verb` describes, and adds the plans that it finds to `plans`.
    fn ask(&self, request: Request, verb: &'static str, plans: &mut Plans) -> Result<Outcomes>;

    /// Runs `request` on solvers with another random seed.
    fn ask_with_seed(&self, request: Request, seed: u32) -> Result<Outcomes>;
}

pub fn needs_search(outcome: &Outcome) -> bool {
    matches!(outcome.verdict, Verdict::Open(Reason::Budget(Limit::NoSearch)))
}

pub fn is_proven(outcome: &Outcome) -> bool {
    matches!(outcome.verdict, Verdict::Proven(_))
}

pub fn is_aborted(outcome: &Outcome) -> bool {
    matches!(outcome.verdict, Verdict::Open(Reason::Aborted(_)))
}

/// Whether a replay was cut short, so that it says nothing about the plan.
pub fn is_cut_short(outcome: &Outcome) -> bool {
    is_aborted(outcome)
        || matches!(outcome.verdict, Verdict::Open(Reason::Budget(Limit::Watchdog | Limit::Memory)))
}
