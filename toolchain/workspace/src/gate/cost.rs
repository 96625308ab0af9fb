//! What a proof costs, for shards and for the limit on growth.

use oath_check::{Property, lock::Recorded};
use oath_prover::Proof;

use super::session::Session;

/// In resource units: what a shard pays for any property, and for one that it has to search.
const OVERHEAD: u64 = 5_000;
const SEARCH: u64 = 1_000_000;
/// Below this, a ratio of costs is noise.
const LEAST_COST: u64 = 100;

impl Session<'_> {
    pub fn weight(&self, property: &Property) -> u64 {
        let old = self.baseline.entry(&property.id).filter(|old| old.meaning == property.meaning);
        OVERHEAD.saturating_add(match old.map(|old| &old.result) {
            Some(Recorded::Proven { cost, .. }) => *cost,
            Some(Recorded::Refuted(_)) => 0,
            _ if self.stays_open(property).is_some() => 0,
            _ => SEARCH,
        })
    }

    /// The cost to report. The lock's stands for as long as its plan does, where a count could vary
    /// for no fault of the sources: on a nonlinear goal, and for a plan in an older format.
    pub fn cost(&self, property: &Property, proof: &Proof) -> u64 {
        let Self { request, provers, .. } = self;
        let old = self.baseline.entry(&property.id).map(|old| &old.result).filter(|old| {
            old.plan() == Some(&proof.key)
                && !self.searched.contains(&property.target)
                && request.lock.solver.as_deref() == Some(provers.farm.version())
        });
        let is_restated = self.plans.0.get(&proof.key) != request.lock.plans.0.get(&proof.key);
        let stands = if is_restated { !request.options.update } else { property.nonlinear };
        old.filter(|_| stands).and_then(Recorded::cost).unwrap_or(proof.cost)
    }

    pub fn is_too_dear(&self, property: &Property, cost: u64, locked: u64) -> bool {
        let growth = cost as f64 / locked.max(LEAST_COST) as f64;
        let most = self.request.options.max_cost_growth.filter(|_| !property.nonlinear);
        growth > 1.0 && most.is_some_and(|most| growth >= most)
    }
}
