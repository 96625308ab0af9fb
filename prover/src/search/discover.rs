//! Lemma discovery: assume tested conjectures, see which of them a case needs, and prove those.

use oath_kernel::lang::Prim;
use oath_kernel::proof::Claim;
use oath_lemmas::arithmetic::{self, Kind};
use oath_lemmas::conjecture::MANY_TESTS;
use oath_lemmas::stuck::Rule;
use oath_lemmas::terms::{distinct, horn, operands};

use super::level::{BRISK, PATIENT};
use super::stuck::rules_of;
use super::{Attempt, Search};
use crate::plan::{CaseTactic, Style};
use crate::proven::Proven;

const MOST_SETBACKS: usize = 4;

impl Search<'_> {
    /// Closes the open cases by conjectures, each proven with chains of at most `depth` more.
    /// Those that do not suffice for a case go to `spare`.
    pub(super) fn close_with_conjectures(
        &mut self,
        attempt: &mut Attempt,
        depth: u8,
        spare: &mut Vec<Claim>,
    ) -> Option<Proven> {
        let mut rejected: Vec<Claim> = Vec::new();
        for leaf in attempt.open() {
            let mut setbacks = 0;
            while !self.close_case(attempt, leaf) {
                if setbacks > MOST_SETBACKS || self.is_exhausted() {
                    return None;
                }
                setbacks += 1;

                let groups = self.conjectures(attempt, leaf, &rejected);
                let Some(case) = groups.iter().find_map(|group| self.assume(attempt, leaf, group))
                else {
                    spare.extend(groups.into_iter().flatten());
                    return None;
                };
                let mut needed = case.lemmas.clone();
                needed.sort_by_key(|lemma| lemma.body().size());
                match needed.into_iter().find(|lemma| !self.establish(lemma, depth)) {
                    Some(unproven) => rejected.push(unproven),
                    None => {
                        attempt.closed[leaf] = Some(case);
                        break;
                    }
                }
            }
        }
        self.conclude(attempt)
    }

    /// Tries a failed case again with only the bounds and the lemmas that rewriting uses on it:
    /// with less unfolding if it drowned the solver, and with more if rewriting alone closes it.
    pub(super) fn try_frugally(
        &mut self,
        attempt: &mut Attempt,
        leaf: usize,
        case: &CaseTactic,
    ) -> Option<CaseTactic> {
        let rules: Vec<Vec<Rule>> = case.lemmas.chunks(1).map(rules_of).collect();
        let is_closed = self.stuck(attempt, leaf, &rules.concat()).is_empty();
        let is_needed = |(lemma, rules): &(&Claim, &Vec<Rule>)| {
            let is_bound = operands(&horn(lemma.body()).1, Prim::Le).is_some();
            rules.iter().any(Rule::has_fired)
                || (is_bound && !is_closed)
                || arithmetic::law(lemma).is_some()
        };
        let lemmas: Vec<Claim> = case
            .lemmas
            .iter()
            .zip(&rules)
            .filter(is_needed)
            .map(|(lemma, _)| lemma.clone())
            .collect();
        let drowned = attempt.out_of_budget;
        let sparing = drowned.then_some(Style { fuel: 0, budget: BRISK.budget, ..PATIENT });
        let mut styles = sparing.into_iter().chain(is_closed.then_some(PATIENT));
        let closed = styles.find_map(|style| {
            self.try_case(attempt, leaf, CaseTactic { style, lemmas: lemmas.clone() })
        });
        attempt.out_of_budget = drowned;
        closed
    }

    pub(super) fn assume(
        &mut self,
        attempt: &mut Attempt,
        leaf: usize,
        conjectures: &[Claim],
    ) -> Option<CaseTactic> {
        let laws =
            arithmetic::laws(if attempt.nonlinear { &[Kind::Range, Kind::Shift] } else { &[] });
        let lemmas = self
            .relevant(&attempt.planner.claim)
            .into_iter()
            .chain(laws)
            .chain(conjectures.iter().cloned());
        let case = CaseTactic {
            style: Style {
                fuel: if attempt.planner.scheme.order.is_some() { 1 } else { 2 },
                budget: if attempt.nonlinear { 200_000 } else { 60_000 },
                ..BRISK
            },
            lemmas: distinct(lemmas),
        };
        self.try_case(attempt, leaf, case.clone())
            .or_else(|| self.try_frugally(attempt, leaf, &case))
    }

    /// Proves a conjecture, on a share of what is left so that one dead end cannot take it all.
    fn establish(&mut self, conjecture: &Claim, depth: u8) -> bool {
        if self.library.iter().any(|known| known.claim == *conjecture)
            || arithmetic::law(conjecture).is_some()
        {
            return true;
        }
        if !self.explorer.tester.passes(conjecture, MANY_TESTS) {
            return false;
        }
        let (limit, spent) = (self.limit, self.work());
        self.limit = spent + limit.saturating_sub(spent) * 2 / 3;
        let proven = self.prove(conjecture, depth);
        self.limit = limit;
        proven.is_some()
    }

    /// With no set of conjectures that closes the case, proves the smallest for their own sake.
    pub(super) fn explore(&mut self, conjectures: Vec<Claim>, depth: u8) {
        let mut smallest = distinct(conjectures);
        smallest.sort_by_key(|conjecture| conjecture.body().size());
        for conjecture in smallest.into_iter().take(if self.ancestors.len() == 1 { 6 } else { 2 }) {
            if self.is_new(&conjecture, &[]) {
                self.establish(&conjecture, depth);
            }
        }
    }
}
