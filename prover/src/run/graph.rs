//! The functions of a request, dependencies first, and which may lend their theorems to which.

use std::sync::OnceLock;

use oath_kernel::lang::{Env, Hash, Term};
use oath_lemmas::terms::distinct;
use oath_lemmas::tuning::TUNING;
use rustc_hash::{FxHashMap, FxHashSet};

/// How many of the definitions that speak of one function may lend. Without a limit, a function that
/// all others use would make the choice of lenders quadratic in the store.
const MOST_SPEAKERS: usize = 256;

#[derive(Default)]
pub struct Graph {
    pub hashes: Vec<Hash>,
    /// The functions that each one's body and properties mention, in order of first mention.
    pub dependencies: Vec<Vec<usize>>,
    pub positions: FxHashMap<Hash, usize>,
    /// The definitions whose statements the author has named, and those of them that are lemmas.
    stated: FxHashSet<Hash>,
    lemmas: FxHashSet<Hash>,
    /// By code hash, the definitions that state something about a function.
    speakers: OnceLock<FxHashMap<Hash, Vec<usize>>>,
    lenders: Vec<OnceLock<Vec<usize>>>,
    /// The definitions that lend to each one because its written proofs name them.
    named: FxHashMap<usize, Vec<usize>>,
}

impl Graph {
    pub fn new(
        env: &Env,
        roots: impl Iterator<Item = Hash>,
        stated: Vec<Hash>,
        lemmas: &[Hash],
    ) -> Self {
        let mut graph = Self {
            lemmas: lemmas.iter().copied().collect(),
            stated: stated.iter().copied().collect(),
            ..Self::default()
        };
        let mut positions: FxHashMap<Hash, usize> = FxHashMap::default();
        let mut pending: Vec<Hash> = roots.chain(stated).collect();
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
        Self { lenders: vec![OnceLock::new(); graph.hashes.len()], positions, ..graph }
    }

    /// Lets a written proof in `user` see the theorems of `lemma`: in the same round, unless `lemma`
    /// waits for `user`, as one about that very function does.
    pub fn add_use(&mut self, user: Hash, lemma: Hash) {
        let (Some(&user), Some(&lemma)) = (self.positions.get(&user), self.positions.get(&lemma))
        else {
            return;
        };
        let (mut pending, mut awaited) = (vec![lemma], FxHashSet::default());
        while let Some(node) = pending.pop() {
            pending.extend(
                awaited.insert(node).then(|| &self.dependencies[node]).into_iter().flatten(),
            );
        }
        let known = match awaited.contains(&user) {
            true => self.named.entry(user).or_default(),
            false => &mut self.dependencies[user],
        };
        known.extend((!known.contains(&lemma) && lemma != user).then_some(lemma));
    }

    /// The definitions outside the neighbourhood of `node` that state something about a function in
    /// it. Those that mention the fewest other functions come first.
    pub fn lenders(&self, env: &Env, node: usize) -> &[usize] {
        self.lenders[node].get_or_init(|| {
            let speakers = self.speakers.get_or_init(|| {
                let mut speakers: FxHashMap<Hash, Vec<usize>> = FxHashMap::default();
                for (node, hash) in
                    self.hashes.iter().enumerate().filter(|(_, hash)| self.stated.contains(hash))
                {
                    for subject in subjects(env, *hash, self.lemmas.contains(hash)) {
                        speakers.entry(subject).or_default().push(node);
                    }
                }
                for all in speakers.values_mut().filter(|all| all.len() > MOST_SPEAKERS) {
                    all.sort_by_cached_key(|other| self.rank(env, *other, &[]));
                    all.truncate(MOST_SPEAKERS);
                }
                speakers
            });
            let (reached, code) =
                (self.neighbourhood(node), |node: usize| env.code_hash(&self.hashes[node]));
            let speaking =
                reached.iter().filter_map(|node| speakers.get(&code(*node)?)).flatten().copied();
            let mut lenders = distinct(speaking.filter(|other| !reached.contains(other)));
            lenders.sort_by_cached_key(|other| self.rank(env, *other, &reached));
            lenders.truncate(TUNING.lenders);
            distinct(self.named.get(&node).into_iter().flatten().copied().chain(lenders))
        })
    }

    /// How good a lender `node` is to one that reaches `reached`. The best is the least.
    fn rank(&self, env: &Env, node: usize, reached: &[usize]) -> impl Ord + use<> {
        let hash = self.hashes[node];
        let foreign = self.dependencies[node].iter().filter(|used| !reached.contains(used)).count();
        (!self.lemmas.contains(&hash), foreign, env.code_hash(&hash), hash)
    }

    /// `node` and the nearest of its dependencies, in an order that no hash decides.
    pub fn neighbourhood(&self, node: usize) -> Vec<usize> {
        let (mut found, mut seen, mut next) = (vec![node], FxHashSet::default(), 0);
        while next < found.len() && found.len() < TUNING.neighbourhood {
            found
                .extend(self.dependencies[found[next]].iter().filter(|other| seen.insert(**other)));
            next += 1;
        }
        found
    }
}

/// `definition` and the nearest of its dependencies.
pub fn nearby(env: &Env, definition: Hash) -> Vec<Hash> {
    let graph = Graph::new(env, [definition].into_iter(), Vec::new(), &[]);
    graph.neighbourhood(graph.hashes.len() - 1).into_iter().map(|node| graph.hashes[node]).collect()
}

fn mentioned(env: &Env, hash: Hash) -> Vec<Hash> {
    let Some(func) = env.func(&hash) else { return Vec::new() };
    let terms = [&func.body].into_iter().chain(func.props.iter().map(|prop| &prop.body));
    let references = terms.flat_map(|term| term.subterms()).filter_map(|term| match term {
        Term::Ref(other, _) => Some(*other),
        _ => None,
    });
    distinct(references)
}

/// The code of the functions that a definition's statements are about. A lemma is about all that it
/// calls. A property is about those whose results it passes on to another call.
fn subjects(env: &Env, hash: Hash, is_lemma: bool) -> Vec<Hash> {
    let bodies = env.func(&hash).into_iter().flat_map(|func| &func.props).map(|prop| &prop.body);
    let inspected = bodies.flat_map(|body| body.subterms()).filter_map(|term| match term {
        _ if is_lemma => Some(term),
        Term::App(_, argument) | Term::Let(_, argument, _) => Some(&**argument),
        _ => None,
    });
    let called = |mut term: &Term| {
        while let Term::App(inner, _) | Term::Field(inner, _) = term {
            term = inner;
        }
        if let Term::Ref(other, _) = term { env.code_hash(other) } else { None }
    };
    distinct(inspected.filter_map(called))
}
