//! Finds what would settle an open property: lemmas that it follows from, or more work.

use std::sync::Arc;

use oath_kernel::lang::{Hash, Prop};
use oath_kernel::logic::Fun;
use oath_kernel::proof::{Arithmetic, Claim, Rule};
use oath_lemmas::relevance;
use oath_lemmas::terms::{distinct, functions, owner, reachable};
use oath_lemmas::testing::Tester;
use oath_lemmas::tuning::TUNING;
use oath_scheduler::Answer;

use super::catalogue::stating;
use super::{Candidate, Case, Effect, Function, Remedy, Standing};
use crate::certificate::Certified;
use crate::refute::{self, Refuter};
use crate::run::{Found, Task};
use crate::schedule::Search;
use crate::state::Report;
use crate::strategy::rising_calls;
use crate::{Effort, Origin};

/// The resource limit under which a goal that ran out of a smaller one is tried once more.
const GENEROUS_BUDGET: u64 = 4_000_000;
/// The work for asking whether some statements close the goal.
const ASSUMING: u64 = 400_000;
/// The work for testing a lemma that a person is to rely on, and again for the solver's search.
const REFUTING: u64 = 100_000;
const MOST_DEPENDENCIES: usize = 16;

impl Case<'_> {
    /// What the search for a counterexample makes of a lemma. `SelfRef` is `definition`.
    pub(super) fn standing(&self, definition: Hash, lemma: &Prop) -> Standing {
        let mut env = self.review.prover.world.env.clone();
        for helper in self.catalogue.presenter.helpers_of([&lemma.body]) {
            if let Err(error) = env.add(helper.definition) {
                return Standing::Unusable(error.to_string());
            }
        }
        let claim = match Claim::of_property(&env, definition, lemma) {
            Ok(claim) => claim,
            Err(why) => return Standing::Unusable(why.construct.into()),
        };
        let (mut refuter, mut solver) =
            (Refuter::new(&env, definition, lemma, &claim), self.review.prover.solver());
        let found = [TUNING.first_tests, REFUTING]
            .into_iter()
            .find_map(|work| refuter.test(work, &|| solver.is_interrupted()))
            .or_else(|| refuter.solve(&mut solver, REFUTING));
        match (found.and_then(|inputs| refute::terms(&env, &inputs)), refuter.raised) {
            (Some(inputs), _) => Standing::Refuted(inputs),
            (None, Some((error, _))) => Standing::Unusable(error),
            (None, None) => Standing::Tested,
        }
    }

    /// Whether Oath can spell `lemma`, and no input is found on which it is false or raises.
    fn is_plausible(&self, lemma: &Claim) -> bool {
        let env = self.review.prover.world.env;
        let authored = self.review.neighbours.iter().find(|(_, claim, _)| claim == lemma);
        let (definition, prop) = match authored {
            Some((id, ..)) => {
                (id.definition, env.func(&id.definition).map(|func| func.props[id.index].clone()))
            }
            None => (self.result.outcome.property.definition, self.catalogue.presenter.prop(lemma)),
        };
        prop.is_some_and(|prop| matches!(self.standing(definition, &prop), Standing::Tested))
    }

    /// Marks the open `hints` that the property follows from, if it does.
    pub(super) fn sufficient_hints(&mut self, task: &Task, hints: &[Claim]) -> Option<Remedy> {
        let needed = self.closing(task, hints)?;
        let numbers = self.catalogue.numbers(&needed);
        for hint in self.result.hints.iter_mut().filter(|hint| numbers.contains(&hint.statement)) {
            hint.effect = effect_of(&needed);
        }
        Some(Remedy::Lemmas(numbers))
    }

    /// The open properties and lemmas nearby that the property follows from, if it does.
    pub(super) fn dependencies(&mut self, task: &Task) -> Option<Remedy> {
        let own = self.result.outcome.property;
        // A later property of the same definition may be this one's corollary.
        let open = self.review.neighbours.iter().filter(|(id, other, is_open)| {
            *is_open
                && other != task.claim
                && (id.definition != own.definition || id.index < own.index)
        });
        let open: Vec<_> = open.map(|(_, other, _)| other).collect();
        let chosen = relevance::select(task.claim, open.iter().copied(), MOST_DEPENDENCIES);
        let mut open: Vec<_> = chosen.into_iter().map(|at| open[at].clone()).collect();
        // Testing is dearer than assuming, so only what turns out to be needed is tested.
        loop {
            let needed = self.closing(task, &open)?;
            let Some(faulty) = needed.iter().find(|lemma| !self.is_plausible(lemma)) else {
                self.suggest(&needed, &Standing::Tested);
                return Some(Remedy::Dependencies(self.catalogue.numbers(&needed)));
            };
            open.retain(|lemma| lemma != faulty);
        }
    }

    /// Those of `assumed` that a proof would use if they were theorems. The kernel never sees it.
    fn closing(&self, task: &Task, assumed: &[Claim]) -> Option<Vec<Claim>> {
        let assumed = Some(distinct(assumed.iter().cloned())).filter(|all| !all.is_empty())?;
        let unproven = |claim| {
            let nothing = Rule::Leaf(Arithmetic::Opaque, Vec::new());
            Arc::new(Certified::direct(claim, nothing, Vec::new(), "assumed"))
        };
        let library = task.library.iter().cloned().chain(assumed.iter().map(unproven)).collect();
        let mut solver = self.review.prover.solver();
        let mut search = Search::new(self.review.prover.world, task.claim, library, &mut solver);
        let proof = search.prove(search.root, ASSUMING)?;
        let used = new_lemmas_of(&proof, task);
        let needed: Vec<_> = assumed.iter().filter(|claim| used.contains(claim)).cloned().collect();
        Some(needed).filter(|needed| !needed.is_empty())
    }

    /// Whether a goal that ran out of its budget gives a proof under a generous one.
    pub(super) fn larger_budget(&mut self, task: &Task) -> Option<Remedy> {
        let own = self.result.attempts.iter().filter(|attempt| attempt.subject == 0);
        let starved = own.filter(|attempt| attempt.answer == Answer::OutOfBudget);
        let most = starved.map(|attempt| attempt.query.budget).max()?;
        let is_worth_it = most < GENEROUS_BUDGET && self.inquiry.budget.is_none();
        let found =
            is_worth_it.then(|| self.steered(task, self.inquiry.induct, Some(GENEROUS_BUDGET)));
        matches!(found?, Found::Proof(_)).then_some(Remedy::Budget(GENEROUS_BUDGET))
    }

    /// Suggests the lemmas that normal effort proves it from, or else the guesses that it waits for.
    pub(super) fn new_lemmas(&mut self, claim: &Claim, report: &Report) -> Option<Remedy> {
        let normal = TUNING.rounds[..TUNING.efforts[Effort::Normal as usize]].iter().max()?;
        let task = (*normal > self.review.work).then(|| self.review.task(claim, *normal));
        let mut sets = report.sufficient.clone();
        match task.map(|task| (self.review.prover.attempt(&task, &|| ()), task)) {
            Some((Found::Proof(proof), task)) => {
                let is_new = |lemma: &&Arc<Certified>| {
                    lemma.total().is_none()
                        && !functions(lemma.claim.body()).is_empty()
                        && task.library.iter().all(|known| known.claim != lemma.claim)
                };
                let new = proof.lemmas.iter().filter(is_new).map(|lemma| lemma.claim.clone());
                let new: Vec<Claim> = new.collect();
                if new.iter().all(|lemma| self.catalogue.presenter.prop(lemma).is_some()) {
                    self.suggest(&new, &Standing::Proven);
                }
                return Some(Remedy::Effort);
            }
            Some((Found::Nothing(deeper), _)) => sets.extend(deeper.sufficient.clone()),
            _ => {}
        }
        let mut sets: Vec<Vec<Claim>> =
            distinct(sets).iter().map(|set| set.iter().map(stating).collect()).collect();
        let mut plausible = distinct(sets.concat());
        plausible.retain(|lemma| self.is_plausible(lemma));
        sets.retain(|set| set.iter().all(|lemma| plausible.contains(lemma)));
        // One lemma is less to write than several.
        sets.sort_by_key(|set| (set.len(), set.iter().map(|lemma| lemma.body().size()).max()));
        sets.iter().take(2).for_each(|set| self.suggest(set, &Standing::Tested));
        let best = self.catalogue.numbers(sets.first()?);
        let is_authored =
            |at: &usize| matches!(self.catalogue.statements[*at].origin, Origin::Property(_));
        Some(if best.iter().all(is_authored) {
            Remedy::Dependencies(best)
        } else {
            Remedy::Lemmas(best)
        })
    }

    /// Lists lemmas from which, together, the property follows.
    fn suggest(&mut self, lemmas: &[Claim], standing: &Standing) {
        for statement in self.catalogue.numbers(lemmas) {
            if self.result.suggestions.iter().all(|known| known.statement != statement) {
                let (standing, effect) = (standing.clone(), effect_of(lemmas));
                self.result.suggestions.push(Candidate { statement, standing, effect });
            }
        }
    }

    /// The calls that keep `function` from being known to terminate.
    pub(super) fn descent(&mut self, claim: &Claim, function: Hash) -> Option<Remedy> {
        let is_it = |fun: &Fun| self.catalogue.function(*fun) == Function::Stored(function);
        let reached = reachable(functions(claim.body()), TUNING.horizon);
        let fun = reached.into_iter().map(owner).find(is_it)?;
        let mut calls = rising_calls(fun, &mut Tester::new(Claim::total(fun).body()));
        let rising = !calls.is_empty();
        if !rising {
            calls = fun.definition().calls.iter().collect();
        }
        let calls = calls.into_iter().filter_map(|call| self.catalogue.call(fun, call)).collect();
        Some(Remedy::Descent { calls, rising })
    }
}

/// The statements that `proof` rests on, short of what the task was given.
fn new_lemmas_of(proof: &Certified, task: &Task) -> Vec<Claim> {
    let (mut found, mut pending) = (Vec::new(), Vec::from_iter(&proof.lemmas));
    while let Some(lemma) = pending.pop() {
        if !found.contains(&lemma.claim) && task.library.iter().all(|it| it.claim != lemma.claim) {
            found.push(lemma.claim.clone());
            pending.extend(&lemma.lemmas);
        }
    }
    found
}

fn effect_of(closing: &[Claim]) -> Effect {
    if closing.len() == 1 { Effect::Closes } else { Effect::ClosesWithOthers }
}
