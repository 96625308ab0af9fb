//! Induction on a run from its last event.
//!
//! The start state stays as it is, so the hypothesis is about a reachable state, for every key or
//! client. An invariant is then just another fact about the run, and is tested on real runs.

use std::rc::Rc;

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Fun, Op, Shape, Sort};
use oath_kernel::proof::{Case, Claim, Order};
use oath_lemmas::invent::Invention;
use oath_lemmas::run::{Run, homomorphism};
use oath_lemmas::terms::{
    BOUND, callee, claim_of, contains, distinct, horn, implication, list_shape, operands, parts,
    replaced, var_index, variables,
};
use oath_lemmas::tuning::TUNING;

use super::{Branch, Closing, Context, Hypothesis, Scheme, Statement, Step, Strategy};

pub struct Reverse;

impl Strategy for Reverse {
    fn propose(&self, goal: &Statement, context: &mut Context) -> Vec<Step> {
        let calls = goal.plain.subterms();
        let mut runs: Vec<Run> = calls.iter().copied().filter_map(Run::of).collect();
        let is_silent = runs.is_empty();
        let hidden = calls.iter().filter_map(|call| Run::behind(call, context.inventions));
        runs.extend(hidden.filter(Run::is_from_constant));
        runs.retain(|run| var_index(&run.call.args()[run.events]).is_some());
        let starts: Vec<Expr> = runs.iter().map(|run| run.call.args()[run.state].clone()).collect();
        runs.sort_by_key(|run| {
            (Some(&run.call) != goal.subject, !run.is_from_constant(), starts.contains(&run.call))
        });
        let mut steps = Vec::new();
        for events in
            distinct(runs.iter().map(|run| run.call.args()[run.events].clone())).iter().take(2)
        {
            let over: Vec<&Run> =
                runs.iter().filter(|run| run.call.args()[run.events] == *events).collect();
            // A claim about further steps is better drawn from an invariant than made into one.
            let is_stepped = goal.plain.subterms().iter().any(|term| {
                callee(term).is_some()
                    && term.sort() == over[0].call.sort()
                    && term.args().contains(&over[0].call)
            });
            let cost = match (over[0].is_from_constant(), goal.subject) {
                (true, _) if is_stepped || is_silent => 4,
                (true, Some(subject)) if *subject == over[0].call => 0,
                (true, _) => 1 + 3 * steps.len() as u32,
                (false, _) => 8,
            };
            let scheme = scheme(goal, &over, context).map(Rc::new);
            steps
                .extend(scheme.map(|scheme| Step::new("reverse", cost, &scheme, Closing::Guesses)));
        }
        steps
    }
}

fn scheme(goal: &Statement, runs: &[&Run], context: &mut Context) -> Option<Scheme> {
    let (claim, events) = (goal.claim, &runs[0].call.args()[runs[0].events]);
    let (sort, at) = (events.sort(), var_index(events)?);
    let (nil, cons, tail) = list_shape(sort)?;
    let [append, last_first] = [Invention::Append, Invention::LastFirst]
        .map(|invention| context.inventions.function(invention, sort));
    let (append, last_first) = (append?, last_first?);
    let size = |list: &Expr| Fun::size(sort, false).call(vec![list.clone()]);
    let empty = Expr::new(Op::Ctor(sort, nil), Vec::new());
    // The list whose last item and earlier items these fields are.
    let restored = |mut fields: Vec<Expr>| {
        let earlier = std::mem::replace(&mut fields[tail], empty.clone());
        append.call(vec![earlier, Expr::new(Op::Ctor(sort, cons), fields)])
    };
    let list = Expr::var(0, sort);
    let moved = last_first.call(vec![list.clone()]);
    let fields = moved.fields(cons);
    let is_shorter = size(&fields[tail]).binary(Prim::Lt, &size(&list));
    let taken_apart = claim_of(
        &moved.is(nil).ite(&list.equals(&empty), &list.equals(&restored(fields)).and(&is_shorter)),
    );

    // What holds of a run from another start says nothing of this one.
    let settings =
        runs.iter().filter(|run| run.is_from_constant()).flat_map(|run| variables(&run.call));
    let fixed = distinct([at].into_iter().chain(settings.filter_map(|it| var_index(&it))));

    // The kernel's case knows that the events equal this instance, so what closes one closes both.
    let branch = |ctor: usize| {
        let fields = Expr::vars(claim.variables().len(), &sort.ctors()[ctor]);
        let mut instance = Expr::vars(0, claim.variables());
        let mut hypotheses = Vec::new();
        if ctor == cons {
            instance[at] = fields[tail].clone();
            hypotheses.push(Hypothesis {
                args: instance.clone(),
                fixed: fixed.clone(),
                guard: Expr::bool(true),
                follows_subject: true,
            });
        }
        instance[at] = if ctor == cons { restored(fields) } else { empty.clone() };
        let (variables, conclusion) =
            ([claim.variables(), &sort.ctors()[ctor]].concat(), claim.body().substitute(&instance));
        Branch {
            case: Case { variables, instance, assumptions: Vec::new(), conclusion },
            hypotheses,
            given: vec![(taken_apart.clone(), vec![events.clone()])],
            size: Some(size(events)),
            written: Vec::new(),
        }
    };
    let (tester, inventions) = (&mut context.explorer.tester, context.inventions);
    let mut suggested: Vec<Claim> =
        runs.iter().filter_map(|run| run.over_append(append, tester)).collect();
    let calls = goal.plain.subterms();
    let laws =
        calls.into_iter().filter_map(|call| homomorphism(call, events, append, tester, inventions));
    suggested.extend(laws.map(|(law, _)| law));
    let moved = upstream(goal, runs[0]).into_iter().chain(unissued(goal, runs[0]));
    suggested.extend(moved.filter(|claim| tester.passes(claim, TUNING.few_tests)));
    Some(Scheme {
        order: Some(Order::Measure(vec![size(events)])),
        subject: Some(runs[0].call.clone()),
        split: Some(last_first.call(vec![events.clone()])),
        branches: (0..2).map(branch).collect(),
        suggested,
        lemmas: Vec::new(),
        folded: Vec::new(),
    })
}

/// The goal about one list of a run's state, restated for each other like it. What holds of the
/// items in one list must often hold already in the list that they come from, and
/// with room to spare if a count rises on the way.
fn upstream(goal: &Statement, run: &Run) -> Vec<Claim> {
    let mut lists = parts(&run.call);
    lists.retain(|part| run.is_from_constant() && list_shape(part.sort()).is_some());
    let (own, others): (Vec<Expr>, Vec<Expr>) =
        lists.into_iter().partition(|list| contains(&goal.plain, list));
    let [own] = own.as_slice() else { return Vec::new() };
    let alike = others.iter().filter(|other| other.sort() == own.sort());
    let moved: Vec<Expr> = alike.map(|other| replaced(&goal.plain, own, other)).collect();
    let strict = moved
        .iter()
        .filter_map(|formula| Some(with_strict_tests(formula)).filter(|it| it != formula));
    strict
        .chain(moved.iter().filter(|_| goal.is_stated).cloned())
        .map(|formula| claim_of(&formula))
        .collect()
}

/// `formula` with `<` in each lambda that only tests for `<=`.
fn with_strict_tests(formula: &Expr) -> Expr {
    formula.replace(&mut |lambda| {
        let (Op::Lambda(_), &Shape::Arrow(sort, _)) = (lambda.op(), lambda.sort().shape()) else {
            return None;
        };
        let test = Expr::new(Op::Apply, vec![lambda.clone(), Expr::var(BOUND, sort)]);
        operands(&test, Prim::Le)
            .map(|(low, high)| low.binary(Prim::Lt, high).abstracted(BOUND, sort))
    })
}

/// For a goal that a key occurs at most once: that it does not occur, if a counter has yet to reach it.
fn unissued(goal: &Statement, run: &Run) -> Vec<Claim> {
    let (conditions, conclusion) = horn(&goal.plain);
    let bounded = operands(&conclusion, Prim::Le).filter(|(_, most)| **most == Expr::int(1));
    let Some((count, _)) = bounded.filter(|_| run.is_from_constant()) else { return Vec::new() };
    let is_int = |term: &Expr| term.sort() == Sort::int();
    let keys = variables(count).into_iter().filter(|key| is_int(key) && !contains(&run.call, key));
    let is_absent = implication(&conditions, &count.binary(Prim::Le, &Expr::int(0)));
    let beyond = |key: Expr| {
        let counters = parts(&run.call).into_iter().filter(is_int);
        counters.flat_map(move |next| [Prim::Le, Prim::Lt].map(|prim| next.binary(prim, &key)))
    };
    keys.flat_map(beyond).map(|test| claim_of(&test.implies(&is_absent))).collect()
}
