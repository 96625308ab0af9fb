//! The theorems that one turn may see.

use std::sync::Arc;

use oath_kernel::lang::Prop;
use oath_kernel::proof::{Claim, Rule};
use oath_lemmas::terms::{functions, is_dear_to_unfold, is_nonlinear, is_transparent, reachable};
use oath_lemmas::tuning::TUNING;
use oath_lemmas::{analogy, relevance};
use rustc_hash::FxHashSet;

use super::turn::Turn;
use crate::PropertyId;
use crate::certificate::Certified;
use crate::schedule::{PART, TOGETHER};

impl Turn<'_> {
    /// The definitions that this one reaches, nearest first, and then those that lend to it.
    pub fn nearby(&self) -> Vec<usize> {
        let graph = &self.run.graph;
        let lenders =
            if self.round > 0 { graph.lenders(self.run.prover.world.env, self.node) } else { &[] };
        [graph.neighbourhood(self.node), lenders.to_vec()].concat()
    }

    /// The theorems that this turn may see and that bear on `claim`, with those they discovered.
    pub fn library(&self, claim: &Claim, hints: &[Claim]) -> Vec<Arc<Certified>> {
        let reached = self.run.graph.neighbourhood(self.node).len();
        let mut visible: Vec<Arc<Certified>> = Vec::new();
        for (rank, node) in self.nearby().into_iter().enumerate() {
            for (index, property) in self.run.properties(node).iter().enumerate() {
                // Only what this turn has waited for may be of this very round.
                let is_before = rank < reached && (node != self.node || index < self.id.index);
                let is_earlier =
                    |round: usize| round < self.round || (round == self.round && is_before);
                visible.extend(
                    property
                        .proven
                        .iter()
                        .filter(|(_, round)| is_earlier(*round))
                        .map(|(proof, _)| proof.clone()),
                );
            }
        }
        let (mut seen, mut next) = (FxHashSet::default(), 0);
        visible.retain(|known| seen.insert(known.claim.clone()));
        while let Some(known) = visible.get(next).filter(|_| next < 16 * TUNING.offered).cloned() {
            let discovered = known
                .lemmas
                .iter()
                .filter(|lemma| !lemma.is_property() && seen.insert(lemma.claim.clone()));
            visible.extend(discovered.cloned());
            next += 1;
        }
        let (mut always, mut others): (Vec<_>, Vec<_>) =
            visible.into_iter().partition(|known| known.claim == *claim || known.total().is_some());
        others.retain(|known| is_worth_offering(known));
        let chosen =
            relevance::select(claim, others.iter().map(|known| &known.claim), TUNING.offered);
        always.extend(chosen.into_iter().map(|at| others[at].clone()));
        // A hint may be a property from anywhere, whose proof is on record.
        let mut solver = self.run.prover.solver();
        for hint in hints {
            if always.iter().all(|known| known.claim != *hint) {
                always.extend(self.run.replayer.property(hint, &mut solver).map(|found| found.0));
            }
        }
        always
    }

    /// What is stated nearby about the functions that `claim` reaches.
    pub fn statements(&self, claim: &Claim) -> Vec<Claim> {
        let (env, own) =
            (self.run.prover.world.env, reachable(functions(claim.body()), TUNING.horizon));
        let stated =
            self.props().filter_map(|(id, prop)| Claim::of_property(env, id.definition, prop).ok());
        let is_related = |other: &Claim| {
            other != claim && functions(other.body()).iter().any(|fun| own.contains(fun))
        };
        stated.take(TUNING.offered).filter(is_related).collect()
    }

    /// The properties nearby, nearest first.
    fn props(&self) -> impl Iterator<Item = (PropertyId, &Prop)> {
        let (env, graph) = (self.run.prover.world.env, &self.run.graph);
        self.nearby().into_iter().map(|node| graph.hashes[node]).flat_map(|hash| {
            env.func(&hash)
                .into_iter()
                .flat_map(|func| func.props.iter().enumerate())
                .map(move |(index, prop)| (PropertyId { definition: hash, index }, prop))
        })
    }

    /// The statements nearby, restated at the types at which `claim` uses their functions: those that
    /// their certificates prove there too, and the others.
    pub fn analogues(&self, claim: &Claim) -> (Vec<Arc<Certified>>, Vec<Claim>) {
        let (env, wanted) =
            (self.run.prover.world.env, reachable(functions(claim.body()), TUNING.horizon));
        let restated = self.props().flat_map(|(id, prop)| {
            analogy::analogues(env, id.definition, prop, &wanted)
                .into_iter()
                .map(move |it| (id, it))
        });
        let restated: Vec<(PropertyId, Claim)> = restated
            .filter(|(_, analogue)| analogue.body().scope() > 0)
            .take(4 * TUNING.offered)
            .collect();
        let (mut proven, mut open) = (Vec::new(), Vec::new());
        for at in relevance::select(claim, restated.iter().map(|(_, it)| it), TUNING.offered / 2) {
            let (id, analogue) = &restated[at];
            let original = self.run.properties(self.run.graph.positions[&id.definition])[id.index]
                .proven
                .clone();
            let original = original.filter(|(_, round)| *round < self.round);
            match original.and_then(|(proof, _)| self.run.prover.retyped(&proof, analogue)) {
                Some(proof) => proven.push(proof),
                None => open.push(analogue.clone()),
            }
        }
        open.truncate(TUNING.offered / 4);
        (proven, open)
    }
}

/// One that the solver finds again at once only adds noise, and a part only repeats its whole.
fn is_worth_offering(known: &Certified) -> bool {
    let is_plain = |fun: oath_kernel::logic::Fun| {
        is_transparent(fun)
            && !is_dear_to_unfold(fun)
            && !fun.definition().body.iter().flat_map(|body| body.subterms()).any(is_nonlinear)
    };
    let is_immediate = matches!(known.certificate.root, Rule::Leaf(..))
        && known.lemmas.is_empty()
        && reachable(functions(known.claim.body()), TUNING.horizon).into_iter().all(is_plain);
    !is_immediate
        && (known.strategy != PART || known.lemmas.iter().all(|whole| whole.strategy != TOGETHER))
}
