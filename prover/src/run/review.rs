//! What a finished run knows about one property, for its explanation.

use std::sync::Arc;

use oath_kernel::lang::{Hash, Prop};
use oath_kernel::proof::Claim;

use super::turn::Turn;
use super::{Prover, Run};
use crate::certificate::Certified;
use crate::state::Report;
use crate::{Proof, PropertyId};

/// A run that has ended.
pub struct Finished<'a> {
    run: &'a Run<'a>,
}

/// One property and its surroundings.
pub struct Review<'a> {
    turn: Turn<'a>,
    pub prover: &'a Prover<'a>,
    pub prop: &'a Prop,
    pub claim: Option<Claim>,
    pub proven: Option<Arc<Certified>>,
    /// The open part of its dearest search, and the work of that.
    pub report: Option<Arc<Report>>,
    pub work: u64,
    pub hints: Vec<&'a Prop>,
    /// The definitions that may lend it theorems, nearest first.
    pub nearby: Vec<Hash>,
    /// Their properties, each with its claim and whether that may yet be true.
    pub neighbours: Vec<(PropertyId, Claim, bool)>,
}

impl Review<'_> {
    /// The theorems that its last search was offered.
    pub fn library(&self, claim: &Claim) -> Vec<Arc<Certified>> {
        let library = self.turn.task(claim, self.work).library;
        [self.prover.safety(claim, &library, self.work).totals, library].concat()
    }

    /// The property's proof, if the kernel has checked `proof` and it is the property's.
    pub fn proof(&self, proof: &Certified) -> Option<Proof> {
        self.turn.proof(proof, false)
    }
}

impl<'a> Finished<'a> {
    pub(super) fn new(run: &'a Run<'a>) -> Self {
        Self { run }
    }

    pub fn review(&self, id: PropertyId) -> Option<Review<'a>> {
        let (run, node) = (self.run, *self.run.graph.positions.get(&id.definition)?);
        let env = run.prover.world.env;
        let prop = env.func(&id.definition)?.props.get(id.index)?;
        let state = run.properties(node)[id.index].clone();
        let (claim, proven) = (state.claim.clone(), state.proven.clone().map(|(proof, _)| proof));
        let report = state.report.clone().map(|(_, report)| report);
        let turn = Turn { run, node, id, prop, round: run.rounds.len() - 1, state };

        let (mut nearby, mut neighbours) = (Vec::new(), Vec::new());
        for node in turn.nearby() {
            let definition = run.graph.hashes[node];
            for (index, (state, prop)) in
                run.properties(node).iter().zip(&env.func(&definition)?.props).enumerate()
            {
                // The run ends with its last target, perhaps before a later property's first turn.
                let claim =
                    state.claim.clone().or_else(|| Claim::of_property(env, definition, prop).ok());
                let is_open = state.proven.is_none()
                    && state.report.as_ref().is_none_or(|(_, report)| report.inputs.is_empty());
                neighbours
                    .extend(claim.map(|claim| (PropertyId { definition, index }, claim, is_open)));
            }
            nearby.push(definition);
        }
        let hints =
            run.hints.iter().filter(|(owner, _)| *owner == id).map(|(_, hint)| hint).collect();
        let work = *run.rounds.iter().max()?;
        Some(Review {
            turn,
            prover: &run.prover,
            prop,
            claim,
            proven,
            report,
            work,
            hints,
            nearby,
            neighbours,
        })
    }
}
