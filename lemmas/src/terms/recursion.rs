//! How a function's arguments change from one call to the next.

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Fun, Op};

use super::{callee, is_ctor, is_recursive, operands, owner, var_index};
use crate::testing::small_int;
use crate::tuning::TUNING;

/// Whether `fun` takes apart a part of its argument too, as one that compares neighbours does.
pub fn looks_two_deep(fun: Fun) -> bool {
    let is_second = |test: &Expr| match (test.op(), test.args()) {
        (Op::Is(_), [part]) if matches!(part.op(), Op::Sel(..)) => {
            var_index(&part.args()[0]).is_some() && part.args()[0].sort() == part.sort()
        }
        _ => false,
    };
    fun.definition().body.iter().flat_map(Expr::subterms).any(is_second)
}

/// Whether `fun` makes one value of two others of its sort, by recursion on the first.
pub fn is_join(fun: Fun) -> bool {
    fun.params() == [fun.result(); 2] && fun.definition().descent == [0]
}

/// Whether the recursion of `fun` passes something else for this parameter.
pub fn changes(fun: Fun, parameter: usize) -> bool {
    let calls = &owner(fun).definition().calls;
    calls.iter().any(|call| var_index(&call.args[parameter]) != Some(parameter))
}

/// Whether each call that `fun` makes of itself lowers this parameter by one.
pub fn counts_down(fun: Fun, at: usize) -> bool {
    let calls = &fun.definition().calls;
    !calls.is_empty() && calls.iter().all(|call| is_one_less(&call.args[at], at))
}

/// Whether `call` counts this argument down from a constant through open data, by several ways at
/// each step, so that unrolling it would make too many cases.
pub fn is_long_count(call: &Expr, at: usize) -> bool {
    let is_open_data = |arg: &Expr| arg.scope() > 0 && is_recursive(arg.sort()) && !is_ctor(arg);
    small_int(&call.args()[at]) > TUNING.longest_unrolling
        && call.args().iter().any(is_open_data)
        && callee(call).is_some_and(|fun| counts_down(fun, at) && fun.definition().calls.len() > 1)
}

/// Whether `arg` is one less than the variable `at`.
pub fn is_one_less(arg: &Expr, at: usize) -> bool {
    operands(arg, Prim::Sub)
        .is_some_and(|(from, by)| var_index(from) == Some(at) && *by == Expr::int(1))
}

/// Whether `arg` is one more than the variable `at`.
pub fn is_one_more(arg: &Expr, at: usize) -> bool {
    let is_step = |from: &Expr, by: &Expr| var_index(from) == Some(at) && *by == Expr::int(1);
    operands(arg, Prim::Add).is_some_and(|(a, b)| is_step(a, b) || is_step(b, a))
}

/// The places of what the recursion of `call` changes and does not take apart.
pub fn state_places(call: &Expr) -> Vec<usize> {
    let Some(fun) = callee(call) else { return Vec::new() };
    let is_state = |at: &usize| changes(fun, *at) && !fun.definition().descent.contains(at);
    (0..call.args().len()).filter(is_state).collect()
}

/// The places where `call` passes a constant that its recursion goes on to change.
pub fn starts(call: &Expr) -> Vec<usize> {
    let recurs = callee(call).is_some_and(|fun| fun.definition().recursive);
    state_places(call).into_iter().filter(|at| recurs && call.args()[*at].scope() == 0).collect()
}
