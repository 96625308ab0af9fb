//! Reads an insertion into a search tree as one into the sorted list of its keys.
//!
//! Rotations and splits leave that list as it is, so one equation says all that an insertion does
//! to it. Two laws of lists prove the equation whatever the tree's shape, as in Nipkow's "Automatic
//! functional correctness proofs for functional search trees". The goal is then about lists alone.

use std::rc::Rc;

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Fun, Sort};
use oath_lemmas::invent::Invention;
use oath_lemmas::terms::{
    callee, claim_at, claim_of, contains, functions, horn, is_join, is_stored, is_tree, operands,
    prepended, reachable, replaced, simplest, starts,
};
use oath_lemmas::tuning::TUNING;

use super::builders::Builders;
use super::induction::Induction;
use super::{Closing, Context, Lemma, Scheme, Statement, Step, Strategy};

pub struct Listing;

/// The invented words for one sort of list of Ints.
struct Words {
    list: Sort,
    put: Fun,
    /// That the list in variable 0 rises.
    rising: Expr,
}

impl Strategy for Listing {
    fn propose(&self, goal: &Statement, context: &mut Context) -> Vec<Step> {
        if !context.manner.is_modular() || !goal.is_safe() {
            return Vec::new();
        }
        let reached = reachable(functions(&goal.plain), TUNING.horizon);
        let step =
            by_laws(goal, &reached, context).or_else(|| through_list(goal, &reached, context));
        step.into_iter().collect()
    }
}

/// Draws a goal about an insertion from the equation for it, if tests bear one out.
fn through_list(goal: &Statement, reached: &[Fun], context: &mut Context) -> Option<Step> {
    let (conditions, conclusion) = horn(&goal.plain);
    let (call, tree) = conclusion.subterms().into_iter().find_map(|call| {
        let tree = insertion(call)?;
        conditions.iter().any(|it| contains(it, &call.args()[tree])).then_some((call, tree))
    })?;
    let (fun, own) = (callee(call)?, Expr::vars(0, callee(call)?.params()));
    let lists = reached.iter().filter(|view| is_stored(**view) && view.params() == [call.sort()]);
    let keys = || own.iter().filter(|key| key.sort() == Sort::int());
    let (words, equation) =
        lists.flat_map(|view| keys().map(move |key| (view, key))).find_map(|(view, key)| {
            let words = Words::of(view.result(), context)?;
            let [before, after] =
                [own[tree].clone(), fun.call(own.clone())].map(|it| view.call(vec![it]));
            let equation = words.rises(&before).implies(&after.equals(&words.put(key, &before)));
            context.explorer.tester.holds(&equation).then_some((words, equation))
        })?;

    let (item, list) = (Expr::var(0, Sort::int()), Expr::var(1, words.list));
    let stays = words.rises(&list).implies(&words.rises(&words.put(&item, &list)));
    let mut scheme = Scheme::whole(goal.claim);
    scheme.branches[0].given.push(claim_at(&equation, call.args()));
    (scheme.suggested, scheme.folded) = (vec![claim_of(&stays)], vec![fun]);
    Some(Step::new("listing", 0, &Rc::new(scheme), Closing::Guesses))
}

/// The position of the tree, if `call` makes a tree from one other, a key and perhaps its value.
fn insertion(call: &Expr) -> Option<usize> {
    let params = callee(call).map(Fun::params).filter(|params| params.len() <= 3)?;
    let mut trees = (0..params.len()).filter(|at| params[*at] == call.sort());
    trees
        .next()
        .filter(|_| is_tree(call.sort()) && params.contains(&Sort::int()) && trees.next().is_none())
}

/// Proves such an equation along the insertion's own recursion.
fn by_laws(goal: &Statement, reached: &[Fun], context: &mut Context) -> Option<Step> {
    let conclusion = horn(&goal.plain).1;
    let (listed, put) = operands(&conclusion, Prim::Eq)?;
    let words = Words::of(put.sort(), context).filter(|words| callee(put) == Some(words.put))?;
    listed.args().iter().find_map(insertion)?;
    let own = reached.iter().copied().find(|fun| is_join(*fun) && fun.result() == words.list);
    let append = own.or_else(|| context.inventions.function(Invention::Append, words.list))?;
    let mut lemmas = words.laws(append)?;
    // A view that gathers its list in front of another is the same as one that appends.
    if let Some(&at) = starts(listed).first() {
        let any = listed.with_args(Expr::vars(0, callee(listed)?.params()));
        let alone = replaced(&any, &any.args()[at], &simplest(words.list));
        lemmas.push(Lemma::about(
            &any.equals(&append.call(vec![alone, any.args()[at].clone()])),
            &any,
        ));
    }
    lemmas
        .iter()
        .all(|it| context.explorer.tester.passes(&it.claim, TUNING.few_tests))
        .then_some(())?;

    let steps = [&Builders as &dyn Strategy, &Induction].into_iter();
    let plain = steps.flat_map(|it| it.propose(goal, context)).next()?.scheme;
    lemmas.extend(plain.suggested.iter().map(|it| Lemma { claim: it.clone(), subject: None }));
    let folded = [&plain.folded[..], &[callee(&words.rising)?]].concat();
    let scheme = Rc::new(Scheme { lemmas, folded, ..Scheme::clone(&plain) });
    let step = Step::new("listing", 0, &scheme, Closing::Instances(TUNING.usual_reach));
    Some(Step { work: TUNING.guessing_work, ..step })
}

impl Words {
    fn of(list: Sort, context: &Context) -> Option<Self> {
        let put = context.inventions.function(Invention::PutInOrder, list)?;
        let rising = context.inventions.ordered(Prim::Lt, &Expr::var(0, list))?;
        Some(Self { list, put, rising })
    }

    fn put(&self, item: &Expr, list: &Expr) -> Expr {
        self.put.call(vec![item.clone(), list.clone()])
    }

    fn rises(&self, list: &Expr) -> Expr {
        self.rising.substitute(std::slice::from_ref(list))
    }

    /// The laws of a list that is cut at one item.
    fn laws(&self, append: Fun) -> Option<Vec<Lemma>> {
        let [front, back, more] = [0, 1, 2].map(|index| Expr::var(index, self.list));
        let [cut, item] = [3, 4].map(|index| Expr::var(index, Sort::int()));
        let join = |front: &Expr, back: &Expr| append.call(vec![front.clone(), back.clone()]);
        let around = |front: &Expr, back: &Expr| Some(join(front, &prepended(&cut, back)?));
        let whole = around(&front, &back)?;
        let beyond = item.equals(&cut).ite(&whole, &around(&front, &self.put(&item, &back))?);
        let placed =
            item.binary(Prim::Lt, &cut).ite(&around(&self.put(&item, &front), &back)?, &beyond);
        let laws = [
            self.rises(&whole).implies(&self.rises(&front).and(&self.rises(&back))),
            self.rises(&whole).implies(&self.put(&item, &whole).equals(&placed)),
            join(&whole, &more).equals(&around(&front, &join(&back, &more))?),
        ];
        Some(laws.iter().map(|law| Lemma::about(law, &whole)).collect())
    }
}
