//! A worker's side of an attempt: fetches the parts of a task, and searches.
//!
//! Nothing is checked here, neither the lemmas nor the proof. The run that asked does that.

use std::sync::Arc;

use oath_kernel::lang::{Def, Env, Hash};
use oath_lemmas::invent::Inventions;
use oath_lemmas::tuning::TUNING;
use oath_scheduler::Farm;
use rustc_hash::{FxHashMap, FxHashSet};

use super::parts::{Errand, Question, Statement};
use super::{Prover, Task};
use crate::certificate::table::{Reader, World};
use crate::certificate::{Certified, PathStep, Stored};

/// A hash of the search's code. Searches that share it, and their solver, have the same results.
pub const SEARCH_VERSION: &str = env!("OATH_SEARCH_VERSION");

/// How many parts beyond those wanted a task's second question asks for. Each later one doubles it.
const FIRST_AHEAD: usize = 8;

/// Why a task has no result.
#[derive(Debug, PartialEq, Eq)]
pub enum Unsearched {
    /// It is what this says, and so not a task that a run would send.
    Refused(&'static str),
    /// The solver misbehaved; its own words.
    Fault(String),
}

const MALFORMED: Unsearched = Unsearched::Refused("a message that is no task");
const ILL_FORMED: Unsearched = Unsearched::Refused("a task whose code or statements do not check");
const INCOMPLETE: Unsearched =
    Unsearched::Refused("a task with a part that did not arrive, or is larger than max_payload");

/// Searches tasks from other machines, and keeps their parts for the next.
#[derive(Default)]
pub struct Searcher {
    env: Env,
    statements: FxHashMap<Hash, Stored>,
    /// The statements that have been read and hold no invention, which each task must make anew.
    steps: FxHashMap<Hash, PathStep>,
}

/// The parts that have arrived for one task.
struct Fetcher<'a> {
    ask: &'a mut dyn FnMut(&[u8]) -> Option<Vec<u8>>,
    arrived: FxHashMap<Hash, Vec<u8>>,
    ahead: usize,
}

impl Fetcher<'_> {
    /// The parts with these hashes, in order.
    fn get(&mut self, hashes: &[Hash]) -> Result<Vec<Vec<u8>>, Unsearched> {
        loop {
            let wanted: Vec<&Hash> =
                hashes.iter().filter(|hash| !self.arrived.contains_key(hash)).collect();
            let Some(first) = wanted.first().copied() else {
                return Ok(hashes.iter().map(|hash| self.arrived[hash].clone()).collect());
            };
            // Few enough for a question to be far smaller than any server's limit.
            let wanted = wanted.iter().take(500).map(ToString::to_string).collect();
            let question = serde_json::to_vec(&Question { wanted, ahead: self.ahead });
            let answer = (self.ask)(&question.expect("plain data")).ok_or(INCOMPLETE)?;
            self.ahead = self.ahead.saturating_mul(2).max(FIRST_AHEAD);
            for part in serde_json::from_slice::<Vec<String>>(&answer).or(Err(INCOMPLETE))? {
                let bytes = hex::decode(part).or(Err(INCOMPLETE))?;
                self.arrived.insert(Hash::of(&bytes), bytes);
            }
            self.arrived.get(first).ok_or(INCOMPLETE)?;
        }
    }
}

fn hashes<'a>(texts: impl IntoIterator<Item = &'a String>) -> Result<Vec<Hash>, Unsearched> {
    texts.into_iter().map(|text| text.parse().or(Err(MALFORMED))).collect()
}

impl Searcher {
    /// The result of `task`. `ask` puts a question to the run that sent it.
    pub fn search(
        &mut self,
        farm: &Farm,
        task: &[u8],
        ask: &mut dyn FnMut(&[u8]) -> Option<Vec<u8>>,
    ) -> Result<Vec<u8>, Unsearched> {
        let errand: Errand = serde_json::from_slice(task).or(Err(MALFORMED))?;
        if TUNING.rounds.iter().all(|work| *work < errand.work) {
            return Err(Unsearched::Refused("a task with more work than any effort gives"));
        }
        let definition = hashes(errand.refutable.iter().map(|(definition, _)| definition))?;
        let lemmas = errand.library.iter().map(|(statement, _)| statement);
        let others =
            [&errand.hints, &errand.suggested, &errand.nearby, &errand.path].into_iter().flatten();
        let statements = hashes(lemmas.chain(others).chain([&errand.claim]))?;
        // One part ahead is the definition of a new claim.
        let mut fetcher = Fetcher { ask, arrived: FxHashMap::default(), ahead: 2 };
        self.fetch(statements, &definition, &mut fetcher)?;

        let world = World { env: &self.env, inventions: &Inventions::new(&self.env) };
        let mut step = |name: &String| {
            let hash: Hash = name.parse().or(Err(MALFORMED))?;
            if let Some(known) = self.steps.get(&hash) {
                return Ok(known.clone());
            }
            let stored = &self.statements[&hash];
            let read =
                Reader::new(world, &stored.table).and_then(|mut it| stored.statement(&mut it));
            let step = read.map(|(claim, order)| PathStep { claim, order }).ok_or(ILL_FORMED)?;
            self.steps
                .extend(stored.table.inventions().next().is_none().then(|| (hash, step.clone())));
            Ok(step)
        };
        let mut steps =
            |names: &[String]| names.iter().map(&mut step).collect::<Result<Vec<_>, _>>();
        let claims = |steps: Vec<PathStep>| steps.into_iter().map(|step| step.claim).collect();
        let (hints, suggested) = (claims(steps(&errand.hints)?), claims(steps(&errand.suggested)?));
        let nearby = claims(steps(&errand.nearby)?);
        let (path, claim) = (steps(&errand.path)?, step(&errand.claim)?.claim);
        let mut lemma = |(statement, key): &(String, String)| {
            let unproven = Certified::unproven(&step(statement)?.claim, None);
            Ok(Arc::new(unproven.under(key.parse().or(Err(MALFORMED))?)))
        };
        let library = errand.library.iter().map(&mut lemma).collect::<Result<_, _>>()?;
        let refutable = match definition.first().zip(errand.refutable) {
            Some((hash, (_, index))) => {
                let prop = world.env.func(hash).and_then(|func| func.props.get(index));
                Some((*hash, prop.ok_or(ILL_FORMED)?))
            }
            None => None,
        };
        let task = Task {
            refutable,
            hints,
            suggested,
            nearby,
            path,
            ..Task::new(&claim, library, errand.work)
        };

        let mut prover = Prover::new(world, farm, None);
        prover.checks_proofs = false;
        let mut solver = prover.solver();
        let found = prover.contest(&task, &mut solver);
        match solver.fault.take() {
            Some(words) => Err(Unsearched::Fault(words)),
            None => Ok(serde_json::to_vec(&prover.remembered(&task, &found)).expect("plain data")),
        }
    }

    /// Makes the statements and the definitions known, with all that they need.
    fn fetch(
        &mut self,
        mut statements: Vec<Hash>,
        definitions: &[Hash],
        fetcher: &mut Fetcher,
    ) -> Result<(), Unsearched> {
        statements.retain(|hash| !self.statements.contains_key(hash));
        let (mut needed, mut new) = (definitions.to_vec(), Vec::new());
        for (hash, bytes) in statements.iter().zip(fetcher.get(&statements)?) {
            let Statement { needs, stored } = serde_json::from_slice(&bytes).or(Err(ILL_FORMED))?;
            needed.extend(hashes(&needs)?);
            new.push((*hash, stored));
        }
        let (mut pending, mut seen, mut decoded) =
            (needed.clone(), FxHashSet::default(), FxHashMap::default());
        while !needed.is_empty() {
            needed.retain(|hash| self.env.get(hash).is_none() && seen.insert(*hash));
            let level = std::mem::take(&mut needed);
            for (hash, bytes) in level.iter().zip(fetcher.get(&level)?) {
                let def = Def::decode(&bytes).ok().filter(|def| def.hash() == *hash);
                needed.extend(def.iter().flat_map(Def::dependencies));
                decoded.insert(*hash, def.ok_or(ILL_FORMED)?);
            }
        }
        // Hashes make no circle, so each definition comes to the top with its dependencies admitted.
        while let Some(&hash) = pending.last() {
            let used = decoded.get(&hash).map(Def::dependencies).unwrap_or_default();
            let before = pending.len();
            pending.extend(used.into_iter().filter(|used| decoded.contains_key(used)));
            if pending.len() == before {
                pending.pop();
                decoded
                    .remove(&hash)
                    .map(|def| self.env.add(def))
                    .transpose()
                    .or(Err(ILL_FORMED))?;
            }
        }
        self.statements.extend(new);
        Ok(())
    }
}
