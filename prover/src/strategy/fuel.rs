//! Generalises the count that a loop is given to run down.
//!
//! No hypothesis about `(go (length xs) xs)` speaks of `(go (- (length xs) 1) (pick xs))`. So the
//! count becomes a variable: any number if tests allow, or else one that is enough, or just enough.

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Fun, Sort};
use oath_lemmas::terms::{
    callee, counts_down, functions, replaced, unfolded, var_index, variables, without_safety,
};

use super::{Context, Statement, Step, Strategy};

pub struct Fuel;

impl Strategy for Fuel {
    fn propose(&self, goal: &Statement, context: &mut Context) -> Vec<Step> {
        if !context.manner.is_modular() {
            return Vec::new();
        }
        let is_wrapper = |fun: Fun| {
            let mut body = fun.definition().body.iter().flat_map(Expr::subterms);
            !fun.definition().recursive && body.any(|term| fuel(term).is_some())
        };
        let plain = unfolded(&goal.plain, &is_wrapper);
        let Some((call, at)) = plain.subterms().into_iter().find_map(|it| Some((it, fuel(it)?)))
        else {
            return Vec::new();
        };
        let (given, count) =
            (&call.args()[at], Expr::var(goal.claim.variables().len(), Sort::int()));
        let mut args = call.args().to_vec();
        args[at] = count.clone();
        let general = replaced(&plain, call, &call.with_args(args));
        let premises = [Expr::bool(true), given.binary(Prim::Le, &count), given.equals(&count)];
        let holds = |formula: &Expr| {
            without_safety(formula) == *formula && context.explorer.tester.holds(formula)
        };
        let found = premises.into_iter().map(|premise| premise.implies(&general)).find(holds);
        let step = |formula| Step::from_general("fuel", goal, &formula, vec![given.clone()]);
        found.map(step).into_iter().collect()
    }
}

/// Where `call` is given a measure of its other arguments to count down, if they are variables.
fn fuel(call: &Expr) -> Option<usize> {
    let (fun, args) =
        (callee(call).filter(|fun| fun.definition().descent.is_empty())?, call.args());
    let at = (0..args.len()).find(|at| counts_down(fun, *at))?;
    let is_own = |variable: &Expr| args.contains(variable);
    let is_measure = !functions(&args[at]).is_empty() && variables(&args[at]).iter().all(is_own);
    (is_measure && args[at].scope() > 0 && var_index(&args[at]).is_none()).then_some(at)
}
