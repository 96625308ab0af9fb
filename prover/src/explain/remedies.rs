//! Finds the open hints and properties that an open property follows from, and calls that do not descend.

use std::sync::Arc;

use oath_kernel::lang::Hash;
use oath_kernel::logic::Fun;
use oath_kernel::proof::{Arithmetic, Claim, Rule};
use oath_lemmas::relevance;
use oath_lemmas::terms::{distinct, functions, owner, reachable};
use oath_lemmas::testing::Tester;
use oath_lemmas::tuning::TUNING;

use super::catalogue::stating;
use super::{Candidate, Case, Effect, Function, Remedy, Standing};
use crate::PropertyId;
use crate::certificate::Certified;
use crate::run::Task;
use crate::schedule::Search;
use crate::strategy::rising_calls;

/// The work for asking whether some statements close the goal. That needs no guess, so it is little.
const ASSUMING: u64 = 200_000;
const MOST_DEPENDENCIES: usize = 16;

impl Case<'_> {
    /// The property nearby that says what `lemma` says.
    pub(super) fn author(&self, lemma: &Claim) -> Option<PropertyId> {
        self.review.neighbours.iter().find(|(_, claim, _)| claim == lemma).map(|(id, ..)| *id)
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
            let plausible = self.plausible(&needed);
            if plausible.len() == needed.len() {
                return Some(self.suggest_closing(&needed));
            }
            open.retain(|lemma| !needed.contains(lemma) || plausible.contains(lemma));
        }
    }

    /// Those of `assumed` that a proof would use if they were theorems.
    pub(super) fn closing(&self, task: &Task, assumed: &[Claim]) -> Option<Vec<Claim>> {
        let assumed = Some(distinct(assumed.iter().cloned())).filter(|all| !all.is_empty())?;
        let found = self.review.report.iter().flat_map(|report| &report.proven).map(stating);
        let granted: Vec<Claim> = assumed.iter().cloned().chain(found).collect();
        let proof = self.assuming(task.claim, task.library.clone(), &granted, ASSUMING)?;
        let used = new_lemmas_of(&proof, task);
        let needed: Vec<_> = assumed.iter().filter(|claim| used.contains(claim)).cloned().collect();
        Some(needed).filter(|needed| !needed.is_empty())
    }

    /// A proof of `claim`, with no guess, that takes `assumed` for theorems. The kernel never sees it.
    pub(super) fn assuming(
        &self,
        claim: &Claim,
        mut library: Vec<Arc<Certified>>,
        assumed: &[Claim],
        work: u64,
    ) -> Option<Arc<Certified>> {
        library.extend(assumed.iter().map(|claim| {
            let nothing = Rule::Leaf(Arithmetic::Opaque, Vec::new());
            Arc::new(Certified::direct(claim, nothing, Vec::new(), "assumed"))
        }));
        let mut solver = self.review.prover.solver();
        let mut search = Search::new(self.review.prover.world, claim, library, &mut solver);
        search.may_guess = false;
        search.prove(search.root, work)
    }

    /// Lists lemmas from which, together, the property follows.
    pub(super) fn suggest_closing(&mut self, lemmas: &[Claim]) -> Remedy {
        self.suggest(lemmas, effect_of(lemmas));
        let numbers = self.catalogue.numbers(lemmas);
        match lemmas.iter().all(|lemma| self.author(lemma).is_some()) {
            true => Remedy::Dependencies(numbers),
            false => Remedy::Lemmas(numbers),
        }
    }

    pub(super) fn suggest(&mut self, lemmas: &[Claim], effect: Effect) {
        let numbers = self.catalogue.numbers(lemmas).into_iter();
        let listed =
            numbers.map(|statement| Candidate { statement, standing: Standing::Tested, effect });
        self.result.suggestions.extend(listed);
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
