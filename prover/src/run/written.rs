//! Gives a property's turn the steps that its author wrote, and the lemmas that they name.

use std::sync::Arc;

use oath_kernel::lang::Hash;
use oath_kernel::logic::Fun;
use oath_kernel::proof::Claim;
use oath_lemmas::tuning::TUNING;
use oath_steps::Subject;

use super::attempt::{Found, Prover, Task};
use super::turn::Turn;
use crate::certificate::Certified;
use crate::state::Cause;
use crate::written::Written;

impl Turn<'_> {
    pub(super) fn written(&self) -> Option<Written> {
        let subject = Subject { definition: self.id.definition, property: Some(self.id.index) };
        self.run.prover.scripts.of(self.run.prover.world.env, subject)
    }

    /// `task` with the property's steps, if it has any.
    pub(super) fn with_steps<'c>(&self, mut task: Task<'c>) -> Task<'c> {
        let (Some(mut written), graph) = (self.written(), &self.run.graph) else { return task };
        for used in Vec::from_iter(written.lemmas()) {
            let (Some(&node), Some(index)) = (graph.positions.get(&used.definition), used.property)
            else {
                continue;
            };
            // As for any lemma, only what this turn has waited for may be of this very round.
            let is_before = match node == self.node {
                true => index < self.id.index,
                false => graph.dependencies[self.node].contains(&node),
            };
            let proven = self.run.properties(node).get(index).and_then(|it| it.proven.clone());
            match proven.filter(|(_, round)| *round < self.round + usize::from(is_before)) {
                Some((proof, _)) if task.library.iter().any(|known| known.claim == proof.claim) => {
                }
                Some((proof, _)) => task.library.push(proof),
                None if self.is_closed(used.definition, index) => {}
                None => written.unproven.push(used),
            }
        }
        // A lemma may arrive in any round, so each case gets the most that a round has had so far.
        let most = self.run.rounds[..=self.round].iter().copied().max().unwrap_or(0);
        let work = task.work.max(most).max(TUNING.guessing_work);
        Task { written: Some(written), work, ..task }
    }

    /// Whether a statement has no variables, so that its turn runs it and leaves no certificate.
    fn is_closed(&self, definition: Hash, index: usize) -> bool {
        let env = self.run.prover.world.env;
        let prop = env.func(&definition).and_then(|func| func.props.get(index));
        let claim = prop.and_then(|prop| Claim::of_property(env, definition, prop).ok());
        claim.is_some_and(|claim| claim.body().scope() == 0)
    }
}

impl Prover<'_> {
    /// The attempt on the totality of `fun`, if its author has given it a measure.
    pub(super) fn by_measure<'k>(
        &self,
        fun: Fun,
        known: impl Iterator<Item = &'k Arc<Certified>>,
        work: u64,
    ) -> Option<Found> {
        let (written, total) = (self.scripts.of_totality(self.world.env, fun)?, Claim::total(fun));
        let task = Task::new(&total, known.cloned().collect(), work.max(TUNING.guessing_work));
        Some(self.attempt_once(&Task { written: Some(written), ..task }))
    }
}

impl Found {
    pub(super) fn is_failed_step(&self) -> bool {
        matches!(self, Self::Nothing(report) if matches!(report.cause, Cause::Step(_)))
    }
}
