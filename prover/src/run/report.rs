//! Tells the caller about a theorem: its records, and its proof in the caller's terms.

use std::sync::PoisonError;

use oath_kernel::logic::FunKind;
use oath_kernel::proof::{Claim, Rule};
use oath_scheduler::Opinion;

use super::turn::Turn;
use crate::certificate::Certified;
use crate::state::Induction;
use crate::{Lemma, Origin, Proof, PropertyId, Reason, Record, Verdict};

impl Certified {
    pub fn induction(&self) -> Induction {
        let split =
            if let Rule::Split(term, _) = &self.certificate.root { Some(term) } else { None };
        Induction::of(self.certificate.order.as_ref(), split)
    }
}

impl Turn<'_> {
    /// Sends the records that `proof` needs and the caller lacks, lemmas first.
    pub(super) fn record(&self, proof: &Certified, round: usize, mut send: impl FnMut(Record)) {
        // Held throughout, so that no verdict overtakes a record that another worker is sending.
        let mut recorded = self.run.recorded.lock().unwrap_or_else(PoisonError::into_inner);
        let inventions = self.run.prover.world.inventions;
        for next in proof.unrecorded(inventions, &mut |key| {
            !self.run.replayer.holds(key) && recorded.insert(key)
        }) {
            send(next.record(inventions, next.is_property().then_some(round)));
        }
    }

    /// `None` unless the kernel has checked `proof`, and it is this property's.
    pub(super) fn proof(&self, proof: &Certified, replayed: bool) -> Option<Proof> {
        let (presenter, world, (theorem, cost)) =
            (self.presenter(), self.run.prover.world, proof.checked()?);
        let lemma = |lemma: &Certified| {
            let total = lemma.total().and_then(|fun| match fun.kind() {
                FunKind::Stored(code, _) => Some(Origin::Total(presenter.definition(*code))),
                _ => None,
            });
            let origin = total.or_else(|| self.author(lemma).map(Origin::Property));
            let origin = origin.unwrap_or_else(|| Origin::Discovered(presenter.prop(&lemma.claim)));
            Lemma { key: lemma.key(world.inventions).to_string(), origin }
        };
        let method = presenter.method(&proof.induction());
        let mut paired = Proof::new(
            world.env,
            self.id,
            theorem,
            proof.key(world.inventions).to_string(),
            method,
        )?;
        (paired.lemmas, paired.cost, paired.replayed) =
            (proof.lemmas.iter().map(|known| lemma(known)).collect(), *cost, replayed);
        paired.unused.extend(self.written().iter().flat_map(|it| it.unused(world.env, proof)));
        Some(paired)
    }

    /// `verdict`, once any second solver has heard its `proof`. One by evaluation has no goals.
    pub(super) fn confirmed(&self, mut verdict: Verdict, proof: Option<&Certified>) -> Verdict {
        if let (Verdict::Proven(paired), Some(second)) = (&mut verdict, self.run.second_solver) {
            let solver = self.run.prover.solver();
            match proof.map_or(&Opinion::Agrees, |proof| proof.confirm(second, &solver)) {
                Opinion::Disputes(words) => return Verdict::Open(Reason::Disputed(words.clone())),
                opinion => paired.confirmed = Some(*opinion == Opinion::Agrees),
            }
        }
        verdict
    }

    /// The nearest property that says what `lemma` says.
    fn author(&self, lemma: &Certified) -> Option<PropertyId> {
        let (env, graph) = (self.run.prover.world.env, &self.run.graph);
        // They are worked out only if the neighbourhood has no such property.
        let lenders = std::iter::once_with(|| graph.lenders(env, self.node)).flatten().copied();
        let nearby = graph
            .neighbourhood(self.node)
            .into_iter()
            .chain(lenders)
            .take_while(|_| lemma.is_property());
        nearby.map(|node| (node, graph.hashes[node])).find_map(|(node, definition)| {
            let props = &env.func(&definition)?.props;
            let known: Vec<_> =
                self.run.properties(node).iter().map(|property| property.claim.clone()).collect();
            // A later property of this very definition has not had its first turn yet.
            let lowered = |index: usize| Claim::of_property(env, definition, &props[index]).ok();
            let index = (0..props.len()).find(|index| {
                known[*index].clone().or_else(|| lowered(*index)).as_ref() == Some(&lemma.claim)
            })?;
            Some(PropertyId { definition, index })
        })
    }
}
