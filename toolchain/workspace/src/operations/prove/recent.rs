//! The proofs and refutations that an open workspace has reached, which need no second replay.
//!
//! Each is a fact about a hash, so no edit makes it false. They are dropped when any name moves
//! only because a proof is reported with the names of its lemmas.

use std::{
    collections::HashMap,
    sync::{Mutex, PoisonError},
};

use oath_prover::{Outcome, PropertyId, Verdict};
use oath_scheduler::Farm;
use oath_store::Bindings;

use super::save;
use crate::codebase::Codebase;

#[derive(Default)]
pub struct Recent(Mutex<(Bindings, HashMap<PropertyId, Outcome>)>);

impl Recent {
    pub fn remember(&self, codebase: &Codebase, outcomes: Vec<Outcome>) {
        let (bindings, known) = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if *bindings != codebase.bindings {
            bindings.clone_from(&codebase.bindings);
            known.clear();
        }
        let settled = outcomes.into_iter().filter(|it| !matches!(it.verdict, Verdict::Open(_)));
        known.extend(settled.map(|outcome| (outcome.property, outcome)));
    }

    /// The outcomes of `targets`, if all are known and a run would have nothing to save.
    pub fn recall(
        &self,
        codebase: &Codebase,
        targets: &[PropertyId],
        farm: &Farm,
    ) -> Option<Vec<Outcome>> {
        let (bindings, known) = &*self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if targets.is_empty() || *bindings != codebase.bindings {
            return None;
        }
        let saved = |id| known.get(id).filter(|it| save::is_saved(codebase, it, farm)).cloned();
        targets.iter().map(saved).collect()
    }
}
