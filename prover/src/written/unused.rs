//! Finds the steps that a certificate does without. It needs no solver, so a replay can say so too.

use std::collections::BTreeMap;

use oath_kernel::lang::Env;
use oath_kernel::proof::{Instance, Source};
use oath_steps::{Action, Place};

use super::lower::Lowering;
use super::outline::{Fact, Ground, Outline, Tree};
use super::{WRITTEN, Written};
use crate::certificate::{Certified, divisions, leaves};

/// A part of a written proof that the proof in hand does without.
#[derive(Clone, Debug, PartialEq)]
pub struct Unused {
    /// The file that it is in.
    pub file: String,
    /// The step, or the whole proof if the one in hand was found without it.
    pub place: Place,
}

impl Written {
    /// What `proof` does not use, in the order in which it is written.
    pub fn unused(&self, env: &Env, proof: &Certified) -> Vec<Unused> {
        let note = |place: &Place| Unused { file: self.script.file.clone(), place: place.clone() };
        if proof.strategy != WRITTEN {
            return vec![note(&self.script.place)];
        }
        let outline = Outline::new(Lowering { env, written: self }, &proof.claim);
        let instances = leaves(&proof.certificate.root).concat();
        let mut usage = Usage { proof, instances, is_used: BTreeMap::new() };
        usage.tree(&outline.tree, true);
        for (step, cited) in &outline.cited {
            let is_lemma = proof.certificate.lemmas.contains(&cited.claim);
            usage.is_used.entry(step).or_insert(is_lemma);
        }
        for step in &self.script.steps {
            if matches!(step.action, Action::Measure(_) | Action::Recursion(_)) {
                usage.is_used.insert(&step.place, proof.certificate.order.is_some());
            }
        }
        usage
            .is_used
            .into_iter()
            .filter(|(_, is_used)| !is_used)
            .map(|(step, _)| note(step))
            .collect()
    }
}

struct Usage<'a> {
    proof: &'a Certified,
    instances: Vec<Instance>,
    is_used: BTreeMap<&'a Place, bool>,
}

impl<'a> Usage<'a> {
    /// A `have` that is not needed is named alone, and not each step inside it too.
    fn tree(&mut self, tree: &Tree<'a>, is_needed: bool) {
        match tree {
            Tree::Split(_, arms) => arms.iter().for_each(|arm| self.tree(arm, is_needed)),
            Tree::Cut(step, formula, both) => {
                let is_cut = divisions(&self.proof.certificate.root).contains(&formula);
                *self.is_used.entry(step).or_default() |= is_cut || !is_needed;
                self.tree(&both[0], is_needed && is_cut);
                self.tree(&both[1], is_needed);
            }
            Tree::Open(here) => {
                for fact in &here.facts {
                    let is_used = self.has(fact) || (!is_needed && fact.step > here.within);
                    *self.is_used.entry(fact.step).or_default() |= is_used;
                }
            }
            Tree::Fault(step, ..) => _ = self.is_used.entry(step).or_default(),
        }
    }

    fn has(&self, Fact { ground, args, .. }: &Fact) -> bool {
        let certificate = &self.proof.certificate;
        self.instances.iter().filter(|instance| instance.args == *args).any(|instance| {
            match (ground, instance.source) {
                (Ground::Lemma(claim), Source::Lemma(at)) => {
                    certificate.lemmas.get(at) == Some(claim)
                }
                (Ground::Equation(fun), source) => source == Source::Equation(*fun),
                (Ground::Hypothesis, Source::Hypothesis) => true,
                _ => false,
            }
        })
    }
}
