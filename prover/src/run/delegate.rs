//! Gives an attempt to a worker, and believes nothing that comes back.
//!
//! A proof goes through this run's kernel and solver, and inputs through its evaluator. A report that
//! nothing was found cannot be checked, so a worker can withhold a verdict. It can never make one.

use std::sync::Arc;

use oath_kernel::lang::{EvalError, Hash};
use oath_kernel::logic::Expr;
use oath_scheduler::workers::{self, Seat, Setback};

use super::attempt::{Found, Prover, Remembered, Task};
use crate::certificate::read_unchecked;
use crate::refute;
use crate::solver::Solver;
use crate::state::{Cause, Report};

impl<'a> Prover<'a> {
    /// A worker's checked result, which is remembered under `key`, or else a seat for the attempt.
    pub(super) fn delegate(&self, task: &Task, key: Hash) -> Result<Found, Seat<'a>> {
        let describe = || {
            let errand = self.parts.errand(self.world, task)?;
            Some(workers::Task {
                bytes: serde_json::to_vec(&errand).expect("plain data"),
                answer: Box::new(|question, room| {
                    self.parts.answer(self.world.env, question, room)
                }),
                deadline: self.deadline,
            })
        };
        let found = self.farm.delegate(describe, |result| {
            let mut solver = self.solver();
            self.believe(task, result, &mut solver).ok_or_else(|| match solver.is_interrupted() {
                true => Setback::Cancelled,
                false => Setback::Failed("a worker's result did not pass this run's check".into()),
            })
        })?;
        let bytes = serde_json::to_vec(&self.remembered(task, &found)).expect("plain data");
        self.farm.remember_reported(key.0, bytes);
        Ok(found)
    }

    fn believe(&self, task: &Task, result: &[u8], solver: &mut Solver) -> Option<Found> {
        match serde_json::from_slice(result).ok()? {
            Remembered::Proof(records) => {
                let proof = read_unchecked(self.world, records, &task.library)?;
                let is_proof = proof.claim == *task.claim && proof.check(solver).is_some();
                is_proof.then_some(Found::Proof(proof))
            }
            Remembered::Counterexample(value) => {
                let inputs = Report::from_value(self.world, value)?.inputs;
                (self.run_on(task, &inputs)? == Ok(false)).then_some(Found::Counterexample(inputs))
            }
            Remembered::Nothing(value) => {
                let report = Report::from_value(self.world, value)?;
                let is_a_search_ending = matches!(
                    report.cause,
                    Cause::Stuck
                        | Cause::Resources
                        | Cause::Watchdog
                        | Cause::Memory
                        | Cause::MayRaise(_)
                );
                let has_true_inputs =
                    report.inputs.is_empty() || self.run_on(task, &report.inputs)?.is_err();
                (is_a_search_ending && has_true_inputs).then(|| Found::Nothing(Arc::new(report)))
            }
        }
    }

    fn run_on(&self, task: &Task, inputs: &[Expr]) -> Option<Result<bool, EvalError>> {
        let (env, (definition, prop)) = (self.world.env, task.refutable?);
        let result = refute::run(env, definition, prop, &refute::terms(env, inputs)?);
        Some(result).filter(|result| *result != Err(EvalError::IllTyped))
    }
}
