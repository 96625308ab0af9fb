//! What a finished run knows about one property, for its explanation.

use std::sync::Arc;

use oath_kernel::lang::Prop;
use oath_kernel::proof::Claim;

use super::Run;
use super::turn::{Found, Turn};
use crate::PropertyId;
use crate::proven::Proven;
use crate::refute::Refuter;
use crate::search::{LEVELS, Level, Search};

/// A run that has ended.
pub struct Finished<'a> {
    run: &'a Run<'a>,
    nodes: rustc_hash::FxHashMap<oath_kernel::lang::Hash, usize>,
}

/// One property and its surroundings.
pub struct Review<'a> {
    turn: Turn<'a>,
    pub prop: &'a Prop,
    pub claim: Option<Claim>,
    pub proven: Option<Arc<Proven>>,
    /// The dearest level that it was searched at, and the theorems that it was offered then.
    pub level: &'static Level,
    pub library: Vec<Arc<Proven>>,
    pub hints: Vec<&'a Prop>,
    /// The definitions that may lend it theorems, nearest first.
    pub nearby: Vec<oath_kernel::lang::Hash>,
    /// Their properties, each with its claim and whether that is proven.
    pub neighbours: Vec<(PropertyId, Claim, bool)>,
}

impl Review<'_> {
    /// Takes the property's dearest turn again, whatever is remembered of it.
    pub fn again(
        &self,
        claim: &Claim,
        hints: &[Claim],
        refuter: &mut Refuter,
        search: &mut Search,
    ) -> Found {
        self.turn.contest(claim, hints, refuter, search)
    }
}

impl<'a> Finished<'a> {
    pub(super) fn new(run: &'a Run<'a>) -> Self {
        Self { run, nodes: run.graph.hashes.iter().copied().zip(0..).collect() }
    }

    pub fn review(&self, id: PropertyId) -> Option<Review<'a>> {
        let (run, node) = (self.run, *self.nodes.get(&id.definition)?);
        let prop = run.env.func(&id.definition)?.props.get(id.index)?;
        let rank = run.stages.iter().max()?;
        let stage = run.stages.iter().rposition(|other| other == rank)?;
        let state = run.properties(node)[id.index].clone();
        let (claim, proven) = (state.claim.clone(), state.proven.clone().map(|(proven, _)| proven));
        let turn = Turn { run, node, id, prop, stage, state };
        let library = claim.as_ref().filter(|_| proven.is_none()).map(|claim| turn.library(claim));

        let (mut nearby, mut neighbours) = (Vec::new(), Vec::new());
        for node in run.graph.neighbourhood(node) {
            let definition = run.graph.hashes[node];
            let props = &run.env.func(&definition)?.props;
            for (index, (state, prop)) in run.properties(node).iter().zip(props).enumerate() {
                // The run ends with its last target, perhaps before a later property's first turn.
                let lowered = || Claim::of_property(run.env, definition, prop).ok();
                let (id, claim) =
                    (PropertyId { definition, index }, state.claim.clone().or_else(lowered));
                neighbours.extend(claim.map(|claim| (id, claim, state.proven.is_some())));
            }
            nearby.push(definition);
        }
        let hints =
            run.hints.iter().filter(|(owner, _)| *owner == id).map(|(_, hint)| hint).collect();
        let (level, library) = (&LEVELS[*rank], library.unwrap_or_default());
        Some(Review { turn, prop, claim, proven, level, library, hints, nearby, neighbours })
    }
}
