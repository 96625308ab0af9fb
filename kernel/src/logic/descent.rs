//! Structural termination: every self-call is on smaller parts, in some lexicographic order.

use std::cmp::Ordering;

use super::{Expr, Op, SelfCall};

/// The positions of the parameters in that order, if there is one. `visits` lets a call descend
/// through a function such as `map`.
pub(super) fn descent(params: &[Expr], calls: &[SelfCall], visits: bool) -> Option<Vec<usize>> {
    let (mut open, mut positions): (Vec<&SelfCall>, _) = (calls.iter().collect(), Vec::new());
    while !open.is_empty() {
        let order = |call: &SelfCall, at: usize| {
            compare(
                &call.args[at],
                &params[at],
                &call.path,
                if visits { &call.visited } else { &[] },
            )
        };
        let shrinks = |at: &usize| {
            open.iter().all(|call| order(call, *at).is_some())
                && open.iter().any(|call| order(call, *at) == Some(Ordering::Less))
        };
        // One that shrinks in every call is what the function recurs on, wherever it stands.
        let decides = |at: &usize| open.iter().all(|call| order(call, *at) == Some(Ordering::Less));
        let at = (0..params.len()).find(decides).or_else(|| (0..params.len()).find(shrinks))?;
        open.retain(|call| order(call, at) == Some(Ordering::Equal));
        positions.push(at);
    }
    Some(positions)
}

/// Whether, on `path`, `arg` is `param` or a proper part of it.
fn compare(arg: &Expr, param: &Expr, path: &[Expr], visited: &[(Expr, Expr)]) -> Option<Ordering> {
    let arg = original(arg, path);
    if arg == *param {
        return Some(Ordering::Equal);
    }
    let is_within = |whole: &Expr| compare(whole, param, path, visited).is_some();
    let is_part = match (arg.op(), arg.args()) {
        (Op::Sel(ctor, _), [whole]) => has_ctor(whole, *ctor, path) && is_within(whole),
        _ => visited.iter().any(|(part, whole)| *part == arg && is_within(whole)),
    };
    is_part.then_some(Ordering::Less)
}

/// The value that `expr` puts together again from its own fields on `path`, or else `expr`.
pub fn original(expr: &Expr, path: &[Expr]) -> Expr {
    // A large constant is no such value, and walking a shared one could take for ever.
    if let (Op::Ctor(sort, ctor), ..1_000) = (expr.op(), expr.size()) {
        let fields: Vec<Expr> = expr.args().iter().map(|field| original(field, path)).collect();
        if let Some(whole) = fields.first().and_then(|first| first.args().first())
            && whole.sort() == *sort
            && has_ctor(whole, *ctor, path)
            && whole.fields(*ctor) == fields
        {
            return whole.clone();
        }
    }
    expr.clone()
}

fn has_ctor(value: &Expr, ctor: usize, path: &[Expr]) -> bool {
    let test = value.is(ctor);
    test.as_bool() == Some(true) || path.contains(&test)
}
