//! The one value that raises a guarantee, and the only ways to get one.

use std::collections::BTreeSet;

use oath_kernel::lang::Env;
use oath_prover::{Outcome, PropertyId, RecordText, Request, Verdict};
use oath_scheduler::Farm;

use super::cache::Memo;
use crate::{codebase::Codebase, hints};

/// A property that the prover has proven on this machine. It cannot be read from a store.
#[derive(Clone, Copy, Debug)]
pub struct Proven(PropertyId);

impl Proven {
    /// Takes the prover's word, and has the cache remember it.
    pub fn of(outcome: &Outcome, farm: &Farm) -> Option<Self> {
        let Verdict::Proven(_) = outcome.verdict else { return None };
        Memo::Theorem(outcome.property).remember(farm, &true);
        Some(Self(outcome.property))
    }

    /// What an earlier call of [`Self::of`] was given, with this solver.
    pub fn recall(property: PropertyId, farm: &Farm) -> Option<Self> {
        Memo::Theorem(property).recall::<bool>(farm)?.then_some(Self(property))
    }

    pub fn property(self) -> PropertyId {
        self.0
    }
}

/// Those of `claims` that were proven here before, or whose plans replay. There is no search.
pub fn replay(
    codebase: &Codebase,
    env: &Env,
    claims: &BTreeSet<PropertyId>,
    farm: &Farm,
) -> Vec<Proven> {
    let (mut proven, mut targets) = (Vec::new(), Vec::new());
    for &claim in claims {
        match Proven::recall(claim, farm) {
            Some(proof) => proven.push(proof),
            None => targets.push(claim),
        }
    }
    if !targets.is_empty() {
        let request = Request {
            search: false,
            records: plans(codebase),
            hints: hints::for_prover(&hints::all(codebase).unwrap_or_default()),
            ..Request::new(env, targets)
        };
        let outcomes = oath_prover::prove(request, farm, &mut |_| {});
        let claimed = outcomes.iter().filter(|outcome| claims.contains(&outcome.property));
        proven.extend(claimed.filter_map(|outcome| Proven::of(outcome, farm)));
    }
    proven
}

/// Plans that cannot be read earn nothing, and `doctor` names the damage.
pub fn plans(codebase: &Codebase) -> Vec<RecordText> {
    codebase.records().unwrap_or_default()
}
