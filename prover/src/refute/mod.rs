//! The search for counterexamples. Only the kernel's evaluator confirms one.

mod model;
mod unroll;

use oath_kernel::lang::{Env, EvalError, FUEL, Hash, Prop, Term, Value, eval};
use oath_kernel::logic::Expr;
use oath_kernel::proof::Claim;
use oath_lemmas::testing::{Machine, Program, Rng, Sampler, Val, shrink};

use crate::present::Presenter;
use crate::search::{STEPS_PER_WORK, constants};
use crate::solver::Solver;

/// After this many inputs that raise, the property is taken to have no input that makes it false.
const MOST_RAISES: usize = 8;
const LARGEST_FOOTPRINT: usize = 200_000;

/// Looks for inputs on which one property is false.
pub struct Refuter<'a> {
    env: &'a Env,
    definition: Hash,
    prop: &'a Prop,
    claim: &'a Claim,
    /// The first input on which the property raised an error, and the error.
    pub raised: Option<(String, Vec<Expr>)>,
    raises: usize,
    /// How many inputs were tested, and how deep the solver has looked.
    pub tests: u64,
    pub depth: usize,
}

/// The property's value on closed terms, one for each binder.
pub fn run(env: &Env, definition: Hash, prop: &Prop, inputs: &[Term]) -> Result<bool, EvalError> {
    let fits = |(input, ty)| env.type_of(input, None, &[]).as_ref() == Ok(ty);
    if inputs.len() != prop.binders.len() || !inputs.iter().zip(&prop.binders).all(fits) {
        return Err(EvalError::IllTyped);
    }
    let values: Vec<Value> =
        inputs.iter().map(|input| eval(env, input, None, &[], FUEL)).collect::<Result<_, _>>()?;
    // Half the fuel, so that the printed witness, which builds its inputs too, still runs.
    eval(env, &prop.body, Some(definition), &values, FUEL / 2)?.as_bool().ok_or(EvalError::IllTyped)
}

impl<'a> Refuter<'a> {
    pub fn new(env: &'a Env, definition: Hash, prop: &'a Prop, claim: &'a Claim) -> Self {
        Self { env, definition, prop, claim, raised: None, raises: 0, tests: 0, depth: 0 }
    }

    /// Tests on ever more varied sizes until `work` is spent. Each `seed` draws other inputs.
    pub fn test(&mut self, work: u64, seed: u64) -> Option<Vec<Term>> {
        let (constants, sorts) = (constants(self.claim), self.claim.variables());
        let (mut rng, mut spent) = (Rng::new(seed), 0);
        while spent < work * STEPS_PER_WORK {
            let (mut machine, program) = self.machine();
            while machine.footprint() < LARGEST_FOOTPRINT
                && spent + machine.work < work * STEPS_PER_WORK
            {
                machine.work += 10;
                self.tests += 1;
                let size = match rng.below(40) {
                    0 if seed > 0 => 15 + rng.below(45),
                    1..6 => 8 + rng.below(8),
                    _ => 1 + rng.below(7),
                };
                let inputs =
                    Sampler::varied(&mut rng, &constants).values(&mut machine, sorts, size);
                if machine.run(&program, &inputs) == Val::FALSE {
                    let found = self.confirm_smallest(&mut machine, &program, &inputs);
                    if found.is_some() || self.raises >= MOST_RAISES {
                        return found;
                    }
                }
            }
            spent += machine.work;
        }
        None
    }

    /// Asks the solver for inputs, unfolding recursion ever deeper until `work` is spent.
    pub fn solve(&mut self, solver: &mut Solver, work: u64) -> Option<Vec<Term>> {
        let limit = solver.work + work;
        for depth in [1, 2, 3, 5, 8, 12, 20, 40] {
            let unrolled = unroll::unroll(self.claim, depth)?;
            solver.work += unrolled.work;
            self.depth = depth;
            let budget = limit.saturating_sub(solver.work).max(50_000) * 2;
            if let Some(inputs) = model::counterexample(&unrolled.claim, solver, budget)
                && let Some(found) = self.confirm_model(&inputs)
            {
                return Some(found);
            }
            if unrolled.is_exact || self.raised.is_some() || solver.work >= limit {
                break;
            }
        }
        None
    }

    fn machine(&self) -> (Machine, Program) {
        let mut machine = Machine::default();
        machine.fuel_per_run = 10_000;
        let program = machine.compile(self.claim.body());
        (machine, program)
    }

    fn confirm_model(&mut self, inputs: &[Expr]) -> Option<Vec<Term>> {
        let (mut machine, program) = self.machine();
        let value = |input: &Expr| {
            let program = machine.compile(input);
            machine.run(&program, &[])
        };
        let values: Vec<Val> = inputs.iter().map(value).collect();
        let fails = machine.run(&program, &values) == Val::FALSE;
        fails
            .then(|| self.confirm_smallest(&mut machine, &program, &values))
            .flatten()
            .or_else(|| self.confirm(inputs.to_vec()))
    }

    /// Shrinking may turn a false input into one that raises, so the original is tried too.
    fn confirm_smallest(
        &mut self,
        machine: &mut Machine,
        program: &Program,
        inputs: &[Val],
    ) -> Option<Vec<Term>> {
        let sorts = self.claim.variables();
        let smallest = shrink(machine, program, sorts, inputs);
        [&smallest, inputs].into_iter().find_map(|values| {
            machine.forget_calls();
            machine.run(program, values);
            let inputs =
                values.iter().zip(sorts).map(|(value, sort)| machine.expression(*value, *sort));
            self.confirm(inputs.collect::<Option<_>>()?)
        })
    }

    fn confirm(&mut self, inputs: Vec<Expr>) -> Option<Vec<Term>> {
        let presenter = Presenter::new(self.env, &[]);
        let terms: Vec<Term> =
            inputs.iter().map(|input| presenter.term(input, &[])).collect::<Option<_>>()?;
        match run(self.env, self.definition, self.prop, &terms) {
            Ok(false) => return Some(terms),
            Err(error) if !error.is_limit() && error != EvalError::IllTyped => {
                self.raised.get_or_insert((error.to_string(), inputs));
            }
            _ => {}
        }
        self.raises += 1;
        None
    }
}
