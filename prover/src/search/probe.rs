//! Questions put to a search that has ended: what was tried, and what would have closed the goal.

use std::sync::Arc;

use oath_kernel::logic::{Fun, SelfCall};
use oath_kernel::proof::{Claim, Order};
use oath_lemmas::conjecture::MANY_TESTS;
use oath_lemmas::terms::{claim_of, distinct, functions, implication, is_stored};
use oath_scheduler::Answer;

use super::level::{BRISK, PATIENT};
use super::{Attempt, Search, measures};
use crate::plan::{CaseTactic, Leaf, Planner, Scheme, Style, Tree, inlined_size};
use crate::proven::Proven;

/// One goal that was put to the solver.
pub struct Asked {
    pub planner: Planner,
    pub leaf: usize,
    pub case: CaseTactic,
    pub answer: Answer,
    pub cost: u64,
}

impl Search<'_> {
    /// Asks `question` with `claim` in hand and `work` more to spend.
    fn about<T>(&mut self, claim: &Claim, work: u64, question: impl FnOnce(&mut Self) -> T) -> T {
        self.limit = self.work().saturating_add(work);
        self.ancestors.push(claim.clone());
        let answer = question(self);
        self.ancestors.pop();
        answer
    }

    pub fn passes_tests(&mut self, claim: &Claim) -> bool {
        self.explorer.tester.passes(claim, MANY_TESTS)
    }

    /// The theorem for `claim`, if the search has one.
    pub fn theorem(&self, claim: &Claim) -> Option<Arc<Proven>> {
        self.library.iter().find(|known| known.claim == *claim).cloned()
    }

    /// Proves `claim` by induction on `variable` only, if one is given, and with `budget` for each
    /// goal that stays open, if one is given.
    pub fn steered(
        &mut self,
        claim: &Claim,
        variable: Option<usize>,
        budget: Option<u64>,
    ) -> Option<Proven> {
        let work = self.level.work.saturating_add(budget.unwrap_or(0).saturating_mul(2));
        self.about(claim, work, |search| {
            let mut attempts = search.attempts(claim, search.level.depth);
            if let Some(variable) = variable {
                attempts = vec![attempts.first()?.with_scheme(induction_on(claim, variable))];
            }
            // Budget is wasted on a goal that needs an induction, so the best one goes first.
            let inductions = usize::from(attempts.len() > 1);
            attempts.rotate_left(inductions);
            attempts.into_iter().find_map(|mut attempt| {
                for leaf in attempt.open() {
                    if !search.close_case(&mut attempt, leaf) {
                        attempt.closed[leaf] =
                            budget.and_then(|budget| search.insist(&mut attempt, leaf, budget));
                        if attempt.closed[leaf].is_none() {
                            break;
                        }
                    }
                }
                if variable.is_none() {
                    return search.conclude(&attempt);
                }
                search.first_failure = Some(attempt.clone());
                let depth = search.level.depth.saturating_sub(1);
                search.close_with_conjectures(&mut attempt, depth, &mut Vec::new())
            })
        })
    }

    fn insist(&mut self, attempt: &mut Attempt, leaf: usize, budget: u64) -> Option<CaseTactic> {
        let lemmas = self.relevant(&attempt.planner.claim);
        let plain = Style { nonlinear: attempt.nonlinear, budget, ..BRISK };
        let long = Style { nonlinear: attempt.nonlinear, budget, fuel: 4, ..PATIENT };
        let tries = match attempt.recursive {
            true => vec![(plain, lemmas.clone()), (long, lemmas)],
            false => vec![(plain, Vec::new())],
        };
        tries
            .into_iter()
            .find_map(|(style, lemmas)| self.try_case(attempt, leaf, CaseTactic { style, lemmas }))
    }

    /// Those of `assumed` that close every case of some induction, if they do.
    pub fn closed_by(&mut self, claim: &Claim, assumed: &[Claim], work: u64) -> Option<Vec<Claim>> {
        // A lemma about a function that is inlined has nothing to match, so that is tried both ways.
        let mut mentioned = distinct(assumed.iter().flat_map(|lemma| functions(lemma.body())));
        mentioned.retain(|fun| {
            is_stored(*fun) && !fun.params().is_empty() && inlined_size(*fun).is_some()
        });
        let mut ask =
            |opaque| self.closed_with(claim, opaque, work, &mut |_, _, _| vec![assumed.to_vec()]);
        let needed = ask(&[]).or_else(|| (!mentioned.is_empty()).then(|| ask(&mentioned))?)?;
        Some(needed.into_iter().filter(|lemma| assumed.contains(lemma)).collect())
    }

    /// Conjectures that pass testing and that `accept` takes, but for `rejected`: all that were
    /// made, and a set that closes every case of some induction.
    pub fn guesses(
        &mut self,
        claim: &Claim,
        rejected: &[Claim],
        accept: &dyn Fn(&Claim) -> bool,
        work: u64,
    ) -> (Vec<Claim>, Option<Vec<Claim>>) {
        let mut made = Vec::new();
        let needed = self.closed_with(claim, &[], work, &mut |search, attempt, leaf| {
            let mut groups = search.conjectures(attempt, leaf, rejected);
            for group in &mut groups {
                group.retain(|guess| {
                    accept(guess) && search.passes_tests(guess) && !search.restates(claim, guess)
                });
            }
            groups.retain(|group| !group.is_empty());
            made.extend(groups.concat());
            // A law that no case needs can still drown the solver, so each has a try alone too.
            let alone =
                distinct(groups.concat()).into_iter().rev().take(6).map(|guess| vec![guess]);
            distinct(groups.iter().cloned().chain(alone))
        });
        let needed =
            needed.map(|needed| needed.into_iter().filter(|lemma| made.contains(lemma)).collect());
        (distinct(made), needed)
    }

    /// Whether each follows from the other with no induction, so that neither is the easier.
    pub fn restates(&mut self, claim: &Claim, guess: &Claim) -> bool {
        [(claim, guess), (guess, claim)].into_iter().all(|(goal, given)| {
            let mut attempt = self.direct(goal, 0);
            let closed = self.assume(&mut attempt, 0, std::slice::from_ref(given));
            closed.is_some_and(|case| case.lemmas.contains(given))
        })
    }

    /// The lemmas of the first induction whose open cases each close with one of their `offers`.
    fn closed_with(
        &mut self,
        claim: &Claim,
        opaque: &[Fun],
        work: u64,
        offers: &mut impl FnMut(&mut Self, &Attempt, usize) -> Vec<Vec<Claim>>,
    ) -> Option<Vec<Claim>> {
        self.about(claim, work, |search| {
            let mut attempts = search.attempts(claim, 0);
            // Without an induction, the conjecture that closes a goal is often the goal again.
            let inductions = usize::from(attempts.len() > 1);
            attempts.rotate_left(inductions);
            attempts.into_iter().find_map(|mut attempt| {
                let Planner { scheme, opaque: own, totals, .. } = attempt.planner;
                let opaque = distinct(own.into_iter().chain(opaque.iter().copied()));
                attempt.planner = Planner::new(claim, scheme, opaque, totals);
                for leaf in attempt.open() {
                    if !search.close_case(&mut attempt, leaf) {
                        let groups = offers(search, &attempt, leaf);
                        let closed = groups
                            .iter()
                            .find_map(|group| search.assume(&mut attempt, leaf, group))?;
                        attempt.closed[leaf] = Some(closed);
                    }
                }
                Some(distinct(attempt.closed.into_iter().flatten().flat_map(|case| case.lemmas)))
            })
        })
    }

    /// Whether `lemma` is proven with `work` more.
    pub fn can_prove(&mut self, lemma: &Claim, work: u64) -> bool {
        self.limit = self.work() + work;
        self.failed.remove(lemma);
        (0..=self.level.depth).any(|depth| self.prove(lemma, depth).is_some())
    }

    /// The calls that fail tests under the measure that the most calls of `fun` lower.
    pub fn rising_calls(&mut self, fun: Fun) -> Vec<&'static SelfCall> {
        let (calls, params) =
            (&fun.definition().calls, oath_kernel::logic::Expr::vars(0, fun.params()));
        let rising = |measure| {
            let order = Order::Measure(measure);
            let rises = |call: &&SelfCall| {
                let step = implication(&call.path, &order.below(&call.args, &params));
                !self.may_hold(&claim_of(&step))
            };
            calls.iter().filter(rises).collect::<Vec<_>>()
        };
        let fewest = measures::candidates(fun).into_iter().map(rising).min_by_key(Vec::len);
        fewest.unwrap_or_else(|| calls.iter().collect())
    }
}

/// Structural induction on a datatype, and induction down to zero on an integer.
fn induction_on(claim: &Claim, variable: usize) -> Scheme {
    let root = Leaf::root(claim);
    match root.split(variable).len() {
        0 => Scheme {
            order: Some(Order::Measure(vec![root.instance[variable].clone()])),
            ..Scheme::default()
        },
        cases => {
            let tree = Tree::Split(variable, vec![Tree::Leaf; cases]);
            Scheme { order: Some(Order::Structural(vec![variable])), tree, guide: None }
        }
    }
}
