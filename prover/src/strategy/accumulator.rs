//! Generalises a claim about a loop's first accumulator to one about any.
//!
//! No hypothesis about `(go xs 0)` speaks of `(go rest (+ 0 x))`. So the constant becomes a variable,
//! one part of the conclusion is combined with that variable or made a view of it, and tests pick the variant that holds.

use std::iter::successors;

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Fun, Sort};
use oath_kernel::proof::{Claim, View};
use oath_lemmas::invent::Invention;
use oath_lemmas::terms::{
    callee, changes, claim_of, contains, distinct, functions, horn, implication, is_choice,
    is_ctor, is_long_count, is_one_more, is_recursive, is_stored, operands, reachable, replaced,
    starts, var_index,
};
use oath_lemmas::tuning::TUNING;

use super::{Context, Statement, Step, Strategy};

const MOST_PLACES: usize = 8;
const MOST_OPENING: usize = 8;
const MOST_OPERATIONS: usize = 4;

pub struct Accumulator;

impl Strategy for Accumulator {
    fn propose(&self, goal: &Statement, context: &mut Context) -> Vec<Step> {
        if !goal.is_safe() {
            return Vec::new();
        }
        let goal = &Statement { plain: opened(&goal.plain, context.view), ..*goal };
        let calls = goal.plain.subterms().into_iter().filter(|term| term.scope() > 0);
        let frozen = calls.flat_map(|call| frozen_arguments(call).map(move |at| (call, at)));
        let step = |(call, at): (&Expr, usize)| {
            let general = generalised(goal, call, at, context)?;
            let step =
                Step::from_general("accumulator", goal, &general, vec![call.args()[at].clone()]);
            // A contract of another call is meant for that call's induction.
            let is_aside = goal.subject.is_some_and(|subject| subject != call);
            Some(Step { cost: step.cost + 2 * u32::from(is_aside), ..step })
        };
        frozen.take(3).filter_map(step).take(1).collect()
    }
}

/// `formula` with each loop taken past the constants that its input starts with, such as an opening
/// quote. Only from there on does the loop follow the rest of the input.
fn opened(formula: &Expr, view: &View) -> Expr {
    let next = |call: &Expr| {
        let definition = callee(call)?.definition();
        definition.descent.first().filter(|at| call.scope() > 0 && is_ctor(&call.args()[**at]))?;
        let next = view.apply(&definition.body.as_ref()?.substitute(call.args()));
        (next.op() == call.op()).then_some(next)
    };
    formula.replace(&mut |call| successors(next(call), next).take(MOST_OPENING).last())
}

/// Where `call` passes a constant number, list or option that its recursion goes on to change.
fn frozen_arguments(call: &Expr) -> impl Iterator<Item = usize> {
    let grows = |sort: Sort| {
        sort == Sort::int() || is_recursive(sort) || (is_choice(sort) && !sort.parts().is_empty())
    };
    starts(call)
        .into_iter()
        .filter(move |at| grows(call.args()[*at].sort()) && !is_long_count(call, *at))
}

fn generalised(goal: &Statement, call: &Expr, at: usize, context: &mut Context) -> Option<Expr> {
    let mut args = call.args().to_vec();
    let accumulator = Expr::var(goal.claim.variables().len(), args[at].sort());
    args[at] = accumulator.clone();
    let general = call.with_args(args);
    let (conditions, conclusion) = horn(&replaced(&goal.plain, call, &general));
    let is_place = |term: &&Expr| {
        let is_inside = contains(&general, term) && !term.args().is_empty();
        term.sort() == accumulator.sort() && !contains(term, &accumulator) && !is_inside
    };
    let mut places = distinct(conclusion.subterms().into_iter().filter(is_place).cloned());
    places.sort_by_key(|place| std::cmp::Reverse(place.size()));
    // Calls that start alike usually go on alike.
    let alike = conclusion.replace(&mut |term| {
        let is_alike = term.op() == call.op() && term.args()[at] == call.args()[at];
        let with = |(own, arg): (usize, &Expr)| if own == at { &accumulator } else { arg }.clone();
        is_alike.then(|| term.with_args(term.args().iter().enumerate().map(with).collect()))
    });
    let mut variants = distinct([conclusion.clone(), alike]);
    for place in places.iter().take(MOST_PLACES) {
        for combined in combinations(goal.claim, &accumulator, place, context) {
            variants.push(conclusion.replace(&mut |term| {
                (*term == general)
                    .then(|| general.clone())
                    .or_else(|| (term == place).then(|| combined.clone()))
            }));
        }
    }
    // What a walk inherits from above may count for both sides alike, most often as a last resort.
    if let Some((left, right)) =
        operands(&conclusion, Prim::Eq).filter(|it| it.0.sort() == accumulator.sort())
    {
        let [left, right] =
            [left, right].map(|side| combinations(goal.claim, &accumulator, side, context));
        variants.extend(left.iter().zip(&right).rev().map(|(left, right)| left.equals(right)));
    }
    variants.extend(views(goal.claim, &conclusion, &accumulator));
    let mut variants: Vec<Expr> = variants.iter().map(|it| implication(&conditions, it)).collect();
    if callee(call)?.definition().calls.iter().all(|inner| is_one_more(&inner.args[at], at)) {
        let reached = [conditions, vec![call.args()[at].binary(Prim::Le, &accumulator)]].concat();
        let scaled = weighted(&general, &accumulator, &conclusion, &places);
        variants.extend(scaled.iter().map(|variant| implication(&reached, variant)));
    }
    variants.into_iter().find(|formula| {
        let claim = claim_of(formula);
        context.explorer.tester.passes(&claim, TUNING.few_tests / 4)
            && context.explorer.tester.survives(&claim)
    })
}

/// `conclusion` with the start of another recursion replaced by something that the program can see
/// in the accumulator, as where one machine stands for another.
fn views(claim: &Claim, conclusion: &Expr, accumulator: &Expr) -> Vec<Expr> {
    let (own, known) =
        (Expr::vars(0, claim.variables()), reachable(functions(claim.body()), TUNING.horizon));
    let view = |fun: &Fun| {
        let value =
            |sort: &Sort| [accumulator].into_iter().chain(&own).find(|it| it.sort() == *sort);
        let args: Vec<Expr> =
            fun.params().iter().map(|sort| value(sort).cloned()).collect::<Option<_>>()?;
        (is_stored(*fun) && args.contains(accumulator)).then(|| fun.call(args))
    };
    let mut found = Vec::new();
    for call in conclusion.subterms().into_iter().filter(|call| !contains(call, accumulator)) {
        let Some(fun) = callee(call) else { continue };
        let is_start = |at: &usize| {
            changes(fun, *at)
                && !fun.definition().descent.contains(at)
                && var_index(&call.args()[*at]).is_none()
        };
        for at in (0..call.args().len()).filter(is_start) {
            for view in known.iter().filter(|it| it.result() == fun.params()[at]).filter_map(view) {
                let mut args = call.args().to_vec();
                args[at] = view;
                found.push(replaced(conclusion, call, &fun.call(args)));
            }
        }
    }
    found.truncate(MOST_PLACES);
    found
}

/// `conclusion` with one place multiplied by the weight that the code gives to a position, such as
/// a power of the base.
fn weighted(call: &Expr, position: &Expr, conclusion: &Expr, places: &[Expr]) -> Vec<Expr> {
    let body = callee(call).and_then(|fun| fun.definition().body.as_ref());
    let step = body.map_or_else(|| call.clone(), |body| body.substitute(call.args()));
    let is_weight = |term: &&Expr| {
        let is_other = callee(term).is_some() && term.op() != call.op();
        is_other && term.sort() == Sort::int() && term.args().contains(position)
    };
    let weights: Vec<&Expr> = step.subterms().into_iter().filter(is_weight).collect();
    let places = places.iter().filter(|place| !contains(call, place)).take(MOST_PLACES);
    let with =
        |place: &Expr, weight: &Expr| replaced(conclusion, place, &weight.binary(Prim::Mul, place));
    places.flat_map(|place| weights.iter().map(move |weight| with(place, weight))).collect()
}

/// Ways to combine the accumulator with `place`, by arithmetic or by the program's own functions.
fn combinations(claim: &Claim, accumulator: &Expr, place: &Expr, context: &Context) -> Vec<Expr> {
    let (sort, known) = (place.sort(), reachable(functions(claim.body()), TUNING.horizon));
    let of_arity = |count: usize| {
        let fits = move |fun: &Fun| {
            fun.result() == sort
                && fun.params() == vec![sort; count]
                && fun.definition().safe.is_none()
        };
        known.iter().copied().filter(fits).take(MOST_OPERATIONS)
    };
    let starts = [accumulator.clone()]
        .into_iter()
        .chain(of_arity(1).map(|fun| fun.call(vec![accumulator.clone()])));
    let joins: Vec<Fun> =
        of_arity(2).chain(context.inventions.function(Invention::Append, sort)).collect();
    let mut found = Vec::new();
    for start in starts {
        if sort == Sort::int() {
            found.extend([Prim::Add, Prim::Mul].map(|prim| start.binary(prim, place)));
        }
        for join in &joins {
            found.push(join.call(vec![start.clone(), place.clone()]));
            found.push(join.call(vec![place.clone(), start.clone()]));
        }
    }
    found
}
