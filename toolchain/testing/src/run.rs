//! Runs a property on its generated cases.

use std::time::Instant;

use oath_kernel::lang::{Env, EvalError, FUEL, Hash, Prop, Value, eval};

use crate::{GenerateError, inputs};

/// The cases that each property gets.
pub const CASES: usize = 200;

/// How a definition's properties are tested.
#[derive(Clone, Copy, Debug)]
pub struct Run {
    /// The hash that the inputs derive from.
    pub seed: Hash,
    /// The function that the properties call as their own.
    pub this: Hash,
    /// How many cases each property gets.
    pub cases: usize,
    /// The fuel of each case.
    pub fuel: u64,
}

/// What testing one property found.
#[derive(Clone, Debug, PartialEq)]
pub struct Tested {
    /// The cases that gave `true`.
    pub passed: usize,
    /// The cases that gave no value.
    pub unevaluable: usize,
    /// The conclusion.
    pub outcome: Outcome,
}

/// The conclusion of testing one property.
#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    /// Every case gave `true`.
    Passed,
    /// These inputs gave `false`.
    Falsified(Vec<Value>),
    /// None gave `false`, but some gave no value; this is the first one's reason.
    Indeterminate(Unevaluable),
}

/// Why a case gave no value.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs)]
pub enum Unevaluable {
    #[error(transparent)]
    Generate(#[from] GenerateError),
    #[error(transparent)]
    Evaluate(#[from] EvalError),
    #[error("the time limit ended the tests")]
    OutOfTime,
}

impl Run {
    /// The test that `put` and `verify` give the function `hash`.
    pub fn standard(hash: Hash) -> Self {
        Self { seed: hash, this: hash, cases: CASES, fuel: FUEL }
    }

    /// Tests `prop`, the property at `index`, up to its first counterexample.
    pub fn test(&self, env: &Env, index: usize, prop: &Prop) -> Tested {
        self.test_until(env, index, prop, None)
    }

    /// The same, but the cases that are left at `deadline` give no value.
    pub fn test_until(
        &self,
        env: &Env,
        index: usize,
        prop: &Prop,
        deadline: Option<Instant>,
    ) -> Tested {
        let mut tested = Tested { passed: 0, unevaluable: 0, outcome: Outcome::Passed };
        // Without binders every case is the same, so one run stands for all.
        let (runs, weight) =
            if prop.binders.is_empty() { (1, self.cases) } else { (self.cases, 1) };
        for case in 0..runs {
            let found = match deadline {
                Some(deadline) if Instant::now() >= deadline => Err(Unevaluable::OutOfTime),
                _ => self.counterexample(env, index, prop, case),
            };
            match found {
                Ok(None) => tested.passed += weight,
                Ok(Some(inputs)) => {
                    return Tested { outcome: Outcome::Falsified(inputs), ..tested };
                }
                Err(reason) => {
                    if tested.unevaluable == 0 {
                        tested.outcome = Outcome::Indeterminate(reason);
                    }
                    tested.unevaluable += weight;
                }
            }
        }
        tested
    }

    fn counterexample(
        &self,
        env: &Env,
        index: usize,
        prop: &Prop,
        case: usize,
    ) -> Result<Option<Vec<Value>>, Unevaluable> {
        let inputs = inputs(env, self.seed, index, case, &prop.binders)?;
        let value = eval(env, &prop.body, Some(self.this), &inputs, self.fuel)?;
        Ok((value == Value::Bool(false)).then_some(inputs))
    }
}
