//! Keeps, as a search goes, what will explain its failure.

use std::cmp::Reverse;

use oath_kernel::logic::Expr;
use oath_kernel::proof::{Arithmetic, Case, Claim, Goal};
use oath_lemmas::run::Run;
use oath_lemmas::stuck::Role;
use oath_lemmas::terms::{callee, replaced, without_safety};
use oath_scheduler::Answer;

use super::Search;
use super::close::Attempt;
use crate::Limit;
use crate::instantiate::Ending;
use crate::present::Opener;
use crate::state::{
    Assumed, Cause, Ground, Induction, NodeId, OpenCase, Pursuit, Reduction, Report, Status, Stuck,
    Taken, Tried,
};
use crate::strategy::Closing;

/// The most cases of the property itself that are kept, and of the lemmas guessed for it.
const MOST_TRIED: [usize; 2] = [10, 6];
const MOST_FACTS: usize = 300;
const MOST_HYPOTHESES: usize = 8;
const MOST_SUFFICIENT: usize = 3;
/// The most statements of the graph that are kept, and the most steps of each.
const MOST_GOALS: usize = 24;
const MOST_STEPS: usize = 4;

/// The case that holds up one induction on one statement.
pub(super) struct Failure {
    id: NodeId,
    induction: Induction,
    /// How much the induction says of the statement, and how surely this case is to blame.
    ranks: (u8, u8),
    case: OpenCase,
}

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
        self.note_failure(attempt, ending, &induction, telling >= 4);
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
            let stuck = run.map_or_else(|| self.stuck_case(attempt), |_| last_step(attempt));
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

    fn note_failure(
        &mut self,
        attempt: &Attempt,
        ending: Ending,
        induction: &Induction,
        is_from_constant: bool,
    ) {
        let Attempt { id, step, branch, case, .. } = attempt;
        let is_own = |known: &Failure| known.id == *id && known.induction == *induction;
        if ending == Ending::Closed && attempt.dialogue.guesses_used().is_empty() {
            self.failures.retain(|known| !is_own(known) || known.case.instance != case.instance);
            return;
        }
        let resists_guesses = step.closing == Closing::Guesses && ending != Ending::Closed;
        let blame = 2 * u8::from(resists_guesses) + u8::from(!branch.hypotheses.is_empty());
        let is_better = |known: &Failure| is_own(known) && known.ranks.1 >= blame;
        if attempt.focus != self.graph.nodes[*id].claim.body()
            || self.failures.iter().any(is_better)
        {
            return;
        }
        let hypotheses = branch.hypotheses.iter().take(MOST_HYPOTHESES).map(|it| Assumed {
            guard: it.guard.clone(),
            args: it.args.clone(),
            fixed: it.fixed.clone(),
        });
        let case = OpenCase {
            instance: case.instance.clone(),
            assumptions: case.assumptions.clone(),
            hypotheses: hypotheses.collect(),
            subject: step.scheme.subject.as_ref().map(|call| call.substitute(&case.instance)),
            is_spent: ending == Ending::Spent,
        };
        let says = match induction {
            _ if is_from_constant => 3,
            // Counting a number down is tried on anything, for want of better.
            Induction::Measure => 0,
            Induction::None => 1,
            _ => 2,
        };
        let ranks = (says, blame);
        let failure = Failure { id: *id, induction: induction.clone(), ranks, case };
        match self.failures.iter().position(is_own) {
            Some(at) => self.failures[at] = failure,
            None => self.failures.push(failure),
        }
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

    fn live_reductions(&self, id: NodeId) -> impl Iterator<Item = &Reduction> {
        let is_false = |need: &NodeId| matches!(self.graph.nodes[*need].status, Status::False);
        self.graph.nodes[id].reductions.iter().filter(move |it| !it.needs.iter().any(is_false))
    }

    /// The root and what it waits for, nearest first.
    fn goals(&self) -> Vec<Pursuit> {
        let (mut ids, mut goals) = (vec![self.root], Vec::new());
        while let Some(&id) = ids.get(goals.len()) {
            let failures = || self.failures.iter().filter(move |failure| failure.id == id);
            let mut steps = Vec::new();
            for Reduction { step, needs, .. } in self.live_reductions(id).take(MOST_STEPS) {
                let needs = Vec::from_iter(needs.iter().filter(|it| !self.bases.contains(it)));
                let new = Vec::from_iter(needs.iter().copied().filter(|it| !ids.contains(it)));
                if self.graph.is_open(id) && ids.len() + new.len() <= MOST_GOALS {
                    ids.extend(new);
                    let position = |need: &&NodeId| ids.iter().position(|known| known == *need);
                    let (order, split) = (step.scheme.order.as_ref(), step.scheme.split.as_ref());
                    let needs = needs.iter().filter_map(position).collect();
                    steps.push(Taken { induction: Induction::of(order, split), needs, open: None });
                }
            }
            for Failure { induction, case, .. } in failures().filter(|_| self.graph.is_open(id)) {
                match steps.iter_mut().find(|step| step.induction == *induction) {
                    Some(step) => step.open = Some(case.clone()),
                    None => steps.push(Taken {
                        induction: induction.clone(),
                        needs: Vec::new(),
                        open: Some(case.clone()),
                    }),
                }
            }
            let rank = |step: &Taken| failures().find(|it| it.induction == step.induction);
            steps.sort_by_key(|step| Reverse(rank(step).map(|failure| failure.ranks.0)));
            steps.truncate(2 * MOST_STEPS);
            let formula = self.graph.nodes[id].claim.body().clone();
            goals.push(Pursuit { formula, is_proven: !self.graph.is_open(id), steps });
        }
        goals
    }

    /// Sets of open statements from which the root follows, the smallest first.
    pub fn sufficient(&self) -> Vec<Vec<Claim>> {
        let nodes = &self.graph.nodes;
        let open = |reduction: &Reduction| -> Vec<Claim> {
            reduction
                .needs
                .iter()
                .filter(|need| self.graph.is_open(**need))
                .map(|need| nodes[*need].claim.clone())
                .collect()
        };
        let mut sets: Vec<Vec<Claim>> = self.live_reductions(self.root).map(open).collect();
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
            goals: self.goals(),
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
fn last_step(attempt: &Attempt) -> Stuck {
    let (instance, know) = (attempt.case.instance.clone(), hypotheses(attempt));
    let mut opener = Opener::new(&instance, None);
    let mut need = opener.open(&without_safety(&attempt.case.conclusion));
    // The state that the hypothesis is about keeps the name that it has there.
    for call in know.iter().flat_map(Expr::subterms).filter(|term| callee(term).is_some()) {
        need = replaced(&need, &opener.unwrapped(call), call);
    }
    Stuck { know, need, instance }
}
