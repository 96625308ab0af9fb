//! Induction that leaves a large builder, such as a tree's rebalancing, folded.
//!
//! Unfolding one multiplies the cases of every step. But most observers cannot tell its result from
//! a plain constructor's. Tests find those laws, and each is then proven once, on its own.

use std::rc::Rc;

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Fun, Op};
use oath_kernel::proof::{Claim, View};
use oath_lemmas::terms::{
    callee, claim_of, contains, distinct, functions, horn, is_builder, is_recursive, is_stored,
    operands, reachable, replaced, simplest, variables, without_safety,
};
use oath_lemmas::tuning::TUNING;

use super::induction::Induction;
use super::{Closing, Context, Scheme, Statement, Step, Strategy};

const MOST_OBSERVERS: usize = 8;
const MOST_STAND_INS: usize = 16;

pub struct Builders;

impl Strategy for Builders {
    fn propose(&self, goal: &Statement, context: &mut Context) -> Vec<Step> {
        let all = reachable(functions(&goal.plain), TUNING.horizon);
        if !all.iter().copied().any(is_builder) {
            return Vec::new();
        }
        if goal.is_about_builder() {
            return by_parts(goal, context).into_iter().collect();
        }
        along_builders(goal, context)
            .and_then(|scheme| folded(goal, &scheme, &all, context))
            .into_iter()
            .collect()
    }
}

/// Proves a builder's law from the same law of the rotations that it is made of.
fn by_parts(goal: &Statement, context: &mut Context) -> Option<Step> {
    let (conditions, conclusion) = horn(&goal.plain);
    let (observed, _) = operands(&conclusion, Prim::Eq)?;
    let builder = observed.args().iter().filter_map(callee).find(|fun| is_builder(*fun))?;
    let is_rotation = |fun: &Fun| {
        is_stored(*fun)
            && fun.result() == builder.result()
            && !fun.definition().recursive
            && !context.view.inlines(*fun)
    };
    let folded: Vec<Fun> =
        functions(builder.definition().body.as_ref()?).into_iter().filter(is_rotation).collect();
    let laws =
        folded.iter().map(|rotation| law(*rotation, callee(observed)?, &conditions, context));
    let suggested = laws.collect::<Option<Vec<Claim>>>().filter(|laws| !laws.is_empty())?;
    Some(Step::new(
        "builders",
        0,
        &Rc::new(Scheme { suggested, folded, ..Scheme::whole(goal.claim) }),
        Closing::Guesses,
    ))
}

/// The best induction, on a call that uses builders if the goal has one.
pub(super) fn along_builders(goal: &Statement, context: &mut Context) -> Option<Rc<Scheme>> {
    let builds = |call: &&Expr| {
        callee(call)
            .is_some_and(|fun| fun.definition().recursive && !used_by(fun, context.view).is_empty())
    };
    let subject = goal.subject.or_else(|| goal.plain.subterms().into_iter().find(builds));
    let goal = Statement { subject, plain: goal.plain.clone(), ..*goal };
    Some(Induction.propose(&goal, context).into_iter().next()?.scheme)
}

/// The builders with which `fun` makes its result.
pub(super) fn used_by(fun: Fun, view: &View) -> Vec<Fun> {
    let called = fun.definition().body.iter().flat_map(|body| functions(&view.apply(body)));
    // One that takes the least key out gives the rest of its tree beside that key.
    let is_wrapped = !is_recursive(fun.result());
    let makes =
        |sort| sort == fun.result() || (is_wrapped && fun.result().reachable().contains(&sort));
    called.filter(|inner| is_builder(*inner) && makes(inner.result())).collect()
}

fn folded(goal: &Statement, plain: &Scheme, all: &[Fun], context: &mut Context) -> Option<Step> {
    let subject = callee(plain.subject.as_ref()?)?;
    let (conditions, conclusion) = horn(&without_safety(&goal.plain));
    let builders = used_by(subject, context.view);
    let inner = reachable([subject], TUNING.horizon);
    let observes = |fun: &&Fun| {
        fun.definition().recursive
            && !inner.contains(fun)
            && fun.params().contains(&subject.result())
    };
    let asked = |observer: Fun| {
        let calls = conclusion.subterms().into_iter().filter(|term| callee(term) == Some(observer));
        calls.into_iter().any(|call| {
            call.args().iter().any(|arg| callee(arg).is_some() && arg.sort() == subject.result())
        })
    };
    let mut suggested = Vec::new();
    for observer in all.iter().filter(observes).take(MOST_OBSERVERS) {
        for builder in &builders {
            match law(*builder, *observer, &conditions, context) {
                Some(law) => suggested.push(law),
                // The claim is about what the builder is there for.
                None if asked(*observer) => return None,
                None => {}
            }
        }
    }
    let scheme = Rc::new(Scheme { suggested, folded: builders, ..plain.clone() });
    (!scheme.suggested.is_empty()).then(|| Step::new("builders", 0, &scheme, Closing::Guesses))
}

/// That `observer` takes the result of `builder` for something plainer, if need be under one of
/// the claim's own conditions.
fn law(builder: Fun, observer: Fun, conditions: &[Expr], context: &mut Context) -> Option<Claim> {
    let (args, sort) = (Expr::vars(0, builder.params()), builder.result());
    let observed = |value: &Expr| {
        let mut others = Expr::vars(args.len(), observer.params());
        let at = others.iter().position(|other| other.sort() == sort)?;
        others[at] = value.clone();
        Some(observer.call(others))
    };
    let (built, stand_ins) = (observed(&builder.call(args.clone()))?, stand_ins(&args, builder));
    let unary = conditions.iter().filter_map(|condition| match variables(condition).as_slice() {
        [own] if own.sort() == sort => Some((condition.clone(), own.clone())),
        _ => None,
    });
    for condition in [None].into_iter().chain(unary.map(Some)) {
        for plain in &stand_ins {
            let premise = condition
                .as_ref()
                .map_or(Expr::bool(true), |(test, own)| replaced(test, own, plain));
            let law = premise.implies(&built.equals(&observed(plain)?));
            if context.explorer.tester.holds(&law) {
                return Some(claim_of(&law));
            }
        }
    }
    None
}

/// The one tree among `args`, or each constructor that takes all their trees in order.
fn stand_ins(args: &[Expr], builder: Fun) -> Vec<Expr> {
    let sort = builder.result();
    let trees: Vec<&Expr> = args.iter().filter(|arg| arg.sort() == sort).collect();
    let mut found: Vec<Expr> =
        trees.iter().filter(|_| trees.len() == 1).copied().cloned().collect();
    for (ctor, fields) in sort.ctors().iter().enumerate() {
        if fields.iter().filter(|field| **field == sort).count() != trees.len() {
            continue;
        }
        let (mut rows, mut next) = (vec![Vec::new()], trees.iter().copied());
        for field in fields {
            let fitting = args.iter().filter(|arg| arg.sort() == *field).cloned();
            let choices: Vec<Expr> = match *field == sort {
                true => next.next().cloned().into_iter().collect(),
                false => [simplest(*field)].into_iter().chain(fitting).collect(),
            };
            let extended = |row: &Vec<Expr>| {
                let unused = choices.iter().filter(|choice| {
                    choice.scope() == 0 || !row.iter().any(|own| contains(own, choice))
                });
                unused
                    .map(|choice| [row.clone(), vec![choice.clone()]].concat())
                    .collect::<Vec<_>>()
            };
            rows = rows.iter().flat_map(extended).take(4 * MOST_STAND_INS).collect();
        }
        found.extend(rows.into_iter().map(|row| Expr::new(Op::Ctor(sort, ctor), row)));
    }
    // One that uses every argument is the likeliest, and lets its laws work together.
    found.sort_by_key(|term| std::cmp::Reverse(variables(term).len()));
    distinct(found).into_iter().take(MOST_STAND_INS).collect()
}
