//! An evaluator reads its environment only through a lookup. So it gives the same result in two
//! environments that agree on every key, or on every key that its expression may ask for.

use std::rc::Rc;

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Fun, Op, Sort};
use oath_lemmas::terms::{
    BOUND, callee, changes, claim_of, distinct, functions, is_ctor, is_stored, list_shape,
    reachable, renumbered_like, unfolded,
};
use oath_lemmas::tuning::TUNING;

use super::{Closing, Context, Lemma, Scheme, Statement, Step, Strategy, induction};

pub struct Agreement;

/// A function that recurs on an expression, extending an environment as it goes.
struct Evaluator {
    fun: Fun,
    expression: usize,
    environment: usize,
    lookup: Fun,
}

impl Strategy for Agreement {
    fn propose(&self, goal: &Statement, context: &mut Context) -> Vec<Step> {
        if !goal.is_stated {
            return Vec::new();
        }
        let plain = unfolded(&goal.plain, &|fun| !fun.definition().recursive);
        let is_law = plain.subterms().iter().any(|term| *term.op() == Op::Always);
        let mentioned = functions(&plain).into_iter().filter(|_| !is_law);
        let Some(evaluator) = mentioned.filter_map(Evaluator::of).next() else { return Vec::new() };
        let calls = plain.subterms().into_iter().filter(|term| callee(term) == Some(evaluator.fun));
        let calls: Vec<&Expr> = calls.collect();
        let expressions = distinct(calls.iter().map(|call| &call.args()[evaluator.expression]));
        let scheme = match expressions.len() {
            _ if calls.len() < 2 => None,
            1 => Some(Scheme::whole(goal.claim)),
            _ => {
                let steps = induction::Induction.propose(goal, context);
                steps.first().map(|step| Scheme::clone(&step.scheme))
            }
        };
        let step = |scheme: Scheme| {
            let lemmas = evaluator.laws(&reachable(functions(&plain), TUNING.horizon));
            let scheme = Rc::new(Scheme { lemmas, ..scheme });
            let step = Step::new("agreement", 2, &scheme, Closing::Instances(TUNING.usual_reach));
            Step { work: TUNING.guessing_work, ..step }
        };
        scheme.map(step).into_iter().collect()
    }
}

impl Evaluator {
    fn of(fun: Fun) -> Option<Self> {
        let (definition, params) = (fun.definition(), Expr::vars(0, fun.params()));
        let &[expression] = definition.descent.as_slice() else { return None };
        let is_extended = |at: &usize| {
            let extends = |arg: &Expr| is_ctor(arg) && arg.args().contains(&params[*at]);
            let passed = || definition.calls.iter().map(|call| &call.args[*at]);
            passed().any(extends) && passed().all(|arg| *arg == params[*at] || extends(arg))
        };
        let environment = (0..params.len()).find(is_extended).filter(|_| is_stored(fun))?;
        let reads = |term: &&Expr| {
            let is_passing = callee(term) == Some(fun)
                || (is_ctor(term) && term.sort() == params[environment].sort());
            term.args().contains(&params[environment]) && !is_passing
        };
        let readers = definition.body.as_ref()?.subterms().into_iter().filter(reads).map(callee);
        let &[Some(lookup)] = distinct(readers).as_slice() else { return None };
        let is_tree = list_shape(fun.params()[expression]).is_none();
        (is_tree && lookup.params().len() == 2).then_some(Self {
            fun,
            expression,
            environment,
            lookup,
        })
    }

    /// The law for the keys that one of `words` finds in an expression, or else for all keys.
    fn laws(&self, words: &[Fun]) -> Vec<Lemma> {
        let params = Expr::vars(0, self.fun.params());
        let (expression, own) = (&params[self.expression], &params[self.environment]);
        let [other, spare] = [(0, own.sort()), (1, Sort::int())]
            .map(|(at, sort)| Expr::var(params.len() + at, sort));
        let Some(sort) = self.lookup.params().iter().copied().find(|sort| *sort != own.sort())
        else {
            return Vec::new();
        };
        let (key, call) = (Expr::var(BOUND, sort), self.fun.call(params.clone()));
        let agrees = |premise: Expr, is_asked: Expr| {
            let [a, b] = [own, &other].map(|environment| on(self.lookup, &key, environment));
            let each = is_asked.implies(&a.equals(&b)).abstracted(BOUND, sort);
            let mut moved = params.clone();
            moved[self.environment] = other.clone();
            let same = call.equals(&self.fun.call(moved));
            let formula = premise.implies(&Expr::new(Op::Always, vec![each]).implies(&same));
            Lemma { claim: claim_of(&formula), subject: renumbered_like(&call, &formula) }
        };
        let is_test = |fun: &&Fun| {
            let takes = |sort: Sort| fun.params().contains(&sort);
            fun.result() == Sort::bool()
                && fun.params().len() == 2
                && takes(sort)
                && takes(expression.sort())
                && fun.definition().recursive
        };
        let narrowed = words.iter().find(is_test).map(|test| {
            let at = usize::from(test.params()[1] == sort);
            // A number that grows under each binder is a depth, below which all keys lie.
            if sort == Sort::int() && changes(*test, at) {
                let is_within =
                    Expr::int(0).binary(Prim::Le, &key).and(&key.binary(Prim::Lt, &spare));
                agrees(on(*test, &spare, expression), is_within)
            } else {
                agrees(Expr::bool(true), on(*test, &key, expression))
            }
        });
        vec![narrowed.unwrap_or_else(|| agrees(Expr::bool(true), Expr::bool(true)))]
    }
}

/// The call of `fun` on two values of different sorts, in whichever order it takes them.
fn on(fun: Fun, a: &Expr, b: &Expr) -> Expr {
    let (first, second) = if fun.params()[0] == a.sort() { (a, b) } else { (b, a) };
    fun.call(vec![first.clone(), second.clone()])
}
