//! Generalises the numbers that a loop is given only once they have been brought into range.
//!
//! No induction follows `(euclid (abs a) (abs b))`. So the claim is first made for the numbers that
//! `abs` leaves as they are, and then used at `(abs a)` and `(abs b)`.

use std::rc::Rc;

use oath_kernel::logic::{Expr, Fun, Sort};
use oath_lemmas::terms::{
    callee, changes, claim_at, distinct, functions, implication, replaced, unfolded, var_index,
    variables,
};
use oath_lemmas::tuning::TUNING;

use super::{Closing, Context, Scheme, Statement, Step, Strategy};

pub struct Clamps;

impl Strategy for Clamps {
    fn propose(&self, goal: &Statement, context: &mut Context) -> Vec<Step> {
        if !goal.is_stated || !goal.is_safe() {
            return Vec::new();
        }
        let is_loop = |fun: &Fun| fun.definition().recursive && fun.definition().descent.is_empty();
        let is_wrapper = |fun: Fun| {
            !fun.definition().recursive
                && fun.definition().body.iter().flat_map(functions).any(|inner| is_loop(&inner))
        };
        let plain = context.view.apply(&unfolded(&goal.plain, &is_wrapper));
        let mut clamps = Vec::new();
        for call in plain.subterms() {
            let Some(fun) = callee(call).filter(is_loop) else { continue };
            let changed = call.args().iter().enumerate().filter(|(at, _)| changes(fun, *at));
            clamps.extend(changed.filter_map(|(_, arg)| clamp(arg, context)));
        }
        if clamps.is_empty() {
            return Vec::new();
        }
        let (clamps, mut general) = (distinct(clamps), plain.clone());
        let mut values = Expr::vars(0, goal.claim.variables());
        for (variable, clamped) in &clamps {
            general = replaced(&general, clamped, variable);
            values[var_index(variable).expect("a variable")] = clamped.clone();
        }
        let premises: Vec<Expr> = clamps.iter().map(|(own, clamped)| clamped.equals(own)).collect();
        let general = implication(&premises, &general);
        if !context.explorer.tester.holds(&general) {
            return Vec::new();
        }
        let mut scheme = Scheme::whole(goal.claim);
        scheme.branches[0].given.push(claim_at(&general, &values));
        scheme.folded = functions(&plain).into_iter().filter(is_loop).collect();
        vec![Step::new("clamps", 1, &Rc::new(scheme), Closing::Instances(TUNING.guessing_reach))]
    }
}

/// The one variable of `arg`, and `arg`, if that is an Int which its own formula leaves as it is.
fn clamp(arg: &Expr, context: &mut Context) -> Option<(Expr, Expr)> {
    let [variable] = <[Expr; 1]>::try_from(variables(arg)).ok()?;
    let is_made = *arg != variable && [arg, &variable].iter().all(|it| it.sort() == Sort::int());
    let is_idempotent =
        is_made && context.explorer.tester.holds(&replaced(arg, &variable, arg).equals(arg));
    is_idempotent.then(|| (variable, arg.clone()))
}
