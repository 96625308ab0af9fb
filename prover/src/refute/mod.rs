//! The search for counterexamples. Only the kernel's evaluator confirms one.

mod model;
mod unroll;

use oath_kernel::lang::{Env, EvalError, FUEL, Hash, Prop, Term, Value, eval};
use oath_kernel::logic::Expr;
use oath_kernel::proof::Claim;
use oath_lemmas::terms::is_nonlinear;
use oath_lemmas::testing::{Hunt, Program, Rng, Tester, Val, shrink, small_int};
use oath_lemmas::tuning::TUNING;

use crate::present::Presenter;
use crate::solver::Solver;

/// After this many inputs that raise, the property is taken to have no input that makes it false.
const MOST_RAISES: usize = 8;
const LARGEST_FOOTPRINT: usize = 400_000;
/// The longest list that a constant of the program calls for.
const LONGEST: i64 = 1_100;
/// How many inputs are drawn, and then how many are bred, before the work is looked at again.
const BATCH: usize = 16;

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

/// Closed expressions as terms.
pub fn terms(env: &Env, inputs: &[Expr]) -> Option<Vec<Term>> {
    let presenter = Presenter::new(env, &[]);
    inputs.iter().map(|input| presenter.term(input, &[])).collect()
}

/// Whether the solver finds small inputs on which a guess is false, which tests may miss where its
/// premises are seldom met. `tester` runs them, and keeps them for later guesses.
pub fn is_false_guess(
    claim: &Claim,
    challenge: (usize, u64),
    tester: &mut Tester,
    solver: &mut Solver,
) -> bool {
    let program = tester.machine.compile(claim.body());
    let row =
        small_inputs(claim, challenge, solver).and_then(|it| falsifying(tester, &program, &it));
    row.inspect(|row| tester.remember(claim, row)).is_some()
}

/// Values for the variables of `claim` that the solver takes to falsify it, with its calls unrolled.
pub fn small_inputs(
    claim: &Claim,
    (depth, work): (usize, u64),
    solver: &mut Solver,
) -> Option<Vec<Expr>> {
    let unrolled = unroll::unroll(claim, depth, work)?;
    solver.work += unrolled.work;
    // Only the clock bounds Z3 on nonlinear numbers, and no clock may steer the search.
    if unrolled.claim.body().subterms().into_iter().any(is_nonlinear) {
        return None;
    }
    let inputs = model::counterexample(&unrolled.claim, solver, work * TUNING.units_per_work)?;
    Some(inputs.get(..claim.variables().len())?.to_vec())
}

/// The values of a model's `inputs`, if `program` is false on them.
fn falsifying(tester: &mut Tester, program: &Program, inputs: &[Expr]) -> Option<Vec<Val>> {
    let machine = &mut tester.machine;
    let row: Vec<Val> = inputs.iter().map(|input| machine.value_of(input)).collect();
    (machine.run(program, &row) == Val::FALSE).then_some(row)
}

impl<'a> Refuter<'a> {
    pub fn new(env: &'a Env, definition: Hash, prop: &'a Prop, claim: &'a Claim) -> Self {
        Self { env, definition, prop, claim, raised: None, raises: 0, tests: 0, depth: 0 }
    }

    /// Tests on drawn and on bred inputs until `work` is spent. Another `work` draws other inputs.
    pub fn test(&mut self, work: u64, is_interrupted: &dyn Fn() -> bool) -> Option<Vec<Expr>> {
        let (sorts, mut rng) = (self.claim.variables(), Rng::new(work));
        let mut left = work * TUNING.steps_per_work;
        let is_long = work > TUNING.first_tests;
        while left > 0 {
            let (mut tester, program) = self.tester();
            let mut hunt = Hunt::new(&mut tester, sorts, self.claim.body());
            let lengths: Vec<i64> = tester
                .constants
                .iter()
                .map(small_int)
                .filter(|n| (8..LONGEST).contains(n))
                .collect();
            hunt.largest = 200;
            while tester.machine.footprint() < LARGEST_FOOTPRINT && tester.machine.work < left {
                let mut found = (0..BATCH).find_map(|_| {
                    let size = match rng.below(80) {
                        0 if is_long && !lengths.is_empty() => {
                            lengths[rng.below(lengths.len())] as usize + rng.below(3) - 1
                        }
                        1 | 2 if is_long => 15 + rng.below(45),
                        3..12 => 8 + rng.below(8),
                        _ => 1 + rng.below(7),
                    };
                    tester.machine.work += 10;
                    Some(tester.draw(&mut rng, sorts, size))
                        .filter(|row| hunt.offer(&mut tester, row))
                });
                if is_long && found.is_none() {
                    found = hunt.breed(&mut tester, 2 * BATCH);
                }
                self.tests += std::mem::take(&mut hunt.tests);
                let confirmed =
                    found.and_then(|row| self.confirm_smallest(&mut tester, &program, &row));
                if confirmed.is_some() || self.raises >= MOST_RAISES || is_interrupted() {
                    return confirmed;
                }
            }
            left = left.saturating_sub(tester.machine.work);
        }
        None
    }

    /// Asks the solver for inputs, unfolding recursion ever deeper until `work` is spent.
    pub fn solve(&mut self, solver: &mut Solver, work: u64) -> Option<Vec<Expr>> {
        let limit = solver.work + work;
        for depth in [1, 2, 3, 5, 8, 12, 20, 40] {
            let unrolled = unroll::unroll(self.claim, depth, work)?;
            solver.work += unrolled.work;
            self.depth = depth;
            let budget = limit.saturating_sub(solver.work).max(50_000) * 2;
            if let Some(inputs) = model::counterexample(&unrolled.claim, solver, budget)
                && let Some(found) = self.confirm_model(&inputs)
            {
                return Some(found);
            }
            if unrolled.is_exact
                || self.raised.is_some()
                || solver.work >= limit
                || solver.has_stopped()
            {
                break;
            }
        }
        None
    }

    fn tester(&self) -> (Tester, Program) {
        let mut tester = Tester::new(self.claim.body());
        tester.machine.fuel_per_run = 10_000;
        let program = tester.machine.compile(self.claim.body());
        (tester, program)
    }

    fn confirm_model(&mut self, inputs: &[Expr]) -> Option<Vec<Expr>> {
        let (mut tester, program) = self.tester();
        falsifying(&mut tester, &program, inputs)
            .and_then(|values| self.confirm_smallest(&mut tester, &program, &values))
            .or_else(|| self.confirm(inputs.to_vec()))
    }

    /// Shrinking may turn a false input into one that raises, so the original is tried too.
    fn confirm_smallest(
        &mut self,
        tester: &mut Tester,
        program: &Program,
        inputs: &[Val],
    ) -> Option<Vec<Expr>> {
        let (sorts, machine) = (self.claim.variables(), &mut tester.machine);
        let smallest = shrink(machine, program, sorts, inputs);
        [&smallest, inputs].into_iter().find_map(|values| {
            machine.forget_calls();
            machine.run(program, values);
            let inputs =
                values.iter().zip(sorts).map(|(value, sort)| machine.expression(*value, *sort));
            self.confirm(inputs.collect::<Option<_>>()?)
        })
    }

    fn confirm(&mut self, inputs: Vec<Expr>) -> Option<Vec<Expr>> {
        match run(self.env, self.definition, self.prop, &terms(self.env, &inputs)?) {
            Ok(false) => return Some(inputs),
            Err(error) if !error.is_limit() && error != EvalError::IllTyped => {
                self.raised.get_or_insert((error.to_string(), inputs));
            }
            _ => {}
        }
        self.raises += 1;
        None
    }
}
