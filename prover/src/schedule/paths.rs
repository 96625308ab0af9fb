//! Closes a case one path of its code at a time.
//!
//! A dialogue keeps the instances of every branch that it has been through, and the solver builds a
//! model of them all at each check. So where a function has many branches, several short dialogues
//! cost far less than one.

use oath_kernel::logic::{Expr, Op};
use oath_kernel::proof::{Case, Rule};
use oath_lemmas::run::Run;
use oath_lemmas::terms::{callee, unfolded};
use oath_lemmas::tuning::TUNING;

use super::Search;
use crate::instantiate::Ending;
use crate::state::NodeId;
use crate::strategy::{Branch, Closing, Step};

/// With more paths, as a table has, their dialogues alone would use up a step.
const MOST_PATHS: usize = 64;
/// Paths are counted as in a tree, however much they share.
const LARGEST_CHOICE: u32 = 100_000;

impl Search<'_, '_> {
    /// The proof of the node `id` in one branch of `step`: by one dialogue while that stays light,
    /// and then by one for each few paths.
    pub(super) fn close_paths(
        &mut self,
        id: NodeId,
        step: &Step,
        branch: &Branch,
        banned: &[NodeId],
    ) -> Result<Rule, Ending> {
        let has_room = self.limit > self.work() + 2 * TUNING.undivided_work;
        let tree = (has_room && step.closing != Closing::Evaluation)
            .then(|| self.widest_choice(id, step, branch))
            .flatten();
        self.most_checking = if tree.is_some() { TUNING.undivided_work } else { u64::MAX };
        let (before, focus) = (self.work(), self.graph.nodes[id].claim.body().clone());
        let whole = self.close(id, step, branch, &focus, banned, &[]);
        self.most_checking = u64::MAX;
        match (whole, tree) {
            (Err(Ending::Spent), Some(tree)) if self.work() < self.limit => {
                // What was spent on finding that out is not held against the step.
                self.limit += self.work() - before;
                self.close_tree(id, step, branch, banned, &tree)
            }
            (whole, _) => whole,
        }
    }

    fn close_tree(
        &mut self,
        id: NodeId,
        step: &Step,
        branch: &Branch,
        banned: &[NodeId],
        tree: &Expr,
    ) -> Result<Rule, Ending> {
        let test = tree.args().first().filter(|_| paths(tree) > TUNING.paths_per_dialogue);
        let Some((test, cases)) = test.and_then(|it| Some((it, branch.case.split(it).ok()?)))
        else {
            let focus = self.graph.nodes[id].claim.body().clone();
            return self.close(id, step, branch, &focus, banned, &[]);
        };
        let close = |case: Case| {
            let arm = &tree.args()[if case.assumptions.contains(test) { 1 } else { 2 }];
            self.close_tree(id, step, &Branch { case, ..branch.clone() }, banned, arm)
        };
        Ok(Rule::Split(test.clone(), cases.into_iter().map(close).collect::<Result<_, _>>()?))
    }

    /// The conditional with the most paths, in the code that the case runs first.
    fn widest_choice(&self, id: NodeId, step: &Step, branch: &Branch) -> Option<Expr> {
        let first = step.scheme.subject.as_ref().and_then(|subject| first_step(subject, branch));
        let code = first.into_iter().chain([self.plain(id).substitute(&branch.case.instance)]);
        let code: Vec<Expr> =
            code.map(|it| unfolded(&it, &|fun| !fun.definition().recursive)).collect();
        let choices = code.iter().flat_map(Expr::subterms);
        let widest = choices.filter(|it| it.size() < LARGEST_CHOICE).max_by_key(|it| paths(it))?;
        let is_worth = (2 * TUNING.paths_per_dialogue + 1..=MOST_PATHS).contains(&paths(widest));
        is_worth.then(|| widest.clone())
    }
}

/// The body of `subject` in this branch, or for a run that is taken from its last event, the body
/// for that event.
fn first_step(subject: &Expr, branch: &Branch) -> Option<Expr> {
    let mut args = subject.substitute(&branch.case.instance).args().to_vec();
    if let Some((run, earlier)) =
        branch.size.as_ref().and(Run::of(subject)).zip(branch.hypotheses.first())
    {
        args[run.events] = args[run.events].args().last()?.clone();
        args[run.state] = subject.substitute(&earlier.args);
    }
    Some(callee(subject)?.definition().body.as_ref()?.substitute(&args))
}

/// How many ways lead through the conditionals at the top of `term`.
fn paths(term: &Expr) -> usize {
    match (term.op(), term.args()) {
        (Op::Ite, [_, yes, no]) => paths(yes) + paths(no),
        _ => 1,
    }
}
