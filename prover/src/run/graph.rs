//! The functions that a request reaches, dependencies first.

use oath_kernel::lang::{Env, Hash};
use rustc_hash::{FxHashMap, FxHashSet};

/// How many definitions near one may lend it their theorems.
const NEIGHBOURHOOD: usize = 96;

pub struct Graph {
    pub hashes: Vec<Hash>,
    /// The functions that each one's body and properties mention, in order of first mention.
    pub dependencies: Vec<Vec<usize>>,
}

impl Graph {
    pub fn new(env: &Env, roots: impl Iterator<Item = Hash>) -> Self {
        let mut graph = Self { hashes: Vec::new(), dependencies: Vec::new() };
        let mut positions: FxHashMap<Hash, usize> = FxHashMap::default();
        let mut pending: Vec<Hash> = roots.collect();
        pending.reverse();
        while let Some(&hash) = pending.last() {
            if positions.contains_key(&hash) {
                pending.pop();
                continue;
            }
            let mentioned = mentioned(env, hash);
            let before = pending.len();
            pending.extend(mentioned.iter().rev().filter(|other| !positions.contains_key(other)));
            if pending.len() == before {
                positions.insert(hash, graph.hashes.len());
                graph.hashes.push(hash);
                graph.dependencies.push(mentioned.iter().map(|other| positions[other]).collect());
            }
        }
        graph
    }

    /// `node` and the nearest of its dependencies, in an order that no hash decides.
    pub fn neighbourhood(&self, node: usize) -> Vec<usize> {
        let (mut found, mut seen, mut next) = (vec![node], FxHashSet::default(), 0);
        while next < found.len() && found.len() < NEIGHBOURHOOD {
            found
                .extend(self.dependencies[found[next]].iter().filter(|other| seen.insert(**other)));
            next += 1;
        }
        found
    }
}

/// `definition` and the nearest of its dependencies.
pub fn nearby(env: &Env, definition: Hash) -> Vec<Hash> {
    let graph = Graph::new(env, [definition].into_iter());
    graph.neighbourhood(graph.hashes.len() - 1).into_iter().map(|node| graph.hashes[node]).collect()
}

fn mentioned(env: &Env, hash: Hash) -> Vec<Hash> {
    let Some(func) = env.func(&hash) else { return Vec::new() };
    let terms = [&func.body].into_iter().chain(func.props.iter().map(|prop| &prop.body));
    let references = terms.flat_map(|term| term.subterms()).filter_map(|term| match term {
        oath_kernel::lang::Term::Ref(other, _) => Some(*other),
        _ => None,
    });
    oath_lemmas::terms::distinct(references)
}
