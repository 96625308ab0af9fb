//! Trades a test that no item of a list repeats for a bound on the count of any one item.
//!
//! Counts add up where items move from one list to another. So where the list is part of a run's
//! state, the bound is put on as many of the state's lists together as tests allow.

use std::rc::Rc;

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Fun, Sort};
use oath_lemmas::invent::Invention;
use oath_lemmas::run::Run;
use oath_lemmas::terms::{
    callee, claim_at, conjuncts, contains, distinct, functions, horn, implication, is_stored,
    parts, reachable, simplest,
};
use oath_lemmas::tuning::TUNING;

use super::{Closing, Context, Scheme, Statement, Step, Strategy};

const MOST_LISTS: usize = 6;

pub struct Uniqueness;

/// A predicate that says that no item repeats, and the invented functions that say the same.
struct Words {
    predicate: Fun,
    tally: Fun,
    repeated: Fun,
}

impl Strategy for Uniqueness {
    fn propose(&self, goal: &Statement, context: &mut Context) -> Vec<Step> {
        let is_plain = context.manner.is_modular()
            && (goal.is_stated || goal.subject.and_then(Run::of).is_some())
            && goal.is_safe();
        is_plain.then(|| by_counts(goal, context)).flatten().into_iter().collect()
    }
}

fn by_counts(goal: &Statement, context: &mut Context) -> Option<Step> {
    let (conditions, conclusion) = horn(&goal.plain);
    let words = Words::of(callee(&conclusion)?, context)?;
    let list = Some(&conclusion.args()[0]).filter(|list| !list.args().is_empty())?;
    let item = Expr::var(goal.claim.variables().len(), words.item());
    let is_test = |condition: &&Expr| callee(condition) == Some(words.predicate);
    let counted = |condition: &Expr| match is_test(&condition) {
        true => words.at_most_once(&item, condition.args()),
        false => condition.clone(),
    };
    let premises: Vec<Expr> =
        conditions.iter().flat_map(conjuncts).map(|it| counted(&it)).collect();
    let general = |lists: &[Expr]| implication(&premises, &words.at_most_once(&item, lists));
    let mut lists = vec![list.clone()];
    context.explorer.tester.holds(&general(&lists)).then_some(())?;
    for other in neighbours(goal, list) {
        lists.push(other);
        if !context.explorer.tester.holds(&general(&lists)) {
            lists.pop();
        }
    }

    let (witness, mut scheme) = (words.witness(list), Scheme::whole(goal.claim));
    let values = [Expr::vars(0, goal.claim.variables()), vec![witness.clone()]].concat();
    let given = &mut scheme.branches[0].given;
    given.push(claim_at(&general(&lists), &values));
    given.push(claim_at(&words.sufficient(), std::slice::from_ref(list)));
    for test in conditions.iter().filter(is_test) {
        given.push(claim_at(&words.necessary(), &[test.args()[0].clone(), witness.clone()]));
    }
    scheme.folded = vec![words.predicate, words.repeated];
    // Where nothing moves between lists, the goal's own words usually serve.
    let cost = if lists.len() > 1 { 0 } else { 3 };
    Some(Step::new("uniqueness", cost, &Rc::new(scheme), Closing::Guesses))
}

/// The other lists like `list` that its run's state holds, or that the program reads off that.
fn neighbours(goal: &Statement, list: &Expr) -> Vec<Expr> {
    let run = list.subterms().into_iter().find(|term| Run::of(term).is_some());
    let mut views = reachable(functions(&goal.plain), TUNING.horizon);
    views.retain(|fun| {
        is_stored(*fun) && fun.result() == list.sort() && fun.definition().safe.is_none()
    });
    let seen = |field: Expr| match field.sort() == list.sort() {
        true => vec![field],
        false => {
            let fitting = views.iter().filter(|view| view.params() == [field.sort()]);
            fitting.map(|view| view.call(vec![field.clone()])).collect()
        }
    };
    let fields = run.into_iter().flat_map(|run| parts(run).into_iter().skip(1));
    let others = fields.filter(|field| !contains(list, field)).flat_map(seen);
    distinct(others).into_iter().take(MOST_LISTS).collect()
}

impl Words {
    fn of(predicate: Fun, context: &mut Context) -> Option<Self> {
        let &[list] = predicate.params() else { return None };
        let invented = |invention| context.inventions.function(invention, list);
        let (tally, repeated) = (invented(Invention::Tally)?, invented(Invention::Repeated)?);
        let words = Self { predicate, tally, repeated };
        (context.explorer.tester.holds(&words.necessary())
            && context.explorer.tester.holds(&words.sufficient()))
        .then_some(words)
    }

    fn item(&self) -> Sort {
        self.repeated.result()
    }

    fn any_list(&self) -> Vec<Expr> {
        Expr::vars(0, self.predicate.params())
    }

    fn witness(&self, list: &Expr) -> Expr {
        self.repeated.call(vec![simplest(self.item()), list.clone()])
    }

    fn at_most_once(&self, item: &Expr, lists: &[Expr]) -> Expr {
        let counts = lists.iter().map(|list| self.tally.call(vec![item.clone(), list.clone()]));
        let total = counts.reduce(|total, count| total.binary(Prim::Add, &count));
        total.unwrap_or_else(|| Expr::int(0)).binary(Prim::Le, &Expr::int(1))
    }

    /// That the predicate of variable 0 bounds the count of variable 1.
    fn necessary(&self) -> Expr {
        let list = self.any_list();
        let bound = self.at_most_once(&Expr::var(1, self.item()), &list);
        self.predicate.call(list).implies(&bound)
    }

    /// That it holds of variable 0 if the count of its witness is so bounded.
    fn sufficient(&self) -> Expr {
        let list = self.any_list();
        self.at_most_once(&self.witness(&list[0]), &list).implies(&self.predicate.call(list))
    }
}
