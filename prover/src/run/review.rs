//! What a finished run knows about one property, for its explanation.

use std::sync::Arc;

use oath_kernel::lang::{Hash, Prop};
use oath_kernel::proof::Claim;

use super::turn::Turn;
use super::{Property, Prover, Run, Task};
use crate::certificate::Certified;
use crate::state::Report;
use crate::{Proof, PropertyId, Reason, Record};

/// A run that has ended.
pub struct Finished<'a> {
    run: &'a Run<'a>,
}

/// One property and its surroundings.
pub struct Review<'a> {
    turn: Turn<'a>,
    pub prover: &'a Prover<'a>,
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

impl Property {
    /// Whether it has been found false, or to raise.
    fn is_faulty(&self) -> bool {
        self.report.as_ref().is_some_and(|(_, report)| !report.inputs.is_empty())
    }
}

impl Review<'_> {
    /// Its last task again, with this much work.
    pub fn task<'c>(&self, claim: &'c Claim, work: u64) -> Task<'c> {
        let mut task = self.turn.task(claim, work);
        let totals = self.prover.safety(claim, &task.library, self.work).totals;
        task.library.extend(totals);
        task
    }

    /// Takes a proof that the run did not find, if the kernel has checked it for this property.
    pub fn adopt(&self, proof: &Certified) -> Option<(Proof, Vec<Record>)> {
        let (paired, mut records) = (self.turn.proof(proof, false)?, Vec::new());
        self.turn.record(proof, self.turn.round, |record| records.push(record));
        Some((paired, records))
    }

    pub fn reason(&self, report: &Report, claim: &Claim) -> Reason {
        self.turn.reason(report, claim)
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
                let is_open = state.proven.is_none() && !state.is_faulty();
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
