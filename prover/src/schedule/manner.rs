//! Shares a search's work among the manners of guessing.

use std::rc::Rc;

use oath_kernel::logic::{Expr, Fun, Op};
use oath_lemmas::run::Run;
use oath_lemmas::terms::{
    callee, changes, functions, is_builder, is_choice, is_numeral, list_shape, parts, reachable,
    unfolded, var_index,
};
use oath_lemmas::tuning::{Manner, TUNING};

use super::Search;
use crate::strategy::{Closing, Statement, Step};

impl Search<'_, '_> {
    /// The manners in which to spend `work`, each with its part of that.
    pub fn manners(&self, work: u64) -> Vec<(Manner, u64)> {
        if work <= TUNING.cheap_work {
            return vec![(Manner::Direct, work)];
        } else if work <= TUNING.summarising_work {
            return vec![(Manner::Modular, work)];
        }
        let reached = reachable(functions(&self.plain(self.root)), TUNING.horizon);
        let tests_items = |fun: &Fun| {
            let whole = fun.definition().descent.first().map(|at| fun.params()[*at]);
            let is_listed = |tree| {
                reached.iter().any(|it| it.params() == [tree] && list_shape(it.result()).is_some())
            };
            is_choice(fun.result())
                && whole.is_some_and(|it| list_shape(it).is_some() || is_listed(it))
        };
        let formula = unfolded(&self.plain(self.root), &|fun| !fun.definition().recursive);
        let runs = formula.subterms().into_iter().filter_map(Run::of).map(|run| run.call);
        let holds_lists =
            |run: Expr| parts(&run)[1..].iter().any(|it| list_shape(it.sort()).is_some());
        let shares = TUNING.manners.iter().filter(|(manner, _)| match manner {
            // With no recursion there is nothing to summarise, so it would repeat `Direct`.
            Manner::Modular => reached.iter().any(|fun| fun.definition().recursive),
            Manner::Bare => self.root > TUNING.crowd,
            Manner::Itemwise => reached.iter().any(tests_items) || runs.clone().any(holds_lists),
            _ => true,
        });
        let total: u64 = shares.clone().filter(|it| it.0 != Manner::Itemwise).map(|it| it.1).sum();
        shares.map(|(manner, share)| (*manner, work * share / total)).collect()
    }

    /// Has the root try its best induction on the plainest instances before any dearer step. Most
    /// properties need no more, and a large library would distract the full steps.
    pub fn glance_first(&mut self) {
        let mut steps = self.propose(self.root);
        // A recursion that no lemma speaks of takes an induction.
        let spoken: Vec<Fun> = self.graph.nodes[..self.root]
            .iter()
            .flat_map(|it| functions(it.claim.body()))
            .collect();
        let is_new = |fun: &Fun| fun.definition().recursive && !spoken.contains(fun);
        let needs_induction = functions(&self.plain(self.root)).iter().any(is_new);
        let is_first = |step: &&Step| {
            step.cost == 0
                && step.closing == Closing::Instances(TUNING.plain_reach)
                && (step.scheme.order.is_some() || !needs_induction)
        };
        let first: Vec<&Step> = steps.iter().filter(is_first).collect();
        let is_glance = |step: &Step| step.closing == Closing::Instances(TUNING.tested_level);
        if first.iter().any(|step| step.scheme.order.is_some()) && !steps.iter().any(is_glance) {
            let closing = Closing::Instances(TUNING.tested_level);
            let glances = first.iter().map(|step| Step {
                evaluates_first: step.scheme.order.is_some(),
                ..Step::new(step.strategy, 0, &step.scheme, closing)
            });
            steps.splice(0..0, glances.collect::<Vec<_>>());
        }
        self.graph.nodes[self.root].agenda = Some(steps);
    }

    /// Goes on in another manner. What is proven or false stays so, and the rest starts again.
    pub fn turn_to(&mut self, manner: Manner) {
        if std::mem::replace(&mut self.manner, manner) != manner {
            for node in self.graph.nodes.iter_mut().filter(|node| node.tries > 0) {
                (node.agenda, node.tries, node.has_resisted) = (None, 0, false);
                node.reductions.clear();
            }
        }
    }
}

/// The steps that are worth taking in `manner`.
pub fn suited(mut steps: Vec<Step>, manner: Manner, goal: &Statement) -> Vec<Step> {
    if manner.is_modular() {
        let guessing = steps.iter().filter(|step| step.closing == Closing::Guesses);
        let schemes: Vec<_> = guessing.map(|step| step.scheme.clone()).collect();
        // Summaries are few, so a step that may use them costs little more than one that may not.
        steps.retain(|step| {
            step.closing != Closing::Instances(TUNING.plain_reach)
                || !schemes.iter().any(|scheme| Rc::ptr_eq(scheme, &step.scheme))
        });
        steps.retain(|step| !goal.is_stated || step.cost <= TUNING.dearest_modular_step);
        for step in steps.iter_mut().filter(|step| step.closing == Closing::Guesses) {
            let is_direct = step.scheme.order.is_none() && step.scheme.suggested.is_empty();
            let is_restated = !step.scheme.folded.is_empty() || goal.is_about_builder();
            step.work = TUNING.summarising_work / if is_direct && !is_restated { 3 } else { 1 };
            if step.scheme.order.is_none() && !is_direct {
                // A step that brings its own laws has put the goal in words that summaries suit.
                step.cost = 0;
            } else if goal.is_stated
                && step.scheme.order.is_none()
                && goal.subject.is_none()
                && step.scheme.branches[0].given.is_empty()
                && is_composite(&goal.plain)
            {
                step.cost = step.cost.min(1);
            }
        }
    }
    steps
}

/// Whether `formula` is about more than what observers make of calls on variables, and so follows
/// from summaries sooner than it is one.
fn is_composite(formula: &Expr) -> bool {
    let formula = unfolded(formula, &|fun| !fun.definition().recursive && !is_builder(fun));
    let is_recursive = |term: &&Expr| callee(term).is_some_and(|fun| fun.definition().recursive);
    let is_nest = |call: &Expr| {
        let is_plain = |arg: &Expr| var_index(arg).is_some() || matches!(arg.op(), Op::Lambda(_));
        let is_fixed = |at: usize| {
            call.args()[at].scope() == 0 && callee(call).is_some_and(|fun| changes(fun, at))
        };
        let mut inner = call.args().iter().flat_map(Expr::subterms).filter(is_recursive);
        (0..call.args().len()).any(is_fixed)
            || inner.any(|inner| !inner.args().iter().all(is_plain))
    };
    let calls = formula.subterms().into_iter().filter(is_recursive);
    calls.into_iter().any(|call| is_nest(call) || is_numeral(call.sort()))
}
