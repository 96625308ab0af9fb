//! Generalises the constants from which several recursions start, to one variable for those that
//! go on in step.
//!
//! In `(if (rising t 0) (<= 0 (area t 0)) true)`, both calls pass the same field of `t` in place of
//! their zero. So the claim is tried for any start that they share, or any above the constant.

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Sort, original};
use oath_lemmas::terms::{callee, changes, implication, without_safety};

use super::{Context, Statement, Step, Strategy};

const MOST_STARTS: usize = 3;

pub struct Starts;

/// A constant, and what the recursion puts in its place.
#[derive(PartialEq)]
struct Start {
    constant: Expr,
    next: Vec<Expr>,
}

impl Strategy for Starts {
    fn propose(&self, goal: &Statement, context: &mut Context) -> Vec<Step> {
        let (fresh, mut starts, mut sites) = (goal.claim.variables().len(), Vec::new(), 0);
        let general = generalised(&goal.plain, fresh, &mut starts, &mut sites);
        if sites < 2 || starts.len() > MOST_STARTS || without_safety(&general) != general {
            return Vec::new();
        }
        let bound = |(at, start): (usize, &Start)| {
            start.constant.binary(Prim::Le, &Expr::var(fresh + at, start.constant.sort()))
        };
        let bounds: Vec<Expr> = starts.iter().enumerate().map(bound).collect();
        let mut holds = |premises: &[Expr]| context.tester.holds(&implication(premises, &general));
        let mut choices: Vec<u32> = (0..1 << bounds.len()).collect();
        choices.sort_by_key(|choice| choice.count_ones());
        let premises = |choice: u32| -> Vec<Expr> {
            (0..bounds.len())
                .filter(|at| choice >> at & 1 == 1)
                .map(|at| bounds[at].clone())
                .collect()
        };
        let Some(premises) = choices.into_iter().map(premises).find(|it| holds(it)) else {
            return Vec::new();
        };
        let constants = starts.into_iter().map(|start| start.constant).collect();
        vec![Step::from_general("starts", goal, &implication(&premises, &general), constants)]
    }
}

/// `formula` with variable `fresh + n` for the nth of `starts`. Counts the arguments replaced.
fn generalised(formula: &Expr, fresh: usize, starts: &mut Vec<Start>, sites: &mut usize) -> Expr {
    formula.replace(&mut |call| {
        let fun = callee(call).filter(|fun| fun.definition().recursive && call.scope() > 0)?;
        let mut args: Vec<Expr> =
            call.args().iter().map(|arg| generalised(arg, fresh, starts, sites)).collect();
        for (at, constant) in call.args().iter().enumerate() {
            let is_number = [Sort::int(), Sort::rat()].contains(&constant.sort());
            if is_number && constant.scope() == 0 && changes(fun, at) {
                let mut marked = call.args().to_vec();
                marked[at] = Expr::var(fresh, constant.sort());
                let inner = fun.definition().calls.iter().filter(|inner| !inner.in_lambda).take(1);
                let next =
                    inner.map(|inner| original(&inner.args[at], &inner.path).substitute(&marked));
                let start = Start { constant: constant.clone(), next: next.collect() };
                let known = starts.iter().position(|known| *known == start);
                args[at] = Expr::var(fresh + known.unwrap_or(starts.len()), constant.sort());
                starts.extend(known.is_none().then_some(start));
                *sites += 1;
            }
        }
        Some(fun.call(args))
    })
}
