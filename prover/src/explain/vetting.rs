//! Decides whether a lemma is fit to be shown to a person.

use oath_kernel::lang::{Env, Hash, Prop, STACK_BYTES};
use oath_kernel::logic::Expr;
use oath_kernel::proof::Claim;
use oath_lemmas::terms::{claim_of, distinct, horn, implication, without_safety};
use oath_lemmas::testing::Tester;
use oath_lemmas::tuning::TUNING;

use super::{Case, Standing};
use crate::Effort;
use crate::refute::{self, Refuter};
use crate::run::Prover;

/// The work for asking whether one statement is a plain instance of another.
const COMPARING: u64 = 30_000;
/// The work for testing a guess that others will be built upon.
const SIFTING: u64 = 40_000;

/// A lemma as it would be pasted: `SelfRef` is `definition`, and `env` has its helpers.
struct Pasted {
    env: Env,
    definition: Hash,
    prop: Prop,
}

impl Case<'_> {
    /// What the search for a counterexample makes of a lemma. `SelfRef` is `definition`.
    pub(super) fn standing(&self, definition: Hash, prop: &Prop) -> Standing {
        match self.pasted(definition, prop.clone()) {
            Ok(pasted) => pasted.standing(self.review.prover),
            Err(words) => Standing::Unusable(words),
        }
    }

    fn pasted(&self, definition: Hash, prop: Prop) -> Result<Pasted, String> {
        let mut env = self.review.prover.world.env.clone();
        for helper in self.catalogue.presenter.helpers_of([&prop.body]) {
            env.add(helper.definition).map_err(|error| error.to_string())?;
        }
        Ok(Pasted { env, definition, prop })
    }

    /// Those of `lemmas` that Oath can spell, and on which no input is found to be false or to raise.
    pub(super) fn plausible(&mut self, lemmas: &[Claim]) -> Vec<Claim> {
        let (prover, own) = (self.review.prover, self.result.outcome.property.definition);
        let pasted = |lemma: &Claim| {
            let (definition, prop) = match self.author(lemma) {
                Some(id) => {
                    (id.definition, prover.world.env.func(&id.definition)?.props[id.index].clone())
                }
                None => (own, self.catalogue.prop(lemma)?),
            };
            self.pasted(definition, prop).ok()
        };
        let new = distinct(lemmas.iter().filter(|lemma| !self.vetted.contains_key(*lemma)));
        let pasted: Vec<_> = new.iter().map(|lemma| pasted(lemma)).collect();
        let passes = |pasted: &Option<Pasted>| {
            pasted.as_ref().is_some_and(|it| matches!(it.standing(prover), Standing::Tested))
        };
        let verdicts: Vec<bool> = std::thread::scope(|scope| {
            let start = |pasted| {
                let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
                (pasted, thread.spawn_scoped(scope, move || passes(pasted)))
            };
            let threads: Vec<_> = pasted.iter().map(start).collect();
            let finish = threads.into_iter().map(|(pasted, thread)| {
                thread.map_or_else(|_| passes(pasted), |thread| thread.join().unwrap_or(false))
            });
            finish.collect()
        });
        self.vetted.extend(new.into_iter().cloned().zip(verdicts));
        lemmas.iter().filter(|lemma| self.vetted[*lemma]).cloned().collect()
    }

    /// Whether Oath can spell a guess, and the first few of the refuter's tests pass it.
    pub(super) fn withstands(&self, lemma: &Claim) -> bool {
        let own = self.result.outcome.property.definition;
        let Some(Ok(Pasted { env, prop, .. })) =
            self.catalogue.prop(lemma).map(|it| self.pasted(own, it))
        else {
            return false;
        };
        let mut refuter = Refuter::new(&env, own, &prop, lemma);
        refuter.test(SIFTING, &|| false).is_none() && refuter.raised.is_none()
    }

    /// Whether unfolding the definitions is enough to show `lemma`, so that it tells its reader nothing.
    pub(super) fn is_evident(&self, lemma: &Claim) -> bool {
        self.follows_plainly(lemma, &[])
    }

    /// Whether `goal` follows from `lemmas` without an induction.
    fn follows_plainly(&self, goal: &Claim, lemmas: &[Claim]) -> bool {
        let proof = self.assuming(goal, Vec::new(), lemmas, COMPARING);
        proof.is_some_and(|proof| proof.certificate.order.is_none())
    }

    /// Whether a guess says something, and something other than `claim` does.
    pub(super) fn is_worth_stating(&self, lemma: &Claim, claim: &Claim) -> bool {
        let (premises, _) = horn(&without_safety(lemma.body()));
        let never_met = claim_of(&implication(&premises, &Expr::bool(false)));
        let follows =
            |goal: &Claim, from: &Claim| self.follows_plainly(goal, std::slice::from_ref(from));
        (premises.is_empty() || !Tester::new(lemma.body()).survives(&never_met))
            && !(follows(lemma, claim) && follows(claim, lemma))
    }
}

impl Pasted {
    /// Makes the very tests that `prove` would at normal effort, so that it cannot find more.
    fn standing(&self, prover: &Prover) -> Standing {
        let Self { env, definition, prop } = self;
        let claim = match Claim::of_property(env, *definition, prop) {
            Ok(claim) => claim,
            Err(why) => return Standing::Unusable(why.construct.into()),
        };
        let version = concat!("tested ", env!("OATH_SEARCH_VERSION"));
        let key = Hash::of(&[version.as_bytes(), &claim.key().0].concat());
        if prover.farm.recall(&key.0).is_some() {
            return Standing::Tested;
        }
        let (mut refuter, mut solver) =
            (Refuter::new(env, *definition, prop, &claim), prover.solver());
        let (mut works, mut most) = (vec![TUNING.first_tests], 0);
        for &work in &TUNING.rounds[..TUNING.efforts[Effort::Normal as usize]] {
            works.extend((work > most).then_some(work * TUNING.refuting_share / 100));
            most = most.max(work);
        }
        let found = works.iter().find_map(|work| refuter.test(*work, &|| solver.is_interrupted()));
        let found = found.or_else(|| refuter.solve(&mut solver, works[works.len() - 1]));
        match (found.and_then(|inputs| refute::terms(env, &inputs)), refuter.raised) {
            (Some(inputs), _) => Standing::Refuted(inputs),
            (None, Some((error, _))) => Standing::Unusable(error),
            (None, None) if solver.has_stopped() => {
                Standing::Unusable("the run ended before its tests did".into())
            }
            (None, None) => {
                prover.farm.remember(key.0, vec![1]);
                Standing::Tested
            }
        }
    }
}
