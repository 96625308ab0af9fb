//! Tests definitions, and turns the results into rows for people.

use std::{
    collections::BTreeMap,
    fmt,
    sync::atomic::{AtomicUsize, Ordering},
};

use oath_kernel::lang::Hash;
use oath_prover::PropertyId;
use oath_syntax::{Naming, as_typed};
use oath_testing::{CASES, GenerateError, Outcome, Run, Tested, Unevaluable, parallel_map};
use serde::Serialize;

use crate::{
    job::{Job, Progress},
    program::Program,
};

/// Tests every property of `hashes`, on all cores.
pub fn test(
    program: &Program,
    hashes: impl IntoIterator<Item = Hash>,
    job: &Job,
) -> BTreeMap<Hash, Vec<Tested>> {
    let mut results: BTreeMap<_, _> = hashes.into_iter().map(|hash| (hash, Vec::new())).collect();
    let jobs: Vec<_> = results
        .keys()
        .flat_map(|&hash| (0..program.props(hash).len()).map(move |index| (hash, index)))
        .collect();
    let done = AtomicUsize::new(0);
    let tested = parallel_map(&jobs, |&(hash, index)| {
        let tested = Run::standard(hash).test_until(
            &program.env,
            index,
            &program.props(hash)[index],
            job.tests_end,
        );
        let done = done.fetch_add(1, Ordering::Relaxed) + 1;
        job.report(Progress { stage: "testing", done, total: jobs.len(), subject: "" });
        tested
    });

    for ((hash, _), tested) in jobs.into_iter().zip(tested) {
        results.entry(hash).or_default().push(tested);
    }
    results
}

/// The result of testing one property, with upstream's members and text.
#[derive(Clone, Debug, Serialize)]
pub struct TestRow {
    pub name: String,
    pub passed: usize,
    pub indeterminate: usize,
    pub outcome: &'static str,
    pub failed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub counterexample: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

impl TestRow {
    /// One row for each property of a definition.
    pub fn all(program: &Program, hash: Hash, naming: &Naming, results: &[Tested]) -> Vec<Self> {
        results
            .iter()
            .enumerate()
            .map(|(index, tested)| {
                Self::new(program, PropertyId { definition: hash, index }, naming, tested)
            })
            .collect()
    }

    /// With the lists and strings of its counterexample as they are typed.
    pub fn as_typed(&self) -> Self {
        let typed = |inputs: &String| Vec::from_iter(inputs.split(", ").map(as_typed)).join(", ");
        Self { counterexample: self.counterexample.as_ref().map(typed), ..self.clone() }
    }

    fn new(program: &Program, id: PropertyId, naming: &Naming, tested: &Tested) -> Self {
        let (outcome, counterexample, error) = match &tested.outcome {
            Outcome::Passed => ("passed", None, None),
            Outcome::Falsified(inputs) => {
                let inputs = program.show_inputs(id, naming, inputs);
                ("falsified", Some(inputs.join(", ")), None)
            }
            Outcome::Indeterminate(
                reason @ Unevaluable::Generate(GenerateError::NoBaseCase(data)),
            ) => (
                "indeterminate",
                None,
                Some(reason.to_string().replace(&data.short(), &program.names.name(data))),
            ),
            Outcome::Indeterminate(reason) => ("indeterminate", None, Some(reason.to_string())),
        };
        let failed = counterexample.is_some();
        Self {
            name: naming.prop_name(id.index),
            passed: tested.passed,
            indeterminate: tested.unevaluable,
            outcome,
            failed,
            counterexample,
            error,
        }
    }
}

impl fmt::Display for TestRow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, passed, indeterminate, .. } = self;
        match (&self.counterexample, &self.error) {
            // Every generated case ran, so the counterexample is a recorded one.
            (Some(inputs), _) if passed + indeterminate == CASES => {
                writeln!(
                    f,
                    "✗ prop {name:24} FALSIFIED by a recorded counterexample\n    counterexample: {inputs}"
                )
            }
            (Some(inputs), _) => writeln!(
                f,
                "✗ prop {name:24} FALSIFIED after {passed} cases\n    counterexample: {inputs}"
            ),
            (None, Some(error)) => {
                writeln!(
                    f,
                    "? prop {name:24} INDETERMINATE ({passed} passed, {indeterminate} unevaluable)"
                )?;
                writeln!(f, "    no verdict: {error}")
            }
            (None, None) => writeln!(f, "✓ prop {name:24} passed {passed} cases"),
        }
    }
}
