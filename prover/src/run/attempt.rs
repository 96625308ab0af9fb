//! One attempt on one claim: the search for a counterexample against the search for a proof.
//!
//! An attempt depends on nothing but its [`Task`], so the cache keeps its result as a whole.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use oath_kernel::lang::{Hash, Prop};
use oath_kernel::logic::Expr;
use oath_kernel::proof::{Claim, View};
use oath_lemmas::terms::without_safety;
use oath_lemmas::tuning::{Manner, TUNING};
use oath_scheduler::Farm;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::parts::Parts;
use crate::Record;
use crate::certificate::table::World;
use crate::certificate::{Certified, PathStep, Replayer};
use crate::refute::Refuter;
use crate::schedule::{Search, refill};
use crate::solver::Solver;
use crate::state::{Cause, Report};
use crate::written::{Scripts, Written};

/// All that an attempt depends on.
pub struct Task<'a> {
    pub claim: &'a Claim,
    /// The property that it is, with its definition, if it is to be tested too.
    pub refutable: Option<(Hash, &'a Prop)>,
    pub library: Vec<Arc<Certified>>,
    /// Statements to prove first.
    pub hints: Vec<Claim>,
    /// Conjectures to try before any guess.
    pub suggested: Vec<Claim>,
    /// Other statements about its functions, proven or not, whose words its guesses may use.
    pub nearby: Vec<Claim>,
    /// How it was proven before an edit.
    pub path: Vec<PathStep>,
    pub work: u64,
    /// Its author's steps, which are followed in place of a search.
    pub written: Option<Written>,
}

#[derive(Clone)]
pub enum Found {
    /// The kernel has checked it, except on a worker.
    Proof(Arc<Certified>),
    /// Inputs, which the caller must run before it believes them.
    Counterexample(Vec<Expr>),
    Nothing(Arc<Report>),
}

/// A result as the cache has it. A proof there is replayed, never believed.
#[derive(Serialize, Deserialize)]
pub(super) enum Remembered {
    Proof(Vec<Record>),
    Counterexample(serde_json::Value),
    Nothing(serde_json::Value),
}

/// Makes attempts, and remembers them.
pub struct Prover<'a> {
    pub world: World<'a>,
    pub farm: &'a Farm,
    pub deadline: Option<Instant>,
    pub scripts: Scripts,
    /// Results that many properties ask for, such as a function's totality.
    shared: Mutex<FxHashMap<Hash, Found>>,
    /// What its workers may ask for.
    pub(super) parts: Parts,
    /// Unset on a worker, whose proofs are checked by the run that asked for them.
    pub(super) checks_proofs: bool,
}

impl From<Cause> for Found {
    fn from(cause: Cause) -> Self {
        Self::Nothing(Arc::new(cause.into()))
    }
}

impl<'a> Task<'a> {
    pub fn new(claim: &'a Claim, library: Vec<Arc<Certified>>, work: u64) -> Self {
        let (hints, suggested, nearby, path) = Default::default();
        Self {
            claim,
            refutable: None,
            library,
            hints,
            suggested,
            nearby,
            path,
            work,
            written: None,
        }
    }

    /// A hash of what it is offered, whatever its budget.
    pub fn offer(&self, world: World) -> Hash {
        let lemmas = self.library.iter().map(|lemma| lemma.key(world.inventions));
        let claims = self
            .hints
            .iter()
            .chain(&self.suggested)
            .chain(&self.nearby)
            .chain(self.path.iter().map(|step| &step.claim))
            .chain([self.claim]);
        let counts =
            [self.library.len(), self.hints.len(), self.suggested.len(), self.nearby.len()]
                .map(usize::to_le_bytes);
        let keys =
            lemmas.chain(claims.map(Claim::key)).chain(self.written.iter().map(Written::key));
        let keys = keys.flat_map(|key| key.0);
        Hash::of(&keys.chain(counts.concat()).collect::<Vec<u8>>())
    }
}

impl<'a> Prover<'a> {
    pub fn new(world: World<'a>, farm: &'a Farm, deadline: Option<Instant>) -> Self {
        let (scripts, shared, parts) = Default::default();
        Self { world, farm, deadline, scripts, shared, parts, checks_proofs: true }
    }

    pub fn with_scripts(self, scripts: Scripts) -> Self {
        Self { scripts, ..self }
    }

    pub fn solver(&self) -> Solver<'a> {
        Solver::new(self.farm, self.deadline)
    }

    fn key(&self, task: &Task) -> Hash {
        let terms =
            format!("{} {} {}", env!("OATH_SEARCH_VERSION"), task.work, task.refutable.is_some());
        Hash::of(&[terms.as_bytes(), &task.offer(self.world).0].concat())
    }

    /// Like [`Self::attempt`], for a task that this run is likely to meet again.
    pub fn attempt_once(&self, task: &Task) -> Found {
        let (key, shared) =
            (self.key(task), || self.shared.lock().unwrap_or_else(PoisonError::into_inner));
        let known = shared().get(&key).cloned();
        known.unwrap_or_else(|| {
            let found = self.attempt(task, &|| ());
            shared().extend((!found.is_cut_short()).then(|| (key, found.clone())));
            found
        })
    }

    /// `proof` carried over to `claim`, which says the same at other types, if the kernel accepts it.
    pub fn retyped(&self, proof: &Certified, claim: &Claim) -> Option<Arc<Certified>> {
        let key = Hash::of(&[proof.key(self.world.inventions).0, claim.key().0].concat());
        let shared = || self.shared.lock().unwrap_or_else(PoisonError::into_inner);
        let known = shared().get(&key).cloned();
        let found = known.unwrap_or_else(|| {
            let mut solver = self.solver();
            let checked =
                proof.retyped(claim, self.world).filter(|it| it.check(&mut solver).is_some());
            let found = checked.map_or(Cause::Stuck.into(), Found::Proof);
            shared().extend((!solver.has_stopped()).then(|| (key, found.clone())));
            found
        });
        if let Found::Proof(proof) = found { Some(proof) } else { None }
    }

    /// `on_search` is called if the result is not remembered.
    pub fn attempt(&self, task: &Task, on_search: &dyn Fn()) -> Found {
        let (key, mut solver) = (self.key(task), self.solver());
        let remembered =
            self.farm.recall(&key.0).and_then(|bytes| serde_json::from_slice(&bytes).ok());
        if let Some(found) =
            remembered.and_then(|remembered| self.recall(task, remembered, &mut solver))
        {
            return found;
        }
        on_search();
        let _seat = match self.delegate(task, key) {
            Ok(found) => return found,
            Err(seat) => seat,
        };
        let found = match &task.written {
            Some(written) => self.follow(task, written, &mut solver),
            None => self.contest(task, &mut solver),
        };
        let found = match solver.fault.take() {
            _ if !matches!(found, Found::Nothing(_)) => found,
            _ if solver.is_interrupted() => Cause::Interrupted.into(),
            Some(words) => Cause::Aborted(words).into(),
            None => found,
        };
        if !found.is_cut_short() {
            self.farm.remember(
                key.0,
                serde_json::to_vec(&self.remembered(task, &found)).expect("plain data"),
            );
        }
        found
    }

    pub(super) fn remembered(&self, task: &Task, found: &Found) -> Remembered {
        let inventions = self.world.inventions;
        match found {
            Found::Proof(proof) => {
                let mut known: FxHashSet<Hash> =
                    task.library.iter().map(|lemma| lemma.key(inventions)).collect();
                let lemmas = proof
                    .lemmas
                    .iter()
                    .flat_map(|lemma| lemma.unrecorded(inventions, &mut |key| known.insert(key)));
                Remembered::Proof(
                    lemmas.chain([&**proof]).map(|proof| proof.record(inventions, None)).collect(),
                )
            }
            Found::Counterexample(inputs) => Remembered::Counterexample(
                Report { inputs: inputs.clone(), ..Cause::Stuck.into() }.to_value(inventions),
            ),
            Found::Nothing(report) => Remembered::Nothing(report.to_value(inventions)),
        }
    }

    fn recall(&self, task: &Task, remembered: Remembered, solver: &mut Solver) -> Option<Found> {
        Some(match remembered {
            Remembered::Proof(records) => {
                let key = records.last()?.key.parse().ok()?;
                let proof = Replayer::new(self.world, refill, records, &task.library).replay(
                    key,
                    &mut Vec::new(),
                    solver,
                );
                Found::Proof(proof.filter(|proof| proof.claim == *task.claim)?)
            }
            Remembered::Counterexample(value) => {
                Found::Counterexample(Report::from_value(self.world, value)?.inputs)
            }
            Remembered::Nothing(value) => {
                Found::Nothing(Arc::new(Report::from_value(self.world, value)?))
            }
        })
    }

    pub(super) fn contest(&self, task: &Task, solver: &mut Solver) -> Found {
        let mut refuter = task
            .refutable
            .map(|(definition, prop)| Refuter::new(self.world.env, definition, prop, task.claim));
        let mut search = Search::new(self.world, task.claim, task.library.clone(), solver);
        search.explorer.consider(&task.nearby);
        search.is_dear = task.work > TUNING.summarising_work;
        if search.is_dear {
            search.explorer.invent_lengths(self.world.inventions);
        } else if task.work <= TUNING.cheap_work {
            search.glance_first();
        }
        let (root, refuting) = (search.root, task.work * TUNING.refuting_share / 100);
        let mut first: Vec<_> =
            search.follow(&task.path).into_iter().filter(|id| *id != root).collect();
        first.retain(|id| search.explorer.tester.survives(&search.graph.nodes[*id].claim));
        first.extend(task.hints.iter().map(|hint| search.state(hint)));
        first.iter().for_each(|id| _ = search.prove(*id, task.work / 2));
        task.suggested.iter().for_each(|claim| _ = search.suggest(claim));

        // Most properties are true, so a part of the search goes before the long tests.
        let manners = search.manners(task.work - 2 * refuting);
        let waits = std::iter::repeat_n(None, if manners.len() > 1 { 2 } else { 0 });
        let mut tests = [Some(TUNING.first_tests)].into_iter().chain(waits).chain([Some(refuting)]);
        let mut test = |search: &mut Search| {
            let (refuter, work) = (refuter.as_mut()?, tests.next()??);
            let tested = refuter.test(work, &|| search.solver.is_interrupted());
            let solved =
                || (work == refuting).then(|| refuter.solve(search.solver, work)).flatten();
            let inputs = tested.or_else(solved).map(Found::Counterexample);
            inputs.or(refuter.raised.take().map(|(error, inputs)| {
                Found::Nothing(Arc::new(Report { inputs, ..Cause::MayRaise(error).into() }))
            }))
        };
        let overtime =
            (task.work * TUNING.overtime_share / 100).max(task.work.min(TUNING.guessing_work));
        let (mut proof, mut left, mut owed) = (None, 0, 0);
        for (manner, work) in manners {
            search.turn_to(manner);
            left += work - owed.min(work / 2);
            if manner == Manner::Modular && task.work > TUNING.summarising_work {
                search.strengthen(TUNING.sifting_work);
            }
            for pause in [task.work / 4, task.work] {
                if proof.is_none()
                    && let Some(found) = test(&mut search)
                {
                    return found;
                }
                let before = search.work();
                proof = proof.or_else(|| search.prove_within(root, pause, left));
                left = left.saturating_sub(search.work() - before);
            }
            let before = search.work();
            proof = proof.or_else(|| search.finish(overtime));
            owed = search.work() - before;
        }
        let mut report = search.report();
        if let Some(proof) = proof {
            if !self.checks_proofs || proof.check(solver).is_some() {
                return Found::Proof(proof);
            }
            report.cause = if solver.limit.is_some() { Cause::Watchdog } else { Cause::Resources };
        } else if self.holds_where_safe(task, solver) {
            report.cause = Cause::MayRaise(
                "a division, a conversion or a byte is not shown to be in range".into(),
            );
        }
        (report.tests, report.depth) =
            refuter.map_or((0, 0), |refuter| (refuter.tests, refuter.depth));
        Found::Nothing(Arc::new(report))
    }

    /// Whether the claim is proven once its calls are taken to be safe, so that only safety is missing.
    fn holds_where_safe(&self, task: &Task, solver: &mut Solver) -> bool {
        let view =
            View::new(&[], task.library.iter().map(|lemma| &lemma.claim)).unwrap_or_default();
        let (owed, assumed) = (view.apply(task.claim.body()), without_safety(task.claim.body()));
        let weaker = Claim::new(task.claim.variables().to_vec(), assumed)
            .filter(|weaker| *weaker.body() != owed && task.work > TUNING.cheap_work);
        weaker.is_some_and(|weaker| {
            let mut search = Search::new(self.world, &weaker, task.library.clone(), solver);
            search.prove(search.root, TUNING.cheap_work).is_some()
        })
    }
}

impl Found {
    /// Whether a fault or the clock ended it, so that it says nothing and must leave no mark.
    pub fn is_cut_short(&self) -> bool {
        matches!(self, Self::Nothing(report) if matches!(report.cause, Cause::Aborted(_) | Cause::Interrupted))
    }
}
