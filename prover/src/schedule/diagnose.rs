//! Keeps, as a search goes, what will explain its failure.

use oath_kernel::logic::Expr;
use oath_kernel::proof::{Arithmetic, Case, Claim, Goal, Order, Source};
use oath_lemmas::stuck::Role;
use oath_lemmas::terms::without_safety;
use oath_scheduler::Answer;

use super::Search;
use super::close::Attempt;
use crate::Limit;
use crate::instantiate::Ending;
use crate::state::{Cause, Ground, NodeId, Reduction, Report, Status, Stuck, Tried};
use crate::strategy::Closing;

/// The most cases of the property itself that are kept, and of the lemmas guessed for it.
const MOST_TRIED: [usize; 2] = [10, 6];
const MOST_FACTS: usize = 300;
const MOST_SUFFICIENT: usize = 3;

impl Search<'_, '_> {
    fn has_room(&self, id: NodeId) -> bool {
        let own = self.graph.nodes[self.root].claim.body();
        let alike = self.tried.iter().filter(|tried| (tried.subject == *own) == (id == self.root));
        alike.count() < MOST_TRIED[usize::from(id != self.root)]
    }

    pub(super) fn note(&mut self, attempt: &Attempt, ending: Ending, budget: u64) {
        let (scheme, dialogue) = (&attempt.step.scheme, &attempt.dialogue);
        // An induction's case says more than the whole, and one with no guess is the plainer.
        let telling = 2 * u8::from(scheme.order.is_some())
            + u8::from(attempt.step.closing != Closing::Guesses);
        if attempt.id == self.root
            && ending == Ending::Stuck
            && self.stuck.as_ref().is_none_or(|(known, _)| *known < telling)
        {
            self.stuck = Some((telling, self.stuck_case(attempt)));
        }
        if !self.has_room(attempt.id) || dialogue.facts.len() > MOST_FACTS {
            return;
        }
        let facts = dialogue.facts.iter().filter(|fact| !fact.is_withdrawn).map(|fact| {
            let (args, statement) =
                (&fact.instance.args, |id: NodeId| self.graph.nodes[id].claim.body().clone());
            let ground = match fact.instance.source {
                Source::Lemma(id) if fact.is_guess => Ground::Guess(statement(id)),
                Source::Lemma(id) => Ground::Lemma(statement(id)),
                Source::Hypothesis => Ground::Hypothesis,
                Source::Equation(fun) | Source::Fact(fun) => {
                    Ground::Definition(fun.call(args.clone()))
                }
                Source::Evaluation | Source::Always => Ground::Definition(args[0].clone()),
            };
            (fact.formula.clone(), ground)
        });
        let assumed =
            attempt.case.assumptions.iter().map(|formula| (self.view.apply(formula), Ground::Case));
        self.tried.push(Tried {
            subject: self.graph.nodes[attempt.id].claim.body().clone(),
            order: scheme.order.as_ref().map(order_shown),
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
                order: None,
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
        let hypotheses = attempt
            .branch
            .hypotheses
            .iter()
            .take(8)
            .map(|hypothesis| without_safety(&attempt.focus.substitute(&hypothesis.args)));
        let (know, need) = readable
            .map_or_else(|| (hypotheses.collect(), goal.clone()), |clause| clause.sequent());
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

fn order_shown(order: &Order) -> Result<Vec<usize>, Expr> {
    match order {
        Order::Structural(positions) => Ok(positions.clone()),
        Order::Recursion(fun, args) => Err(fun.call(args.clone())),
        Order::Measure(_) => Err(Expr::int(0)),
    }
}
