//! Tells the caller about a theorem: its records, and its proof in the caller's terms.

use std::sync::PoisonError;

use oath_kernel::logic::{Fun, FunKind};

use super::turn::Turn;
use crate::proven::Proven;
use crate::{Event, Lemma, Origin, Proof, PropertyId, Record, record};

impl Turn<'_> {
    /// Sends the records that `proven` needs and the caller lacks, lemmas first.
    pub(super) fn record(&self, proven: &Proven, stage: Option<usize>) {
        // Held throughout, so that no verdict overtakes a record that another worker is sending.
        let mut recorded = self.run.recorded.lock().unwrap_or_else(PoisonError::into_inner);
        let mut pending = vec![(proven, stage, false)];
        while let Some((next, stage, expanded)) = pending.pop() {
            if expanded {
                self.run.send(Event::Record(Record {
                    key: next.key.to_string(),
                    value: record::encode(next, stage),
                }));
            } else if !self.run.replayer.holds(next.key) && recorded.insert(next.key) {
                pending.push((next, stage, true));
                pending.extend(next.lemmas.iter().map(|lemma| (&**lemma, None, false)));
            }
        }
    }

    pub(super) fn proof(&self, proven: &Proven, replayed: bool) -> Proof {
        let presenter = self.presenter();
        let definition = |fun: Fun| match fun.kind() {
            FunKind::Stored(code, _) => Some(presenter.definition(*code)),
            _ => None,
        };
        let method = presenter.method(&proven.tactic.scheme.order);
        let lemma = |lemma: &Proven| {
            let origin = lemma.total().and_then(definition).map(Origin::Total);
            let origin = origin.or_else(|| self.author(lemma).map(Origin::Property));
            let origin = origin.unwrap_or_else(|| Origin::Discovered(presenter.prop(&lemma.claim)));
            Lemma { key: lemma.key.to_string(), origin }
        };
        let lemmas = proven.lemmas.iter().map(|known| lemma(known)).collect();
        Proof { key: proven.key.to_string(), method, lemmas, cost: proven.cost, replayed }
    }

    /// The nearest property that says what `lemma` says.
    fn author(&self, lemma: &Proven) -> Option<PropertyId> {
        let env = self.run.env;
        let nearby =
            self.run.graph.neighbourhood(self.node).into_iter().filter(|_| lemma.is_property());
        nearby.map(|node| (node, self.run.graph.hashes[node])).find_map(|(node, definition)| {
            let props = &env.func(&definition)?.props;
            let known: Vec<_> =
                self.run.properties(node).iter().map(|property| property.claim.clone()).collect();
            // A later property of this very definition has not had its first turn yet.
            let lowered = |index: usize| {
                oath_kernel::proof::Claim::of_property(env, definition, &props[index]).ok()
            };
            let index = (0..props.len()).find(|index| {
                known[*index].clone().or_else(|| lowered(*index)).as_ref() == Some(&lemma.claim)
            })?;
            Some(PropertyId { definition, index })
        })
    }
}
