//! Proves that an operation keeps a tree balanced by height.
//!
//! The claim is strengthened by how far the operation can move the height. The function that
//! rebalances stays folded, under a contract for subtrees whose heights are slightly too far apart.

use std::rc::Rc;

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Fun, Sort};
use oath_lemmas::terms::{
    callee, claim_at, claim_of, conjuncts, functions, horn, implication, is_recursive, is_stored,
    reachable, without_selectors,
};
use oath_lemmas::testing::Tester;
use oath_lemmas::tuning::TUNING;

use super::builders::{along_builders, used_by};
use super::{Closing, Context, Lemma, Scheme, Statement, Step, Strategy};

/// The widest gap between two heights that a builder is tried on.
const WIDEST_GAP: i32 = 3;

pub struct Heights;

/// A test of a tree's balance, and a height that it reads.
struct Words {
    balanced: Fun,
    height: Fun,
}

impl Strategy for Heights {
    fn propose(&self, goal: &Statement, context: &mut Context) -> Vec<Step> {
        let is_plain = context.manner.is_modular() && goal.is_safe();
        is_plain.then(|| by_contracts(goal, context)).flatten().into_iter().collect()
    }
}

fn by_contracts(goal: &Statement, context: &mut Context) -> Option<Step> {
    let test = conjuncts(&horn(&goal.plain).1).into_iter().next()?;
    let (balanced, [tree]) = (callee(&test)?, test.args()) else { return None };
    let (call, sort) = (without_selectors(tree), tree.sort());
    let operation =
        callee(call).filter(|fun| fun.definition().recursive && test.sort() == Sort::bool())?;
    let builders = used_by(operation, context.view);
    let tester = &mut context.explorer.tester;
    let is_height =
        |fun: &Fun| is_stored(*fun) && fun.params() == [sort] && fun.result() == Sort::int();
    let (words, mut laws) =
        reachable([balanced], TUNING.horizon).into_iter().filter(is_height).find_map(|height| {
            let words = Words { balanced, height };
            let laws: Vec<Expr> =
                builders.iter().map(|it| words.of_builder(*it, tester)).collect::<Option<_>>()?;
            (!laws.is_empty()).then_some((words, laws))
        })?;
    let general = words.of_operation(operation, tester)?;
    if claim_of(&general) != claim_of(&goal.plain) {
        let mut scheme = Scheme::whole(goal.claim);
        scheme.branches[0].given.push(claim_at(&general, call.args()));
        return Some(Step::new(
            "heights",
            0,
            &Rc::new(scheme),
            Closing::Instances(TUNING.plain_reach),
        ));
    }
    let tree = Expr::var(0, sort);
    let is_natural =
        words.is_balanced(&tree).implies(&Expr::int(0).binary(Prim::Le, &words.height(&tree)));
    laws.extend(Some(is_natural).filter(|law| tester.holds(law)));
    let mut lemmas: Vec<Lemma> =
        laws.iter().map(|law| Lemma { claim: claim_of(law), subject: None }).collect();
    // A deletion takes the least key out of a subtree by an operation of its own.
    let inner = functions(operation.definition().body.as_ref()?).into_iter();
    for fun in inner.filter(|fun| {
        *fun != operation
            && fun.definition().recursive
            && held(&fun.call(Expr::vars(0, fun.params())), sort).is_some()
    }) {
        let law = words.of_operation(fun, tester)?;
        lemmas.push(Lemma::about(&law, &fun.call(Expr::vars(0, fun.params()))));
    }
    let scheme =
        Scheme { lemmas, folded: builders, ..Scheme::clone(&*along_builders(goal, context)?) };
    Some(Step::new("heights", 0, &Rc::new(scheme), Closing::Guesses))
}

impl Words {
    fn is_balanced(&self, tree: &Expr) -> Expr {
        self.balanced.call(vec![tree.clone()])
    }

    fn height(&self, tree: &Expr) -> Expr {
        self.height.call(vec![tree.clone()])
    }

    /// The arguments of a general call of `fun` that are trees, and that call.
    fn trees(&self, fun: Fun) -> (Vec<Expr>, Expr) {
        let own = Expr::vars(0, fun.params());
        (
            own.iter().filter(|it| it.sort() == self.height.params()[0]).cloned().collect(),
            fun.call(own),
        )
    }

    /// That `fun` keeps the balance, and moves the height by at most one, and in one direction.
    fn of_operation(&self, fun: Fun, tester: &mut Tester) -> Option<Expr> {
        let (trees, result) = self.trees(fun);
        let [tree] = &trees[..] else { return None };
        let (tests, made) = held(&result, tree.sort())?;
        let premises = [vec![self.is_balanced(tree)], tests].concat();
        let (before, after) = (self.height(tree), self.height(&made));
        let law = |[low, high]: [&Expr; 2]| {
            let is_near = low.binary(Prim::Le, high).and(&at_most(high, low, 1));
            implication(&premises, &self.is_balanced(&made).and(&is_near))
        };
        [[&before, &after], [&after, &before]].into_iter().map(law).find(|law| tester.holds(law))
    }

    /// That `builder` makes a balanced tree of two that are nearly level, as high as the higher or one more.
    fn of_builder(&self, builder: Fun, tester: &mut Tester) -> Option<Expr> {
        let (trees, made) = self.trees(builder);
        let [left, right] = &trees[..] else { return None };
        let [a, b, whole] = [left, right, &made].map(|tree| self.height(tree));
        let higher = a.binary(Prim::Le, &b).ite(&b, &a);
        let is_within = |gap: i32| at_most(&a, &b, gap).and(&at_most(&b, &a, gap));
        let law = |(gap, are_apart): (i32, Expr)| {
            let is_plain = is_within(gap - 1).implies(&higher.binary(Prim::Lt, &whole));
            let outcome = [
                self.is_balanced(&made),
                higher.binary(Prim::Le, &whole),
                at_most(&whole, &higher, 1),
                is_plain,
            ];
            let [of_a, of_b] = [&a, &b].map(|height| Expr::int(0).binary(Prim::Le, height));
            implication(
                &[self.is_balanced(left), self.is_balanced(right), of_a, of_b, are_apart],
                &Expr::all(outcome),
            )
        };
        // A rotation is called only where one side has become the higher by just that much.
        let leans = |high: &Expr, low: &Expr, gap: i32| {
            high.equals(&low.binary(Prim::Add, &Expr::int(gap)))
        };
        let premises =
            |gap| [is_within(gap), leans(&a, &b, gap), leans(&b, &a, gap)].map(|it| (gap, it));
        (2..=WIDEST_GAP).flat_map(premises).map(law).find(|law| tester.holds(law))
    }
}

/// The tree that `result` is, or holds beside a key or under an option, and the tests that it does.
fn held(result: &Expr, tree: Sort) -> Option<(Vec<Expr>, Expr)> {
    if result.sort() == tree || is_recursive(result.sort()) {
        return (result.sort() == tree).then(|| (Vec::new(), result.clone()));
    }
    (0..result.sort().ctors().len()).find_map(|ctor| {
        let (mut tests, found) = result.fields(ctor).iter().find_map(|field| held(field, tree))?;
        tests.splice(0..0, Some(result.is(ctor)).filter(|test| test.as_bool().is_none()));
        Some((tests, found))
    })
}

/// That `number` exceeds `other` by at most `gap`.
fn at_most(number: &Expr, other: &Expr, gap: i32) -> Expr {
    number.binary(Prim::Le, &other.binary(Prim::Add, &Expr::int(gap)))
}
