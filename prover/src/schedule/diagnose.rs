//! Keeps, as a search goes, what will explain its failure.

use oath_kernel::logic::Expr;
use oath_kernel::proof::{Arithmetic, Case, Claim, Goal};
use oath_lemmas::run::Run;
use oath_lemmas::stuck::Role;
use oath_lemmas::terms::{callee, is_ctor, var_index, without_safety};
use oath_scheduler::Answer;

use super::Search;
use super::close::Attempt;
use crate::Limit;
use crate::instantiate::Ending;
use crate::state::{Cause, Ground, Induction, NodeId, Reduction, Report, Status, Stuck, Tried};
use crate::strategy::Closing;

/// The most cases of the property itself that are kept, and of the lemmas guessed for it.
const MOST_TRIED: [usize; 2] = [10, 6];
const MOST_FACTS: usize = 300;
const MOST_HYPOTHESES: usize = 8;
const MOST_SUFFICIENT: usize = 3;

impl Search<'_, '_> {
    fn has_room(&self, id: NodeId) -> bool {
        let own = self.graph.nodes[self.root].claim.body();
        let alike = self.tried.iter().filter(|tried| (tried.subject == *own) == (id == self.root));
        alike.count() < MOST_TRIED[usize::from(id != self.root)]
    }

    pub(super) fn note(&mut self, attempt: &Attempt, ending: Ending, budget: u64) {
        let (scheme, dialogue) = (&attempt.step.scheme, &attempt.dialogue);
        let induction = Induction::of(scheme.order.as_ref(), scheme.split.as_ref());
        // An induction's case says more than the whole, and one with no guess is the plainer. Where
        // a run starts from a constant, only its last step has a hypothesis that fits.
        let run = scheme.subject.as_ref().and_then(Run::of);
        let run = run.filter(|_| matches!(induction, Induction::FromLast(_)));
        let telling = match &run {
            Some(run) if run.is_from_constant() => {
                4 + u8::from(!attempt.branch.hypotheses.is_empty())
            }
            _ => {
                2 * u8::from(scheme.order.is_some())
                    + u8::from(attempt.step.closing != Closing::Guesses)
            }
        };
        // That induction always guesses, so its case may close on a guess or run out of work.
        let is_stuck = match ending {
            Ending::Stuck => true,
            Ending::Closed => run.is_some() && !dialogue.guesses_used().is_empty(),
            _ => run.is_some() && dialogue.answer == Answer::Sat,
        };
        if attempt.id == self.root
            && is_stuck
            && self.stuck.as_ref().is_none_or(|(known, _)| *known < telling)
        {
            let stuck =
                run.map_or_else(|| self.stuck_case(attempt), |run| last_step(attempt, &run));
            self.stuck = Some((telling, stuck));
        }
        if !self.has_room(attempt.id) || dialogue.facts.len() > MOST_FACTS {
            return;
        }
        let facts = dialogue.facts.iter().filter(|fact| !fact.is_withdrawn).map(|fact| {
            let kind = if fact.is_guess { Ground::Guess } else { Ground::Lemma };
            let ground =
                Ground::of(&fact.instance, |id| kind(self.graph.nodes[id].claim.body().clone()));
            (fact.formula.clone(), ground)
        });
        let assumed =
            attempt.case.assumptions.iter().map(|formula| (self.view.apply(formula), Ground::Case));
        self.tried.push(Tried {
            subject: self.graph.nodes[attempt.id].claim.body().clone(),
            induction,
            instance: attempt.case.instance.clone(),
            facts: assumed.chain(facts).collect(),
            conclusion: self.view.apply(&attempt.case.conclusion),
            is_exact: attempt.step.arithmetic == Arithmetic::Exact,
            has_model: has_model(&dialogue.answer),
            cost: dialogue.cost,
            budget,
        });
    }

    pub(super) fn note_evaluation(
        &mut self,
        id: NodeId,
        case: &Case,
        goal: &Goal,
        (answer, cost, budget): (&Answer, u64, u64),
    ) {
        if self.has_room(id) {
            self.tried.push(Tried {
                subject: self.graph.nodes[id].claim.body().clone(),
                induction: Induction::None,
                instance: case.instance.clone(),
                facts: goal.facts.iter().map(|fact| (fact.clone(), Ground::Case)).collect(),
                conclusion: goal.conclusion.clone(),
                is_exact: goal.arithmetic == Arithmetic::Exact,
                has_model: has_model(answer),
                cost,
                budget,
            });
        }
    }

    /// The model's branch if rewriting leaves it small, and otherwise the case as the step gave it.
    fn stuck_case(&mut self, attempt: &Attempt) -> Stuck {
        let goal = without_safety(&attempt.case.conclusion);
        let (clauses, _) = self.clauses(attempt, false);
        let readable = clauses.iter().find(|clause| {
            let fits = |formula: &Expr| {
                formula.size() <= 2 * goal.size() + 10
                    && formula.scope() as usize <= attempt.case.variables.len()
            };
            clause.0.iter().all(|(_, formula)| fits(formula))
                && clause.0.iter().any(|(role, _)| *role == Role::Denial)
        });
        let (know, need) =
            readable.map_or_else(|| (hypotheses(attempt), goal.clone()), |clause| clause.sequent());
        Stuck { instance: attempt.case.instance.clone(), know, need }
    }

    /// Sets of open statements from which the root follows, the smallest first.
    pub fn sufficient(&self) -> Vec<Vec<Claim>> {
        let nodes = &self.graph.nodes;
        let is_live = |reduction: &&Reduction| {
            reduction.needs.iter().all(|need| !matches!(nodes[*need].status, Status::False))
        };
        let open = |reduction: &Reduction| -> Vec<Claim> {
            reduction
                .needs
                .iter()
                .filter(|need| self.graph.is_open(**need))
                .map(|need| nodes[*need].claim.clone())
                .collect()
        };
        let mut sets: Vec<Vec<Claim>> =
            nodes[self.root].reductions.iter().filter(is_live).map(open).collect();
        sets.sort_by_key(|set| (set.len(), set.iter().map(|claim| claim.body().size()).max()));
        oath_lemmas::terms::distinct(sets)
            .into_iter()
            .filter(|set| !set.is_empty())
            .take(MOST_SUFFICIENT)
            .collect()
    }

    /// What is known of a root that is still open.
    pub fn report(&self) -> Report {
        let cause = match (&self.stuck, self.solver.limit) {
            (Some((telling, _)), _) if *telling >= 2 || !self.was_starved => Cause::Stuck,
            (_, Some(Limit::Watchdog)) => Cause::Watchdog,
            (_, Some(Limit::Memory)) => Cause::Memory,
            _ if self.was_starved || self.tried.is_empty() => Cause::Resources,
            _ => Cause::Stuck,
        };
        let found = self.graph.nodes[self.root..]
            .iter()
            .filter(|node| matches!(node.status, Status::Proven(_)));
        Report {
            stuck: self.stuck.clone().map(|(_, stuck)| stuck),
            tried: self.tried.clone(),
            sufficient: self
                .sufficient()
                .iter()
                .map(|set| set.iter().map(|claim| claim.body().clone()).collect())
                .collect(),
            proven: found.map(|node| node.claim.body().clone()).collect(),
            ..cause.into()
        }
    }
}

fn has_model(answer: &Answer) -> Option<bool> {
    match answer {
        Answer::Sat => Some(true),
        Answer::Unsat { .. } => Some(false),
        _ => None,
    }
}

fn hypotheses(attempt: &Attempt) -> Vec<Expr> {
    let hypotheses = attempt.branch.hypotheses.iter().take(MOST_HYPOTHESES);
    hypotheses
        .map(|hypothesis| without_safety(&attempt.focus.substitute(&hypothesis.args)))
        .collect()
}

/// A case of an induction from the last event, with each run written as one step from the state
/// that the earlier events reach.
fn last_step(attempt: &Attempt, run: &Run) -> Stuck {
    let instance = attempt.case.instance.clone();
    let events = var_index(&run.call.args()[run.events]).map(|at| &instance[at]);
    let stepped = |term: &Expr| {
        let (run, fun) = (Run::of(term)?, callee(term)?);
        let [earlier, last] = events.filter(|all| **all == term.args()[run.events])?.args() else {
            return None;
        };
        let mut args = term.args().to_vec();
        args[run.events] = earlier.clone();
        (args[run.state], args[run.events]) = (fun.call(args.clone()), last.clone());
        let body = fun.definition().body.as_ref()?;
        Some(body.substitute(&args).replace(&mut |call| {
            let is_done = callee(call)? == fun && is_ctor(&call.args()[run.events]);
            is_done.then(|| body.substitute(call.args()))
        }))
    };
    let need = without_safety(&attempt.case.conclusion).replace(&mut |term| stepped(term));
    Stuck { know: hypotheses(attempt), need, instance }
}
