//! Which definitions may lend theorems to which, for a caller that asks when to search again.

use oath_kernel::lang::{Env, Hash};

use super::graph::Graph;
use crate::Request;

/// Who lends to whom among the definitions of one request.
pub struct Lending<'a> {
    env: &'a Env,
    graph: Graph,
}

impl<'a> Lending<'a> {
    /// For the targets of `request` and all that it states.
    pub fn new(request: &Request<'a>) -> Self {
        let Request { env, targets, stated, lemmas, .. } = request;
        let (targets, stated) =
            (targets.iter().map(|id| id.definition), stated.iter().map(|id| id.definition));
        Self { env, graph: Graph::new(env, targets, stated.collect(), lemmas) }
    }

    /// The definitions that `definition` does not reach, and whose theorems are offered to its
    /// properties or to those of its dependencies. They are sorted.
    pub fn lenders(&self, definition: Hash) -> Vec<Hash> {
        let graph = &self.graph;
        let node = graph.positions.get(&definition);
        let reached = node.map(|node| graph.neighbourhood(*node)).unwrap_or_default();
        let lenders = reached.iter().flat_map(|node| graph.lenders(self.env, *node));
        let mut lenders: Vec<Hash> = lenders
            .filter(|node| !reached.contains(node))
            .map(|node| graph.hashes[*node])
            .collect();
        lenders.sort_unstable();
        lenders.dedup();
        lenders
    }
}
