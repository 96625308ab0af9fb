//! Finds the lemmas from which an open property would follow.

use oath_kernel::proof::Claim;
use oath_lemmas::relevance;
use oath_lemmas::terms::distinct;

use super::{Candidate, Case, Effect, Remedy, Standing};
use crate::search::{LEVELS, Search};
use crate::solver::Solver;

/// The work for making conjectures, for asking whether some close the goal, and for proving one.
const GUESSING: u64 = 2_000_000;
const ASSUMING: u64 = 400_000;
const PROVING: u64 = 600_000;
const MOST_DEPENDENCIES: usize = 16;
const MOST_SUGGESTED: usize = 3;
/// The dearest level of normal effort.
const NORMAL: usize = 2;

impl Case<'_> {
    /// The open properties that `claim` follows from, if it does.
    pub(super) fn dependencies(&mut self, search: &mut Search, claim: &Claim) -> Option<Remedy> {
        let own = self.result.outcome.property;
        // A later property of the same definition may be this one's corollary.
        let open = self.review.neighbours.iter().filter(|(id, other, proven)| {
            !proven
                && other != claim
                && !self.refuted.contains(id)
                && (id.definition != own.definition || id.index < own.index)
        });
        let open: Vec<_> = open.map(|(_, other, _)| other).collect();
        let chosen = relevance::select(claim, open.iter().copied(), MOST_DEPENDENCIES);
        let mut open: Vec<_> = chosen.into_iter().map(|at| open[at].clone()).collect();
        open.retain(|other| search.theorem(other).is_none() && search.passes_tests(other));
        let needed = self.closing(search, claim, &open)?;
        self.suggest(search, &needed, effect_of(&needed), 0);
        Some(Remedy::Dependencies(self.catalogue.numbers(&needed)))
    }

    /// Marks the `hints` that `claim` follows from, if it does.
    pub(super) fn sufficient_hints(
        &mut self,
        search: &mut Search,
        claim: &Claim,
        hints: &[Claim],
    ) -> Option<Remedy> {
        let needed = self.closing(search, claim, hints)?;
        let numbers = self.catalogue.numbers(&needed);
        for hint in self.result.hints.iter_mut().filter(|hint| numbers.contains(&hint.statement)) {
            hint.effect = effect_of(&needed);
        }
        Some(Remedy::Lemmas(numbers))
    }

    /// One lemma is less to write than several, so guessing goes on until there is such a one.
    pub(super) fn new_lemmas(&mut self, search: &mut Search, claim: &Claim) -> Option<Remedy> {
        let effort = self.greater_effort(claim);
        if effort.is_some() && self.result.suggestions.len() <= 1 {
            return effort;
        }
        let guessed = self.conjectures(search, claim);
        self.result.suggestions.retain(|lemma| effort.is_none() || lemma.effect != Effect::None);
        effort.or(guessed)
    }

    /// Suggests the lemmas that a search at normal effort discovers, if it proves `claim`.
    fn greater_effort(&mut self, claim: &Claim) -> Option<Remedy> {
        let level = Some(&LEVELS[NORMAL]).filter(|level| level.rank > self.review.level.rank)?;
        let (library, solver) =
            (&self.review.library, Solver::new(self.farm, self.deadline, false));
        let mut search = Search::new(claim, library.clone(), level, solver);
        let proven = search.run(claim, &[], level.work)?;
        let new = proven.lemmas.iter().filter(|lemma| {
            lemma.is_worth_offering() && library.iter().all(|known| known.claim != lemma.claim)
        });
        let new: Vec<_> = new.map(|lemma| lemma.claim.clone()).collect();
        if new.iter().all(|lemma| self.catalogue.presenter.prop(lemma).is_some()) {
            self.suggest(&mut search, &new, effect_of(&new), 0);
        }
        Some(Remedy::Effort)
    }

    /// Suggests conjectures, and returns those that `claim` follows from, if some do.
    fn conjectures(&mut self, search: &mut Search, claim: &Claim) -> Option<Remedy> {
        let presenter = &self.catalogue.presenter;
        let is_spellable = |guess: &Claim| presenter.prop(guess).is_some();
        let (mut made, first) = search.guesses(claim, &[], &is_spellable, GUESSING);
        let mut sets: Vec<_> = first.into_iter().filter(|set| !set.is_empty()).collect();
        if let Some(first) = sets.first() {
            let (_, second) = search.guesses(claim, first, &is_spellable, GUESSING / 2);
            let is_new = |lemma: &Claim| !first.iter().any(|known| search.restates(known, lemma));
            let second = second.filter(|set| set.len() == 1 && set.iter().all(is_new));
            sets.extend(second);
        }
        // Proving a lemma changes what is stuck, so that waits until all guessing is done.
        sets.sort_by_cached_key(|set| {
            let open = set.iter().filter(|lemma| !search.can_prove(lemma, PROVING)).count();
            (open > 0, set.len(), set.iter().map(|lemma| lemma.body().size()).max())
        });
        for set in &sets {
            self.suggest(search, set, effect_of(set), PROVING);
        }
        if sets.is_empty() {
            made.sort_by_key(|guess| guess.body().size());
            made.truncate(MOST_SUGGESTED);
            self.suggest(search, &made, Effect::None, PROVING / 6);
        }
        Some(Remedy::Lemmas(self.catalogue.numbers(sets.first()?)))
    }

    fn closing(&self, search: &mut Search, claim: &Claim, assumed: &[Claim]) -> Option<Vec<Claim>> {
        let assumed = distinct(assumed.iter().cloned());
        let needed = (!assumed.is_empty()).then(|| search.closed_by(claim, &assumed, ASSUMING));
        needed.flatten().filter(|needed| !needed.is_empty())
    }

    fn suggest(&mut self, search: &mut Search, lemmas: &[Claim], effect: Effect, work: u64) {
        for lemma in lemmas {
            let statement = self.catalogue.number(lemma);
            let standing =
                if search.can_prove(lemma, work) { Standing::Proven } else { Standing::Tested };
            let is_other = |known: &Candidate| known.statement != statement;
            let is_news = effect != Effect::None || self.result.hints.iter().all(is_other);
            match self.result.suggestions.iter_mut().find(|known| !is_other(known)) {
                Some(known) => known.effect = known.effect.min(effect),
                None if is_news => {
                    self.result.suggestions.push(Candidate { statement, standing, effect })
                }
                None => {}
            }
        }
    }
}

fn effect_of(closing: &[Claim]) -> Effect {
    if closing.len() == 1 { Effect::Closes } else { Effect::ClosesWithOthers }
}
