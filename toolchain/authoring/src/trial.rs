//! Looks for any counterexample to any of a function's properties.

use oath_kernel::lang::{Env, FUEL, Hash, Value, eval};
use oath_testing::{CASES, inputs};

/// How long to look. The inputs are those of `put`'s tests, seeded by the function's hash.
#[derive(Clone, Copy, Debug)]
pub struct Trial {
    cases: usize,
    fuel: u64,
    /// How many cases may run out of fuel before the trial ends.
    patience: usize,
}

/// Inputs on which a property is false.
#[derive(Clone, Debug)]
pub struct Counterexample {
    /// The property's position.
    pub index: usize,
    /// A value for each binder.
    pub inputs: Vec<Value>,
}

impl Trial {
    /// What decides whether a mutant is killed.
    pub const MUTANT: Self = Self { cases: 60, fuel: 500_000, patience: usize::MAX };

    /// What spares the prover the claims that are plainly false.
    pub const SCREEN: Self = Self { cases: CASES, fuel: FUEL, patience: 3 };

    /// Tests the function `hash`, until `go_on` says to stop. Properties take turns, so that one
    /// which diverges does not hold up another which fails at once.
    pub fn run(&self, env: &Env, hash: Hash, go_on: impl Fn() -> bool) -> Option<Counterexample> {
        let (props, mut exhausted) = (&env.func(&hash)?.props, 0);
        for case in 0..self.cases {
            for (index, prop) in props.iter().enumerate() {
                if exhausted >= self.patience || !go_on() {
                    return None;
                }
                if case > 0 && prop.binders.is_empty() {
                    continue;
                }
                let Ok(inputs) = inputs(env, hash, index, case, &prop.binders) else { continue };
                match eval(env, &prop.body, Some(hash), &inputs, self.fuel) {
                    Ok(Value::Bool(false)) => return Some(Counterexample { index, inputs }),
                    Err(error) if error.is_limit() => exhausted += 1,
                    _ => {}
                }
            }
        }
        None
    }
}
