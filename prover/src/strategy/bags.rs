//! Trades a test that two lists hold the same items, in any order, for a comparison of counts.
//!
//! Such a test recurs on one list and searches the other, so no induction on a sort follows it. But
//! it holds exactly if the two counts of one item agree: of an item whose counts differ, if any does.

use std::rc::Rc;

use oath_kernel::logic::{Expr, Fun, Op, Sort};
use oath_kernel::proof::Order;
use oath_lemmas::invent::Invention;
use oath_lemmas::terms::{
    callee, claim_at, claim_of, functions, items, list_shape, simplest, var_index,
};
use oath_lemmas::tuning::TUNING;

use super::{Closing, Context, Scheme, Statement, Step, Strategy, scheme_for};

const MOST_CALLS: usize = 4;

pub struct Bags;

/// A predicate on two lists, and the invented functions that may say the same.
struct Words {
    predicate: Fun,
    list: Sort,
    item: Sort,
    tally: Fun,
    odd_one: Fun,
}

impl Strategy for Bags {
    fn propose(&self, goal: &Statement, context: &mut Context) -> Vec<Step> {
        let mentioned = functions(&goal.plain);
        let words =
            mentioned.iter().filter(|_| goal.is_stated).find_map(|fun| Words::of(*fun, context));
        let scheme =
            words.map(|words| words.by_induction(goal).unwrap_or_else(|| words.by_counts(goal)));
        let step = |scheme: Scheme| {
            Step::new("bags", u32::from(scheme.order.is_none()), &Rc::new(scheme), Closing::Guesses)
        };
        scheme.or_else(|| along_the_scan(goal, context)).map(step).into_iter().collect()
    }
}

/// For a law of the witness alone, induction on the list that it is picked from.
fn along_the_scan(goal: &Statement, context: &Context) -> Option<Scheme> {
    let is_scan = |term: &&Expr| {
        callee(term).is_some_and(|fun| {
            matches!(context.inventions.origin(fun), Some((Invention::OddOne, _)))
        })
    };
    let scan = goal.plain.subterms().into_iter().filter(|_| goal.is_stated).find(is_scan)?;
    scheme_for(goal, Order::Structural(vec![var_index(scan.args().last()?)?]))
}

impl Words {
    fn of(predicate: Fun, context: &mut Context) -> Option<Self> {
        let (&[list, other], true) = (predicate.params(), predicate.result() == Sort::bool())
        else {
            return None;
        };
        let invented =
            |invention| context.inventions.function(invention, list).filter(|_| other == list);
        let (tally, odd_one) = (invented(Invention::Tally)?, invented(Invention::OddOne)?);
        let words = Self { predicate, list, item: *items(list).first()?, tally, odd_one };
        let laws = [words.necessary(), words.sufficient()].map(|law| claim_of(&law));
        let tester = &mut context.explorer.tester;
        let is_bag_equality = laws.iter().all(|law| tester.passes(law, TUNING.few_tests))
            && laws.iter().all(|law| tester.survives(law));
        is_bag_equality.then_some(words)
    }

    fn lists(&self) -> Vec<Expr> {
        Expr::vars(0, &[self.list, self.list])
    }

    fn agree(&self, item: &Expr, lists: &[Expr]) -> Expr {
        let count = |list: &Expr| self.tally.call(vec![item.clone(), list.clone()]);
        count(&lists[0]).equals(&count(&lists[1]))
    }

    /// The first item of `among` whose counts in `lists` differ, or else `otherwise`.
    fn odd_one(&self, otherwise: Expr, lists: &[Expr], among: &Expr) -> Expr {
        self.odd_one.call(vec![otherwise, lists[0].clone(), lists[1].clone(), among.clone()])
    }

    fn witness(&self, lists: &[Expr]) -> Expr {
        self.odd_one(self.odd_one(simplest(self.item), lists, &lists[1]), lists, &lists[0])
    }

    /// That the predicate of variables 0 and 1 makes the counts of variable 2 agree.
    fn necessary(&self) -> Expr {
        let lists = self.lists();
        self.predicate.call(lists.clone()).implies(&self.agree(&Expr::var(2, self.item), &lists))
    }

    /// That it holds of variables 0 and 1 if the counts of their witness agree.
    fn sufficient(&self) -> Expr {
        let lists = self.lists();
        self.agree(&self.witness(&lists), &lists).implies(&self.predicate.call(lists))
    }

    /// The goal with both laws at each of its calls of the predicate.
    fn by_counts(&self, goal: &Statement) -> Scheme {
        let parts = goal.plain.subterms().into_iter();
        let calls = parts.filter(|term| callee(term) == Some(self.predicate)).take(MOST_CALLS);
        let (calls, mut scheme): (Vec<&Expr>, _) = (calls.collect(), Scheme::whole(goal.claim));
        for call in &calls {
            let given = &mut scheme.branches[0].given;
            given.push(claim_at(&self.sufficient(), call.args()));
            for other in calls.iter().filter(|other| *other != call) {
                let values = [other.args(), &[self.witness(call.args())]].concat();
                given.push(claim_at(&self.necessary(), &values));
            }
        }
        scheme.suggested.push(claim_of(&self.necessary()));
        scheme.folded = vec![self.predicate, self.odd_one];
        scheme
    }

    /// The proof of [`Self::sufficient`]. Where the witness's counts agree so do all others, such as
    /// those of the first items and of the hypothesis's witness.
    fn by_induction(&self, goal: &Statement) -> Option<Scheme> {
        let (claim, own) = claim_at(&self.sufficient(), &self.lists());
        let positions: Vec<usize> =
            self.lists().iter().filter_map(|list| own.iter().position(|it| it == list)).collect();
        let descent =
            *self.predicate.definition().descent.first().filter(|_| claim == *goal.claim)?;
        let subject =
            self.predicate.call(positions.iter().map(|at| Expr::var(*at, self.list)).collect());
        let goal = Statement { subject: Some(&subject), plain: subject.clone(), ..*goal };
        let mut scheme = scheme_for(&goal, Order::Structural(vec![positions[descent]]))?;

        let sorts = [self.list, self.list, self.list, self.item, self.item];
        let free = Expr::vars(0, &sorts);
        let [_, _, among, otherwise, any] = &free[..] else { return None };
        let is_absent = self.tally.call(vec![any.clone(), among.clone()]).equals(&Expr::int(0));
        let agree = |item: &Expr| self.agree(item, &free);
        let is_thorough = agree(&self.odd_one(otherwise.clone(), &free, among))
            .implies(&agree(otherwise).and(&is_absent.negated().implies(&agree(any))));

        let (_, cons, tail) = list_shape(self.list)?;
        let lists_in =
            |args: &[Expr]| -> Vec<Expr> { positions.iter().map(|at| args[*at].clone()).collect() };
        for branch in &mut scheme.branches {
            let lists = lists_in(&branch.case.instance);
            let heads =
                lists.iter().map(|list| Expr::new(Op::Sel(cons, 1 - tail), vec![list.clone()]));
            let earlier = branch.hypotheses.iter().map(|it| self.witness(&lists_in(&it.args)));
            let inner = self.odd_one(simplest(self.item), &lists, &lists[1]);
            for item in heads.chain(earlier).collect::<Vec<_>>() {
                for (among, otherwise) in
                    [(&lists[0], inner.clone()), (&lists[1], simplest(self.item))]
                {
                    let values = [&lists[..], &[among.clone(), otherwise, item.clone()]].concat();
                    branch.given.push(claim_at(&is_thorough, &values));
                }
            }
        }
        scheme.folded.push(self.odd_one);
        Some(scheme)
    }
}
