//! Generalises the constants from which several recursions start, to one variable for those that
//! go on in step.
//!
//! In `(if (rising t 0) (<= 0 (area t 0)) true)`, both calls pass the same field of `t` in place of
//! their zero. So the claim is tried for any start that they share, or any above the constant.
//! Where a start is counted down, as ten frames are, the claim's multiples of it may follow it.

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Op, Sort, original};
use oath_lemmas::terms::{
    callee, changes, distinct, functions, implication, is_long_count, without_safety,
};
use oath_lemmas::testing::small_int;

use super::{Context, Statement, Step, Strategy};

const MOST_STARTS: usize = 3;

pub struct Starts;

/// A constant, and what the recursion puts in its place.
#[derive(PartialEq)]
struct Start {
    constant: Expr,
    next: Vec<Expr>,
    /// Whether that is one less, for more steps than are worth unrolling.
    is_counted: bool,
}

impl Strategy for Starts {
    fn propose(&self, goal: &Statement, context: &mut Context) -> Vec<Step> {
        let (fresh, mut starts, mut sites) = (goal.claim.variables().len(), Vec::new(), 0);
        let general = generalised(&goal.plain, fresh, &mut starts, &mut sites);
        let is_counted = starts.iter().any(|start| start.is_counted);
        if (sites < 2 && !is_counted)
            || starts.len() > MOST_STARTS
            || without_safety(&general) != general
        {
            return Vec::new();
        }
        let own = |at: usize| Expr::var(fresh + at, starts[at].constant.sort());
        let bound = |(at, start): (usize, &Start)| {
            let least = if start.is_counted { Expr::int(0) } else { start.constant.clone() };
            least.binary(Prim::Le, &own(at))
        };
        let bounds: Vec<Expr> = starts.iter().enumerate().map(bound).collect();
        let mut choices: Vec<u32> = (0..1 << bounds.len()).collect();
        choices.sort_by_key(|choice| choice.count_ones());
        let premises = |choice: &u32| -> Vec<Expr> {
            let chosen = (0..bounds.len()).filter(|at| choice >> at & 1 == 1);
            chosen.map(|at| bounds[at].clone()).collect()
        };
        let counted = starts.iter().position(|start| start.is_counted);
        let scaled = counted.map(|at| scaled(&general, &starts[at].constant, &own(at)));
        let found = distinct(scaled.into_iter().chain([general])).into_iter().find_map(|formula| {
            let mut variants = choices.iter().map(|it| implication(&premises(it), &formula));
            variants.find(|variant| context.explorer.tester.holds(variant))
        });
        let constants: Vec<Expr> = starts.into_iter().map(|start| start.constant).collect();
        found.map(|it| Step::from_general("starts", goal, &it, constants)).into_iter().collect()
    }
}

/// `formula` with each multiple of `constant` that it compares a result with made that multiple of `count`.
fn scaled(formula: &Expr, constant: &Expr, count: &Expr) -> Expr {
    let multiple = |side: &Expr| {
        let (value, unit) = (small_int(side), small_int(constant));
        match value != 0 && value % unit == 0 {
            true if value == unit => count.clone(),
            true => Expr::int(value / unit).binary(Prim::Mul, count),
            false => side.clone(),
        }
    };
    formula.replace(&mut |term| {
        let compares = matches!(term.op(), Op::Prim(Prim::Le | Prim::Lt | Prim::Eq));
        (compares && term.args()[0].sort() == Sort::int() && !functions(term).is_empty())
            .then(|| term.with_args(term.args().iter().map(multiple).collect()))
    })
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
                let is_counted = is_long_count(call, at);
                let start = Start { constant: constant.clone(), next: next.collect(), is_counted };
                let known = starts.iter().position(|known| *known == start);
                args[at] = Expr::var(fresh + known.unwrap_or(starts.len()), constant.sort());
                starts.extend(known.is_none().then_some(start));
                *sites += 1;
            }
        }
        Some(fun.call(args))
    })
}
