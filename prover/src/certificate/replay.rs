//! Earns recorded theorems again, lemmas first, and finds the records that an edit has outdated.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use oath_kernel::lang::{Env, Hash};
use oath_kernel::logic::{Fun, FunKind};
use oath_kernel::proof::{Claim, Order};
use oath_lemmas::terms::{distinct, functions, reachable};
use oath_lemmas::tuning::TUNING;
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::Certified;
use super::legacy::{self, Legacy};
use super::record::{self, Stored, shape};
use super::table::{Reader, World, outline};
use crate::solver::Solver;
use crate::written::WRITTEN;
use crate::{Record, RecordText};

/// The most old statements that one property tries again.
const LONGEST_PATH: usize = 40;

/// The most bytes in a strategy's name, which a worker chooses and a lock keeps.
const LONGEST_NAME: usize = 64;

/// No record this short can nest deeply enough to exhaust the stack that terms need anyway.
const LONGEST_DEEP_RECORD: usize = 1 << 19;

/// Gives the certificate for a record of the older format, from its statement and its lemmas.
pub type Refill = fn(World, &PathStep, Vec<Arc<Certified>>, &mut Solver) -> Option<Arc<Certified>>;

/// A statement that was once proven, and how.
#[derive(Clone)]
pub struct PathStep {
    pub claim: Claim,
    pub order: Option<Order>,
}

enum Entry {
    Current(Stored),
    Legacy(Legacy),
}

/// The members of a record of either format that are wanted without the rest.
#[derive(Deserialize)]
struct Heading {
    format: String,
    round: Option<usize>,
    /// The older format's round, of which there were twice as many.
    stage: Option<usize>,
    shape: Option<String>,
}

fn parse<T: DeserializeOwned>(json: &str) -> Option<T> {
    let mut reader = serde_json::Deserializer::from_str(json);
    if json.len() <= LONGEST_DEEP_RECORD {
        reader.disable_recursion_limit();
    }
    T::deserialize(&mut reader).ok()
}

/// The records of earlier runs, and the theorems that they have given so far.
pub struct Replayer<'a> {
    world: World<'a>,
    refill: Refill,
    records: FxHashMap<Hash, Arc<str>>,
    /// The properties' records, by the shape of their claims.
    by_shape: OnceLock<FxHashMap<String, Vec<Hash>>>,
    /// Unset where nothing will read a proof once it is checked, which saves its memory.
    pub keeps_leaves: bool,
    replayed: Mutex<FxHashMap<Hash, Option<Arc<Certified>>>>,
}

impl RecordText {
    /// Whether `env` has every function that it mentions. A property's must also be `stated` there.
    pub fn is_within(&self, env: &Env, is_stated: bool) -> bool {
        parse::<Stored>(&self.json).is_some_and(|stored| {
            (is_stated || stored.round.is_none())
                && stored.table.codes().all(|code| env.by_code(&code).is_some())
        })
    }
}

fn certified(world: World, stored: &Stored, lemmas: Vec<Arc<Certified>>) -> Option<Arc<Certified>> {
    let claims = lemmas.iter().map(|lemma| lemma.claim.clone()).collect();
    let (claim, certificate) = stored.decode(Reader::new(world, &stored.table)?, claims)?;
    Some(Arc::new(Certified::new(&claim, certificate, lemmas, &stored.by)))
}

/// The last of a worker's `records`, each of which rests on earlier ones or on `known`.
///
/// Their keys only link them, and are made afresh. One that a worker chose could be another
/// proof's, whose record it would replace.
pub fn read_unchecked(
    world: World,
    records: Vec<Record>,
    known: &[Arc<Certified>],
) -> Option<Arc<Certified>> {
    let known = known.iter().map(|known| (known.key(world.inventions).to_string(), known.clone()));
    let (mut read, mut last): (FxHashMap<_, _>, _) = (known.collect(), None);
    for Record { key, value } in records {
        if !read.contains_key(&key) {
            let stored =
                Stored::deserialize(value).ok().filter(|it| it.by.len() <= LONGEST_NAME)?;
            let lemmas = stored.lemmas.iter().map(|key| read.get(key).cloned());
            let proof = certified(world, &stored, lemmas.collect::<Option<_>>()?)?;
            read.insert(key.clone(), proof);
        }
        last = read.get(&key).cloned();
    }
    last
}

impl<'a> Replayer<'a> {
    /// `known` are theorems that the records may rest on.
    pub fn new(
        world: World<'a>,
        refill: Refill,
        records: Vec<impl Into<RecordText>>,
        known: &[Arc<Certified>],
    ) -> Self {
        let records = records.into_iter().map(Into::into);
        let records =
            records.filter_map(|RecordText { key, json }| Some((key.parse().ok()?, json)));
        let replayed = known.iter().map(|known| (known.key(world.inventions), Some(known.clone())));
        Self {
            world,
            refill,
            records: records.collect(),
            by_shape: OnceLock::new(),
            keeps_leaves: true,
            replayed: Mutex::new(replayed.collect()),
        }
    }

    /// Whether the record under `key` gave a theorem, so that it need not be written again.
    pub fn holds(&self, key: Hash) -> bool {
        let has_replayed = matches!(self.replayed().get(&key), Some(Some(_)));
        has_replayed && self.is_current(key)
    }

    /// The theorem for a property's claim, and the round that first proved it.
    pub fn property(&self, claim: &Claim, solver: &mut Solver) -> Option<(Arc<Certified>, usize)> {
        let proven = self
            .replay(claim.key(), &mut Vec::new(), solver)
            .filter(|proven| proven.claim == *claim)?;
        let Heading { round, stage, .. } = self.heading(claim.key())?;
        Some((proven, round.or(stage.map(|stage| stage / 2)).unwrap_or(0)))
    }

    fn heading(&self, key: Hash) -> Option<Heading> {
        parse(self.records.get(&key)?)
    }

    fn is_current(&self, key: Hash) -> bool {
        self.heading(key).is_some_and(|heading| heading.format == record::FORMAT)
    }

    fn entry(&self, key: Hash) -> Option<Entry> {
        match &*self.heading(key)?.format {
            record::FORMAT => parse(&self.records[&key]).map(Entry::Current),
            legacy::FORMAT => parse(&self.records[&key]).map(Entry::Legacy),
            _ => None,
        }
    }

    /// The keys of the properties' records with this shape, in order.
    fn with_shape(&self, shape: &str) -> Option<&Vec<Hash>> {
        let group = || {
            let mut by_shape: FxHashMap<_, Vec<_>> = FxHashMap::default();
            for key in BTreeSet::from_iter(self.records.keys().copied()) {
                if let Some(Heading { shape: Some(shape), .. }) = self.heading(key) {
                    by_shape.entry(shape).or_default().push(key);
                }
            }
            by_shape
        };
        self.by_shape.get_or_init(group).get(shape)
    }

    fn replayed(&self) -> MutexGuard<'_, FxHashMap<Hash, Option<Arc<Certified>>>> {
        self.replayed.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `waiting` holds the records that rest on this one: meeting one again is a circle.
    pub fn replay(
        &self,
        key: Hash,
        waiting: &mut Vec<Hash>,
        solver: &mut Solver,
    ) -> Option<Arc<Certified>> {
        if let Some(known) = self.replayed().get(&key) {
            return known.clone();
        }
        if waiting.contains(&key) {
            return None;
        }
        waiting.push(key);
        let proven = self.read(key, waiting, solver).map(|proven| proven.under(key));
        let proven = proven.filter(|proven| proven.check(solver).is_some());
        // An older record is written again from its leaves, and written steps are compared with them.
        let is_whole =
            |it: &Certified| self.keeps_leaves || it.strategy == WRITTEN || !self.is_current(key);
        let proven =
            proven.map(|it| Arc::new(if is_whole(&it) { it } else { it.without_leaves() }));
        waiting.pop();
        // A solver that failed this once says nothing about the record.
        if proven.is_some() || (!solver.has_stopped() && solver.limit.is_none()) {
            self.replayed().insert(key, proven.clone());
        }
        proven
    }

    fn read(
        &self,
        key: Hash,
        waiting: &mut Vec<Hash>,
        solver: &mut Solver,
    ) -> Option<Arc<Certified>> {
        let lemma = |key: &String| self.replay(key.parse().ok()?, waiting, solver);
        match &self.entry(key)? {
            Entry::Current(stored) => certified(
                self.world,
                stored,
                stored.lemmas.iter().map(lemma).collect::<Option<_>>()?,
            ),
            Entry::Legacy(legacy) => {
                let (claim, order) = legacy.statement(self.world.env)?;
                let needed = legacy.lemmas.iter().filter(|key| !self.is_old_law(key));
                let lemmas = needed.map(lemma).collect::<Option<_>>()?;
                (self.refill)(self.world, &PathStep { claim, order }, lemmas, solver)
            }
        }
    }

    /// Whether the record is one of the laws of arithmetic that instantiation has built in.
    fn is_old_law(&self, key: &str) -> bool {
        let entry = key.parse().ok().and_then(|key| self.entry(key));
        let Some(Entry::Legacy(legacy)) = entry else { return false };
        let statement = legacy.statement(self.world.env);
        statement.is_some_and(|(claim, _)| functions(claim.body()).is_empty())
    }

    /// The statements by which a property like `claim` was proven before an edit. They are read
    /// with today's functions, and lemmas come first.
    pub fn path(&self, claim: &Claim) -> Vec<PathStep> {
        let Some(keys) = self.with_shape(&shape(claim)) else { return Vec::new() };
        let today = reachable(functions(claim.body()), TUNING.horizon);
        let code =
            |fun: &Fun| if let FunKind::Stored(code, _) = fun.kind() { Some(*code) } else { None };
        for key in keys.iter().rev().filter(|key| **key != claim.key()).take(8) {
            let stored = self.outdated(*key);
            let kept: Vec<Hash> = stored.iter().flat_map(|stored| stored.table.codes()).collect();
            // A function that is gone has for successor the first new one of its outline.
            let mut successors: Vec<(Hash, Fun)> = Vec::new();
            let mut successor = |old: Hash, wanted: &str| {
                let known = successors
                    .iter()
                    .find(|(code, fun)| *code == old && outline(*fun) == wanted)
                    .map(|(_, fun)| *fun);
                let is_free = |fun: &&Fun| {
                    outline(**fun) == wanted
                        && code(fun).is_some_and(|code| !kept.contains(&code))
                        && successors.iter().all(|(_, taken)| taken != *fun)
                };
                let is_gone = today.iter().all(|fun| code(fun) != Some(old));
                let fun =
                    known.or_else(|| today.iter().find(is_free).copied().filter(|_| is_gone))?;
                successors.push((old, fun));
                Some(fun)
            };
            let mut read = |stored: &Stored| {
                let (claim, order) = stored.statement(&mut Reader::with_successors(
                    self.world,
                    &stored.table,
                    &mut successor,
                )?)?;
                Some(PathStep { claim, order })
            };
            if let Some(own) = stored.first().and_then(&mut read).filter(|own| own.claim == *claim)
            {
                let lemmas: Vec<PathStep> = stored[1..].iter().filter_map(read).collect();
                return lemmas.into_iter().rev().chain([own]).collect();
            }
        }
        Vec::new()
    }

    /// The record under `key`, and those of the lemmas that were discovered for it, users first.
    fn outdated(&self, key: Hash) -> Vec<Stored> {
        let current = |key: &Hash| {
            if let Entry::Current(stored) = self.entry(*key)? { Some(stored) } else { None }
        };
        let (mut keys, mut next) = (vec![key], 0);
        while let Some(stored) =
            keys.get(next).filter(|_| next < 4 * LONGEST_PATH).and_then(current)
        {
            let lemmas = stored.lemmas.iter().filter_map(|key| key.parse().ok());
            keys.extend(
                lemmas.filter(|key| current(key).is_some_and(|lemma| lemma.round.is_none())),
            );
            next += 1;
        }
        distinct(keys.into_iter().rev())
            .iter()
            .rev()
            .filter_map(current)
            .take(LONGEST_PATH)
            .collect()
    }
}
