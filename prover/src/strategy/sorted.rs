//! Trades an equation between two sorted lists for a comparison of counts.
//!
//! Two sorts seldom recur alike, so no induction follows both. But sorted lists are equal if they
//! agree on the count of one item, the least on which they could differ. That each side is
//! sorted, and that they agree on every count, are then claims of their own.

use std::rc::Rc;

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Sort};
use oath_lemmas::invent::Invention;
use oath_lemmas::terms::{claim_at, conjuncts, horn, implication, operands};

use super::{Closing, Context, Scheme, Statement, Step, Strategy};

pub struct Sorted;

impl Strategy for Sorted {
    fn propose(&self, goal: &Statement, context: &mut Context) -> Vec<Step> {
        let is_plain = context.manner.is_modular() && goal.is_stated && goal.is_safe();
        is_plain.then(|| by_counts(goal, context)).flatten().into_iter().collect()
    }
}

fn by_counts(goal: &Statement, context: &mut Context) -> Option<Step> {
    let (conditions, conclusion) = horn(&goal.plain);
    let (left, right) = operands(&conclusion, Prim::Eq)?;
    let (list, inventions) = (left.sort(), context.inventions);
    let gap = inventions.function(Invention::FirstGap, list)?;
    let tally = inventions.function(Invention::Tally, list)?;
    let is_sorted = |list: &Expr| inventions.ordered(Prim::Le, list);
    [left, right].iter().find(|side| !side.args().is_empty())?;
    let item = Expr::var(goal.claim.variables().len(), Sort::int());
    let agree = |item: &Expr, lists: [&Expr; 2]| {
        let [a, b] = lists.map(|list| tally.call(vec![item.clone(), list.clone()]));
        a.equals(&b)
    };

    let (sides, mut scheme) = ([left.clone(), right.clone()], Scheme::whole(goal.claim));
    let values = [Expr::vars(0, goal.claim.variables()), vec![gap.call(sides.to_vec())]].concat();
    for part in [is_sorted(left)?, is_sorted(right)?, agree(&item, [left, right])] {
        let conditions = conditions.iter().flat_map(conjuncts).collect();
        let part = context.explorer.tester.with_fewest(conditions, &part)?;
        scheme.branches[0].given.push(claim_at(&part, &values));
    }
    let lists = [0, 1].map(|index| Expr::var(index, list));
    let [a, b] = &lists;
    let premises = [is_sorted(a)?, is_sorted(b)?, agree(&gap.call(lists.to_vec()), [a, b])];
    scheme.branches[0].given.push(claim_at(&implication(&premises, &a.equals(b)), &sides));
    scheme.folded.push(gap);
    Some(Step::new("sorted", 2, &Rc::new(scheme), Closing::Instances(0)))
}
