//! Picks the few lemmas that can help a claim, since the others only slow the solver down.

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Fun, Op};
use oath_kernel::proof::Claim;

use crate::terms::{callee, conjuncts, functions, horn, operands, reachable, without_safety};
use crate::tuning::TUNING;

/// The positions of the most relevant of `lemmas`, at most `limit`, best first.
///
/// A lemma is relevant if the claim's unfolding can reach all the functions of its conclusion, or
/// of one side of it. A second round follows the functions that those lemmas bring in.
pub fn select<'a>(
    claim: &Claim,
    lemmas: impl Iterator<Item = &'a Claim>,
    limit: usize,
) -> Vec<usize> {
    let lemmas: Vec<&Claim> = lemmas.collect();
    let own = functions(claim.body());
    let mut known = reachable(own.iter().copied(), TUNING.horizon);
    let mut chosen: Vec<usize> = Vec::new();
    for _ in 0..2 {
        let mut round: Vec<(usize, usize, usize)> = Vec::new();
        for (at, lemma) in lemmas.iter().enumerate().filter(|(at, _)| !chosen.contains(at)) {
            let mentioned = functions(lemma.body());
            let foreign = mentioned.iter().filter(|fun| !known.contains(fun)).count();
            if !mentioned.is_empty()
                && (foreign == 0 || fires_on(lemma, &known) || undoes(lemma, &own))
            {
                let distance = mentioned.iter().filter(|fun| !own.contains(fun)).count();
                round.push((foreign, distance, at));
            }
        }
        round.sort_unstable();
        chosen.extend(round.iter().map(|(_, _, at)| at));
        let brought = chosen.iter().flat_map(|at| functions(lemmas[*at].body()));
        known = reachable(known.iter().copied().chain(brought), TUNING.horizon);
    }
    chosen.truncate(limit);
    chosen
}

fn fires_on(lemma: &Claim, known: &[Fun]) -> bool {
    let within = |side: &Expr| {
        let mentioned = functions(side);
        side.scope() as usize == lemma.variables().len()
            && !mentioned.is_empty()
            && mentioned.iter().all(|fun| known.contains(fun))
    };
    // A caller's law, put in the words of its callees, tells nothing new of those.
    let is_callers = |side: &Expr| {
        let foreign = functions(lemma.body()).into_iter().filter(|fun| !known.contains(fun));
        let called = reachable(foreign, TUNING.horizon);
        functions(side).iter().all(|fun| called.contains(fun))
    };
    conjuncts(&horn(&without_safety(lemma.body())).1).iter().any(|part| {
        // A stated invariant says something of a call, whether or not the claim knows its name.
        let is_telling = |side: &Expr| match part.op() {
            Op::Call(_) => within(side),
            Op::Prim(_) => within(side) && !is_callers(side),
            _ => false,
        };
        within(part) || part.args().iter().any(is_telling)
    })
}

/// Whether `lemma` says that another function gets back the argument of one of `own`, which tells
/// that no two arguments have one result.
fn undoes(lemma: &Claim, own: &[Fun]) -> bool {
    let (_, conclusion) = horn(lemma.body());
    operands(&conclusion, Prim::Eq).is_some_and(|(left, right)| {
        let is_own = |call: &Expr| callee(call).is_some_and(|fun| own.contains(&fun));
        functions(right).is_empty() && right.scope() > 0 && left.args().iter().any(is_own)
    })
}
