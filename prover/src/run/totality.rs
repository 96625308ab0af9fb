//! Proves that functions end and never raise, so that their calls owe nothing.

use std::sync::Arc;

use oath_kernel::logic::{Fun, FunKind};
use oath_kernel::proof::Claim;
use oath_lemmas::terms::{distinct, functions, owner, reachable};
use oath_lemmas::testing::{Tester, Val};
use oath_lemmas::tuning::TUNING;

use super::attempt::{Found, Prover, Task};
use crate::certificate::Certified;
use crate::strategy::descent_claims;

/// What is known of the safety of the functions around a claim.
#[derive(Default)]
pub struct Safety {
    pub totals: Vec<Arc<Certified>>,
    /// The functions whose recursion needs a measure, and whether one is known.
    pub measured: Vec<(Fun, bool)>,
    /// A fault or an interruption on the way.
    pub trouble: Option<Found>,
}

impl Prover<'_> {
    /// Tries each function that `claim` reaches, callees first, with this much work.
    pub fn safety(&self, claim: &Claim, library: &[Arc<Certified>], work: u64) -> Safety {
        let mut owing =
            distinct(reachable(functions(claim.body()), TUNING.horizon).into_iter().map(owner));
        owing.retain(|fun| fun.definition().safe.is_some());
        owing.sort_by_cached_key(|fun| reachable([*fun], TUNING.horizon).len());
        let mut safety = Safety::default();
        for fun in owing {
            let (total, is_irregular) =
                (Claim::total(fun), fun.definition().guard.as_bool().is_none());
            let mut ends = true;
            if library.iter().all(|known| known.claim != total) {
                let below = lemmas_below(fun, library.iter().chain(&safety.totals));
                let known = library.iter().chain(&safety.totals);
                let found = self.by_measure(fun, known, work).or_else(|| {
                    is_plausible(&total)
                        .then(|| self.attempt_once(&Task::new(&total, below.clone(), work)))
                });
                match found {
                    Some(Found::Proof(proof)) => safety.totals.push(proof),
                    Some(found) if found.is_cut_short() || found.is_failed_step() => {
                        return Safety { trouble: Some(found), ..safety };
                    }
                    _ => {
                        ends =
                            is_irregular && self.descends(fun, &below, work.min(TUNING.rounds[5]))
                    }
                }
            }
            safety.measured.extend(is_irregular.then_some((fun, ends)));
        }
        safety
    }

    /// Whether each call that `fun` makes of itself is proven to lower a measure.
    pub fn descends(&self, fun: Fun, library: &[Arc<Certified>], work: u64) -> bool {
        let claims = descent_claims(fun, &mut Tester::new(Claim::total(fun).body()));
        claims.iter().any(|claim| {
            matches!(self.attempt_once(&Task::new(claim, library.to_vec(), work)), Found::Proof(_))
        })
    }
}

/// The lemmas that speak only of what `fun` calls. Every property that needs `fun` has the same.
fn lemmas_below<'a>(
    fun: Fun,
    library: impl Iterator<Item = &'a Arc<Certified>>,
) -> Vec<Arc<Certified>> {
    let callees = reachable([fun], TUNING.horizon);
    let is_callee = |other: Fun| {
        other != fun && (callees.contains(&other) || !matches!(other.kind(), FunKind::Stored(..)))
    };
    let is_measure =
        |other: Fun| other != fun && other.params().len() == 1 && other.result().ctors().is_empty();
    let is_below = |lemma: &&Arc<Certified>| {
        let mentioned: Vec<Fun> = functions(lemma.claim.body()).into_iter().map(owner).collect();
        mentioned.iter().any(|other| callees.contains(other))
            && mentioned.iter().all(|other| is_callee(*other) || is_measure(*other))
    };
    let mut below: Vec<_> = library.filter(is_below).cloned().collect();
    below.sort_by_key(|lemma| lemma.claim.key());
    below
}

/// Whether no short test finds that a call raises.
fn is_plausible(total: &Claim) -> bool {
    let mut tester = Tester::new(total.body());
    let (rows, program) =
        (tester.rows(total.variables(), 100), tester.machine.compile(total.body()));
    rows.iter().all(|row| tester.machine.run(&program, row) != Val::FALSE)
}
