//! Earns recorded theorems again, lemmas first.

use std::sync::{Arc, Mutex, PoisonError};

use oath_kernel::lang::{Env, Hash};
use oath_kernel::proof::Claim;
use rustc_hash::FxHashMap;

use super::Stored;
use crate::Record;
use crate::proven::Proven;
use crate::solver::Solver;

/// The records of earlier runs, and the theorems that they have given so far.
pub struct Replayer<'a> {
    env: &'a Env,
    records: FxHashMap<Hash, Stored>,
    replayed: Mutex<FxHashMap<Hash, Option<Arc<Proven>>>>,
}

impl<'a> Replayer<'a> {
    pub fn new(env: &'a Env, records: Vec<Record>) -> Self {
        let keyed = records
            .into_iter()
            .filter_map(|record| Some((record.key.parse().ok()?, Stored::read(&record.value)?)));
        Self { env, records: keyed.collect(), replayed: Mutex::default() }
    }

    /// Whether the record under `key` gave a theorem, so that it need not be written again.
    pub fn holds(&self, key: Hash) -> bool {
        self.known(key).flatten().is_some()
    }

    /// The theorem for a property's claim, and the stage that first proved it.
    pub fn property(&self, claim: &Claim, solver: &mut Solver) -> Option<(Arc<Proven>, usize)> {
        let proven = self
            .replay(claim.key(), &mut Vec::new(), solver)
            .filter(|proven| proven.claim == *claim)?;
        Some((proven, self.records.get(&claim.key())?.stage.unwrap_or(0)))
    }

    fn known(&self, key: Hash) -> Option<Option<Arc<Proven>>> {
        self.replayed.lock().unwrap_or_else(PoisonError::into_inner).get(&key).cloned()
    }

    /// `waiting` holds the records that rest on this one: meeting one again is a circle.
    fn replay(
        &self,
        key: Hash,
        waiting: &mut Vec<Hash>,
        solver: &mut Solver,
    ) -> Option<Arc<Proven>> {
        if let Some(known) = self.known(key) {
            return known;
        }
        if waiting.contains(&key) {
            return None;
        }
        waiting.push(key);
        let proven = self.check(key, waiting, solver);
        waiting.pop();
        // A solver that failed this once says nothing about the record.
        if proven.is_some() || (solver.fault.is_none() && solver.limit.is_none()) {
            self.replayed
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .insert(key, proven.clone());
        }
        proven
    }

    fn check(
        &self,
        key: Hash,
        waiting: &mut Vec<Hash>,
        solver: &mut Solver,
    ) -> Option<Arc<Proven>> {
        let stored = self.records.get(&key)?;
        let lemma = |key: &String| self.replay(key.parse().ok()?, waiting, solver);
        let lemmas: Vec<Arc<Proven>> = stored.lemmas.iter().map(lemma).collect::<Option<_>>()?;
        let claims: Vec<Claim> = lemmas.iter().map(|lemma| lemma.claim.clone()).collect();
        let (claim, tactic) = stored.decode(self.env, &claims)?;
        let proven = Proven::check(&claim, tactic, lemmas, solver).ok()?;
        Some(Arc::new(Proven { key, ..proven }))
    }
}
