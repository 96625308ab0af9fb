//! The inductions that a claim's calls suggest, most promising first.

use std::rc::Rc;

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, FunKind, Op, SelfCall, Sort, original};
use oath_kernel::proof::{Claim, Order};
use oath_lemmas::run::Run;
use oath_lemmas::terms::{
    Bindings, PATTERN, as_pattern, callee, changes, contains, distinct, is_ctor, is_record,
    is_recursive, owner, unfolded, var_index, variables,
};
use oath_lemmas::tuning::TUNING;
use rustc_hash::FxHashSet;

use super::{Closing, Context, Hypothesis, Scheme, Statement, Step, Strategy};

const MOST_CALLS: usize = 40;

pub struct Induction;

impl Strategy for Induction {
    fn propose(&self, goal: &Statement, context: &mut Context) -> Vec<Step> {
        let calls = recursive_calls(&goal.plain);
        let mut ranked: Vec<(i32, Order, Option<&Expr>)> = Vec::new();
        for call in &calls {
            let Some(order) = order_of(call, context) else { continue };
            // A measure's recursion says less than that of a function which builds what it measures.
            let builds = |call: &Expr| !call.sort().ctors().is_empty();
            let is_outdone = !builds(call)
                && calls.iter().any(|other| builds(other) && order_of(other, context).is_some());
            // A variable that another call builds up is no use to take apart.
            let is_built = |at: &usize| {
                calls.iter().filter(|other| *other != call).any(|other| {
                    let fun = callee(other).expect("a call");
                    let grows = |own: usize| {
                        let mut passed =
                            fun.definition().calls.iter().map(|inner| &inner.args[own]);
                        passed.any(|arg| callee(arg).is_some() || is_ctor(arg))
                    };
                    (0..other.args().len()).any(|own| {
                        var_index(&other.args()[own]) == Some(*at)
                            && grows(own)
                            && !fun.definition().descent.contains(&own)
                    })
                })
            };
            let is_accumulator = descent(call).is_some_and(|own| own.iter().any(is_built));
            let is_named = goal.subject == Some(call) && !is_outdone && !is_accumulator;
            ranked.push((
                merit(&order, call, &calls) + 100 * i32::from(is_named)
                    - 20 * i32::from(is_accumulator),
                order,
                Some(call),
            ));
        }
        let best = ranked.iter().map(|(score, ..)| *score).max();
        for variable in variables(&goal.plain).iter().filter(|_| !calls.is_empty()) {
            let at = var_index(variable).expect("a variable");
            if is_recursive(variable.sort()) {
                let uses_it = |(_, order, _): &&(i32, Order, _)| matches!(order, Order::Structural(all) if all.contains(&at));
                let score = ranked.iter().filter(uses_it).map(|(score, ..)| score - 25).max();
                ranked.push((score.unwrap_or(-60), Order::Structural(vec![at]), None));
            } else if variable.sort() == Sort::int() && best.is_none_or(|best| best < 0) {
                ranked.push((-30, Order::Measure(vec![variable.clone()]), None));
            }
        }
        ranked.sort_by_key(|(score, ..)| -score);
        let mut seen = FxHashSet::default();
        ranked.retain(|(_, order, _)| seen.insert(order.clone()));
        // One step of a count, or of a pipeline's first stage, says little about what it is passed to.
        let is_remote = |call: &Expr| {
            let outer =
                calls.iter().filter(|outer| *outer != call && contains(outer, call)).count();
            outer >= if call.sort() == Sort::int() { 1 } else { 3 }
        };
        let late = 7 * u32::from(goal.is_about_builder());
        let steps = |(rank, (score, order, call)): (usize, (i32, Order, Option<&Expr>))| {
            let (scheme, rank) = (scheme(goal.claim, order, call, &calls), rank as u32);
            // A contract was guessed from a case that unfolding left open, so its own will be too.
            let (plain, guessing) = match (goal.subject, rank) {
                (Some(_), 0) => (4, 1),
                (Some(_), _) => (3 + 2 * rank, 5 + 3 * rank),
                (None, _) => (rank, 2 + 3 * rank + 2 * u32::from(score < 0)),
            };
            // The hypothesis of a run from a fixed start is about that start, and so of no use.
            let is_run = call.and_then(Run::of).is_some_and(|run| run.is_from_constant());
            let guessing = late + guessing + 2 * u32::from(is_run || call.is_some_and(is_remote));
            let apart = (rank == 0).then(|| scheme.case_by_case()).flatten().map(|scheme| {
                let closing = Closing::Instances(TUNING.plain_reach);
                let step = Step::new("induction", 0, &Rc::new(scheme), closing);
                Step { evaluates_first: true, work: TUNING.guessing_work, ..step }
            });
            apart.into_iter().chain(Step::both("induction", scheme, plain + late, guessing))
        };
        ranked.into_iter().take(TUNING.inductions).enumerate().flat_map(steps).collect()
    }
}

/// The scheme for an order that comes from elsewhere, such as a record.
pub fn scheme_for(goal: &Statement, order: Order) -> Option<Scheme> {
    order.check(goal.claim.variables()).ok()?;
    let calls = recursive_calls(&goal.plain);
    let subject = match &order {
        Order::Recursion(fun, args) => Some(fun.call(args.clone())),
        Order::Structural(positions) => {
            let first = positions.first()?;
            let fitting =
                calls.iter().filter(|call| descent(call).is_some_and(|own| own[0] == *first));
            fitting
                .max_by_key(|call| (Some(*call) == goal.subject, merit(&order, call, &calls)))
                .cloned()
        }
        Order::Measure(_) => calls.iter().rfind(|call| descent(call).is_none()).cloned(),
    };
    Some(scheme(goal.claim, order, subject.as_ref(), &calls))
}

/// The calls of recursive functions in `formula`, or just behind it.
fn recursive_calls(formula: &Expr) -> Vec<Expr> {
    let deeper = unfolded(formula, &|fun| !fun.definition().recursive);
    let recurs = |term: &&Expr| {
        callee(term).is_some_and(|fun| fun.definition().recursive) && term.scope() > 0
    };
    let calls = formula.subterms().into_iter().chain(deeper.subterms()).filter(recurs);
    let of_owner = |call: &Expr| callee(call).map(|fun| owner(fun).call(call.args().to_vec()));
    distinct(calls.filter_map(of_owner)).into_iter().take(MOST_CALLS).collect()
}

/// The variable that `arg` is, or that it puts constructors around.
fn core(arg: &Expr) -> Option<usize> {
    match arg.op() {
        Op::Ctor(..) if arg.size() < 20 => {
            arg.args().iter().filter(|field| field.sort() == arg.sort()).find_map(core)
        }
        _ => var_index(arg),
    }
}

/// The claim's variables on which a structural call descends, if they are variables.
fn descent(call: &Expr) -> Option<Vec<usize>> {
    let fun = callee(call)?;
    let own = if let FunKind::Stored(..) = fun.kind() {
        fun.definition().descent.as_slice()
    } else {
        &[0]
    };
    let positions = distinct(own.iter().map_while(|at| core(&call.args()[*at])));
    (!positions.is_empty()).then_some(positions)
}

fn order_of(call: &Expr, context: &Context) -> Option<Order> {
    let fun = callee(call)?;
    if let Some(positions) = descent(call) {
        return Some(Order::Structural(positions));
    }
    let is_shape = |arg: &Expr| {
        arg.scope() > 0
            && arg.subterms().iter().all(|part| matches!(part.op(), Op::Var(..) | Op::Ctor(..)))
    };
    let is_free = (0..call.args().len()).all(|at| !changes(fun, at) || is_shape(&call.args()[at]));
    let is_safe = fun.definition().safe.is_none_or(|safe| context.view.holds(safe));
    (is_free && is_safe && !fun.definition().calls.is_empty())
        .then(|| Order::Recursion(fun, call.args().to_vec()))
}

/// Calls that this induction unblocks count for it. Those that only carry its variable count
/// against it, and so does a constant where the recursion would put something else.
fn merit(order: &Order, call: &Expr, calls: &[Expr]) -> i32 {
    let stepped = |call: &Expr| -> Vec<usize> {
        let fun = callee(call).expect("a call");
        let takes_apart = |at: usize| {
            fun.definition().calls.iter().any(|inner| matches!(inner.args[at].op(), Op::Sel(..)))
        };
        let steps = |at: &usize| {
            takes_apart(*at) || (fun.definition().descent.is_empty() && changes(fun, *at))
        };
        let others =
            (0..call.args().len()).filter(steps).filter_map(|at| var_index(&call.args()[at]));
        descent(call).into_iter().flatten().chain(others).collect()
    };
    let own =
        if let Order::Structural(positions) = order { positions.clone() } else { stepped(call) };
    let vote = |other: &Expr| {
        let carries = other.args().iter().filter_map(var_index).any(|at| own.contains(&at));
        if stepped(other).iter().any(|at| own.contains(at)) { 16 } else { -8 * i32::from(carries) }
    };
    let fun = callee(call).expect("a call");
    let frozen = (0..call.args().len())
        .filter(|at| changes(fun, *at) && core(&call.args()[*at]).is_none())
        .count();
    // A function that builds something decides the cases. One that measures only follows them.
    let detail = fun.definition().calls.len().min(3)
        + 3 * usize::from(!fun.result().ctors().is_empty())
        + own.len();
    let is_irregular = matches!(order, Order::Recursion(..));
    calls.iter().map(vote).sum::<i32>() + detail as i32 - 14 * frozen as i32
        + 10 * i32::from(is_irregular)
}

/// Values for the claim's variables that turn `call` into its recursive call `inner`.
fn following(call: &Expr, inner: &SelfCall, own: &[Expr]) -> Option<Vec<Expr>> {
    let mut bindings = Bindings::default();
    let args = inner.args.iter().map(|arg| original(arg, &inner.path));
    for (pattern, arg) in call.args().iter().zip(args) {
        // A lambda's parameter is no variable of the claim.
        let arg = Some(arg)
            .filter(|arg| arg.scope() as usize <= call.args().len())?
            .substitute(call.args());
        follow(pattern, &arg, &mut bindings);
    }
    let value = |(at, variable): (usize, &Expr)| {
        bindings.get(&Expr::var(PATTERN + at, variable.sort())).unwrap_or(variable).clone()
    };
    Some(own.iter().enumerate().map(value).collect())
}

/// Binds the variables of `pattern` so that it becomes `arg`, or as many of its fields as can.
fn follow(pattern: &Expr, arg: &Expr, bindings: &mut Bindings) {
    if arg == pattern {
        return;
    }
    let mut extended = bindings.clone();
    if extended.unify(&as_pattern(pattern), arg) {
        *bindings = extended;
    } else if is_record(pattern) {
        pattern.args().iter().zip(arg.fields(0)).for_each(|(own, it)| follow(own, &it, bindings));
    }
}

/// The nearest parts of `whole` that have its sort. In a list of trees whose nodes hold such lists,
/// those are the tail and the first tree's own list.
fn children(whole: &Expr) -> Vec<Expr> {
    let (mut found, mut pending) = (Vec::new(), vec![(whole.clone(), vec![whole.sort()])]);
    while let Some((value, within)) = pending.pop().filter(|_| found.len() < MOST_CALLS) {
        for field in (0..value.sort().ctors().len()).flat_map(|ctor| value.fields(ctor)) {
            let sort = field.sort();
            if sort == whole.sort() {
                found.push(field);
            } else if within.len() < 4
                && !within.contains(&sort)
                && sort.reachable().contains(&whole.sort())
                && !is_list(sort)
            {
                pending.push((field, [within.as_slice(), &[sort]].concat()));
            }
        }
    }
    found
}

/// Whether values of `sort` directly hold others, so that a first item stands for none of the rest.
fn is_list(sort: Sort) -> bool {
    matches!(sort.ctors(), [empty, link] if empty.is_empty() && link.contains(&sort))
}

pub(super) fn scheme(
    claim: &Claim,
    order: Order,
    subject: Option<&Expr>,
    calls: &[Expr],
) -> Scheme {
    let own = Expr::vars(0, claim.variables());
    let instances = |call: &Expr| -> Vec<Vec<Expr>> {
        let inner = callee(call).map_or(&[][..], |fun| &fun.definition().calls);
        inner.iter().filter_map(|inner| following(call, inner, &own)).collect()
    };
    let (mut followed, mut others) = (subject.map(instances).unwrap_or_default(), Vec::new());
    let (fixed, split) = match &order {
        Order::Structural(positions) => {
            let (at, whole) = (positions[0], &own[positions[0]]);
            others.extend(calls.iter().filter(|call| Some(*call) != subject).flat_map(instances));
            // Where the other calls step other variables at the same time, the hypothesis does too.
            for args in followed.iter_mut().filter(|_| others.len() < MOST_CALLS) {
                let part = args[at].clone();
                for (other, index) in others
                    .iter()
                    .filter(|other| other[at] == part)
                    .flat_map(|other| (0..own.len()).map(move |index| (other, index)))
                {
                    if args[index] == own[index] && !positions.contains(&index) && part != *whole {
                        args[index] = other[index].clone();
                    }
                }
            }
            let with_field = |field: Expr| {
                own.iter()
                    .map(|variable| if variable == whole { &field } else { variable }.clone())
                    .collect()
            };
            others.extend(children(whole).into_iter().map(with_field));
            let mut parts: FxHashSet<Expr> =
                followed.iter().map(|args| args[at].clone()).chain([whole.clone()]).collect();
            others.retain(|args| parts.insert(args[at].clone()));
            (positions.clone(), Some(whole.clone()))
        }
        Order::Measure(terms) | Order::Recursion(_, terms) => {
            let lower = |variable: &Expr| match terms.contains(variable)
                && variable.sort() == Sort::int()
            {
                true => variable.binary(Prim::Sub, &Expr::int(1)),
                false => variable.clone(),
            };
            others.extend(followed.is_empty().then(|| own.iter().map(lower).collect()));
            let body = subject.and_then(|call| {
                Some(callee(call)?.definition().body.as_ref()?.substitute(call.args()))
            });
            let test = body.filter(|body| *body.op() == Op::Ite).map(|body| body.args()[0].clone());
            let tested = test
                .filter(|test| matches!(test.op(), Op::Is(_)))
                .map(|test| test.args()[0].clone());
            let fixed = distinct(
                terms.iter().flat_map(variables).filter_map(|variable| var_index(&variable)),
            );
            (fixed, tested.filter(|tested| var_index(tested).is_some()))
        }
    };
    let hypothesis = |args, follows_subject| Hypothesis {
        args,
        fixed: fixed.clone(),
        guard: Expr::bool(true),
        follows_subject,
    };
    let followed = followed.into_iter().map(|args| hypothesis(args, true));
    let hypotheses: Vec<_> =
        followed.chain(others.into_iter().map(|args| hypothesis(args, false))).collect();
    Scheme { subject: subject.cloned(), ..Scheme::inductive(claim, order, split, &hypotheses) }
}

/// If `formula` has a call that differs from `call` only in the naming of its variables: each
/// variable of `call`, with the one that stands in its place.
pub fn alignment(call: &Expr, formula: &Expr) -> Option<Vec<(usize, usize)>> {
    let (pattern, own) = (as_pattern(call), variables(call));
    let aligned = |other: &Expr| {
        let bindings = Bindings::matching(&pattern, other)?;
        let pair = |variable: &Expr| {
            Some((var_index(variable)?, var_index(bindings.get(&as_pattern(variable))?)?))
        };
        let pairs: Vec<(usize, usize)> = own.iter().map(pair).collect::<Option<_>>()?;
        (distinct(pairs.iter().map(|(_, theirs)| *theirs)).len() == pairs.len()).then_some(pairs)
    };
    formula.subterms().into_iter().filter(|other| other.op() == call.op()).find_map(aligned)
}
