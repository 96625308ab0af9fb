//! One definition's turn at one stage: each open property is replayed, tested or searched.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Instant;

use oath_kernel::lang::{FUEL, Hash, Prop, Term, Ty};
use oath_kernel::logic::FunKind;
use oath_kernel::proof::{Claim, Theorem};
use oath_lemmas::terms::{functions, reachable};
use oath_lemmas::{analogy, relevance};
use rustc_hash::FxHashSet;

use super::failure::{Failure, Kind};
use super::{Property, Run};
use crate::present::Presenter;
use crate::proven::Proven;
use crate::refute::{self, Refuter};
use crate::search::{LEVELS, Level, Search};
use crate::solver::Solver;
use crate::{Event, Limit, Method, Outcome, Proof, PropertyId, Reason, Verdict};

/// Part of every remembered failure's key, since another version may succeed.
const SEARCH_VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), "/1");
const MOST_OFFERED: usize = 64;

/// One property at one stage.
pub(super) struct Turn<'a> {
    pub run: &'a Run<'a>,
    pub node: usize,
    pub id: PropertyId,
    pub prop: &'a Prop,
    pub stage: usize,
    pub state: Property,
}

pub enum Found {
    Proof(Arc<Proven>),
    Counterexample(Vec<Term>),
    Nothing(Failure),
}

impl Run<'_> {
    pub(super) fn turn(&self, node: usize, stage: usize) {
        let definition = self.graph.hashes[node];
        let props = self.env.func(&definition).map_or(&[][..], |func| &func.props);
        for (index, prop) in props.iter().enumerate() {
            let state = self.properties(node)[index].clone();
            if state.settled || self.finished.load(Ordering::Relaxed) {
                continue;
            }
            let (id, started) = (PropertyId { definition, index }, Instant::now());
            let mut turn = Turn { run: self, node, id, prop, stage, state };
            // The search is untrusted, so a bug in it costs one property and not the run.
            let verdict = catch_unwind(AssertUnwindSafe(|| turn.take())).unwrap_or_else(|_| {
                Some(Verdict::Open(Reason::Aborted("the search hit a bug in oath".into())))
            });
            let mut state = turn.state;
            state.elapsed += started.elapsed();
            self.timeline.inspect(|timeline| timeline.record(id, started));
            state.settled = verdict.is_some();
            let target = self.targets.contains(&id);
            if let Some(verdict) =
                verdict.filter(|verdict| target || !matches!(verdict, Verdict::Open(_)))
            {
                self.send(Event::Settled(Outcome {
                    property: id,
                    target,
                    verdict,
                    elapsed: state.elapsed,
                }));
            }
            self.properties(node)[index] = state;
        }
    }
}

impl Turn<'_> {
    /// The property's final verdict, if this turn reaches one.
    fn take(&mut self) -> Option<Verdict> {
        if self.stage == 0
            && let Some(verdict) = self.without_search()
        {
            return Some(verdict);
        }
        let claim = self.state.claim.clone()?;
        let found = if self.run.search {
            self.search(&claim)
        } else {
            Some(Found::Nothing(Kind::NoSearch.into()))
        };
        match found {
            Some(Found::Proof(proven)) => {
                let proven = Arc::new(Proven { key: claim.key(), ..Proven::clone(&proven) });
                return Some(self.proven(proven, self.stage, false));
            }
            Some(Found::Counterexample(inputs)) => return Some(Verdict::Refuted(inputs)),
            Some(Found::Nothing(failure)) => self.state.failure = Some(failure),
            None => {}
        }
        let failure = self.state.failure.as_ref()?;
        let raises = matches!(failure.kind, Kind::MayRaise(_)) && !failure.exprs.is_empty();
        let is_final =
            self.stage + 1 == self.run.stages.len() || failure.kind == Kind::Interrupted || raises;
        is_final.then(|| Verdict::Open(failure.reason(&claim, &self.presenter())))
    }

    /// A verdict from a recorded witness, from evaluation, or from a recorded plan.
    fn without_search(&mut self) -> Option<Verdict> {
        let (env, definition, prop) = (self.run.env, self.id.definition, self.prop);
        if let Some(inputs) = self.run.witnesses.get(&self.id)
            && refute::run(env, definition, prop, inputs) == Ok(false)
        {
            return Some(Verdict::Refuted(inputs.clone()));
        }
        let claim = Claim::of_property(env, definition, prop);
        if prop.binders.is_empty() || claim.as_ref().map_or(true, |claim| claim.body().scope() == 0)
        {
            match Theorem::by_evaluation(env, definition, prop, FUEL) {
                Ok(Some(theorem)) if theorem.establishes(env, definition, prop) => {
                    let key = claim.map_or_else(
                        |_| Hash::of(&[&definition.0[..], &prop.encode()].concat()),
                        |claim| claim.key(),
                    );
                    let (key, lemmas) = (key.to_string(), Vec::new());
                    return Some(Verdict::Proven(Proof {
                        key,
                        method: Method::Evaluation,
                        lemmas,
                        cost: 0,
                        replayed: false,
                    }));
                }
                _ if !prop.binders.is_empty() => {}
                Ok(_) => return Some(Verdict::Refuted(Vec::new())),
                Err(error) if error.is_limit() => {}
                Err(error) => {
                    return Some(Verdict::Open(Reason::MayRaise {
                        error: error.to_string(),
                        inputs: Some(Vec::new()),
                    }));
                }
            }
        }
        let claim = match claim {
            Ok(claim) => claim,
            Err(why) => {
                let presenter = self.presenter();
                let path = why.path.into_iter().map(|code| presenter.definition(code)).collect();
                return Some(Verdict::Open(Reason::Unsupported {
                    construct: why.construct.into(),
                    path,
                }));
            }
        };
        self.state.claim = Some(claim.clone());
        let mut solver = Solver::new(self.run.farm, self.run.deadline, true);
        if let Some((proven, stage)) = self.run.replayer.property(&claim, &mut solver) {
            return Some(self.proven(proven, stage.min(self.run.stages.len() - 1), true));
        }
        // A replay that the solver did not finish is no evidence that the proof is lost.
        let trouble = solver.fault.map(Reason::Aborted).or(solver.limit.map(Reason::Budget));
        let trouble = trouble
            .or_else(|| self.run.farm.is_cancelled().then_some(Reason::Budget(Limit::Interrupted)));
        trouble.map(Verdict::Open)
    }

    fn proven(&mut self, proven: Arc<Proven>, stage: usize, replayed: bool) -> Verdict {
        if !proven.theorem.establishes(self.run.env, self.id.definition, self.prop) {
            return Verdict::Open(Reason::Aborted("the theorem is not this property".into()));
        }
        self.state.proven = Some((proven.clone(), stage));
        self.record(&proven, Some(stage));
        Verdict::Proven(self.proof(&proven, replayed))
    }

    /// `None` if this level has been tried with these very lemmas.
    fn search(&mut self, claim: &Claim) -> Option<Found> {
        let level = &LEVELS[self.run.stages[self.stage]];
        let (library, hints) = (self.library(claim), self.hints());
        let analogues = self.analogues(claim);
        let keys = library
            .iter()
            .map(|lemma| &lemma.claim)
            .chain(&hints)
            .chain(&analogues)
            .chain([claim])
            .map(|claim| claim.key().0);
        let version = [
            SEARCH_VERSION.as_bytes(),
            self.run.farm.identity().as_bytes(),
            &[level.rank, hints.len() as u8],
        ]
        .concat();
        let key = Hash::of(&[version, keys.flatten().collect()].concat());
        if self.state.tried.contains(&key) {
            return None;
        }
        self.state.tried.push(key);
        if let Some(failure) =
            self.run.farm.recall(&key.0).and_then(|bytes| Failure::from_bytes(self.run.env, &bytes))
        {
            return Some(Found::Nothing(self.most_telling(failure, level)));
        }
        if self.run.targets.contains(&self.id) {
            self.run.send(Event::Working(self.id));
        }
        Some(match self.attempt(claim, library, &hints, level) {
            Found::Nothing(failure) => {
                if !matches!(failure.kind, Kind::Aborted(_) | Kind::Interrupted) {
                    self.run.farm.remember(key.0, failure.to_bytes());
                }
                Found::Nothing(self.most_telling(failure, level))
            }
            found => found,
        })
    }

    /// A cheap turn's diagnosis does not replace a dear turn's.
    fn most_telling(&self, failure: Failure, level: &Level) -> Failure {
        let was_dearer =
            self.run.stages[..self.stage].iter().any(|rank| *rank > usize::from(level.rank));
        let earlier =
            self.state.failure.clone().filter(|_| was_dearer && failure.kind != Kind::Interrupted);
        earlier.unwrap_or(failure)
    }

    fn attempt(
        &self,
        claim: &Claim,
        library: Vec<Arc<Proven>>,
        hints: &[Claim],
        level: &'static Level,
    ) -> Found {
        let solver = Solver::new(self.run.farm, self.run.deadline, false);
        if solver.is_interrupted() {
            return Found::Nothing(Kind::Interrupted.into());
        }
        let mut refuter = Refuter::new(self.run.env, self.id.definition, self.prop, claim);
        let mut search = Search::new(claim, library, level, solver);
        self.contest(claim, hints, &mut refuter, &mut search)
    }

    /// Sets the search for a counterexample against the search for a proof.
    pub fn contest(
        &self,
        claim: &Claim,
        hints: &[Claim],
        refuter: &mut Refuter,
        search: &mut Search,
    ) -> Found {
        let level = &LEVELS[self.run.stages[self.stage]];
        let is_first = !self.run.stages[..self.stage].contains(&usize::from(level.rank));
        search.analogues = self.analogues(claim);
        let mut proven = None;
        // Most properties are true, so on the dear levels a short search goes before the long tests.
        if level.unrolling > 0 {
            proven = search.run(claim, hints, level.work / 3);
        }
        if is_first && proven.is_none() {
            let tested = refuter.test(level.testing, level.rank.into());
            let unrolled = || refuter.solve(&mut search.solver, level.unrolling);
            if let Some(inputs) = tested.or_else(|| (level.unrolling > 0).then(unrolled).flatten())
            {
                return Found::Counterexample(inputs);
            }
        }
        if proven.is_none() && refuter.raised.is_none() {
            proven = search.run(claim, hints, level.work);
        }
        for fun in search.measured() {
            // At a type with few values, such as Bool, a recursion may end that otherwise does not.
            if let FunKind::Stored(code, types) = fun.kind()
                && types.iter().all(|ty| *ty == Ty::Int)
            {
                self.run.send(Event::Terminates(self.presenter().definition(*code)));
            }
        }
        if let Some(proven) = proven {
            return Found::Proof(proven);
        }
        if is_first
            && level.rank == 0
            && refuter.raised.is_none()
            && let Some(inputs) = refuter.solve(&mut search.solver, 0)
        {
            return Found::Counterexample(inputs);
        }
        let failure = match refuter.raised.take() {
            Some((error, exprs)) => Failure { kind: Kind::MayRaise(error), exprs },
            None => Failure::of(search, claim),
        };
        Found::Nothing(match search.solver.fault.take() {
            _ if search.solver.is_interrupted() => Kind::Interrupted.into(),
            Some(words) => Kind::Aborted(words).into(),
            None => failure,
        })
    }

    /// The theorems that this turn may see and that bear on `claim`, with those they discovered.
    pub fn library(&self, claim: &Claim) -> Vec<Arc<Proven>> {
        let mut visible: Vec<Arc<Proven>> = Vec::new();
        for node in self.run.graph.neighbourhood(self.node) {
            for (index, property) in self.run.properties(node).iter().enumerate() {
                let is_earlier = |stage: usize| {
                    stage < self.stage
                        || (stage == self.stage && (node != self.node || index < self.id.index))
                };
                visible.extend(
                    property
                        .proven
                        .iter()
                        .filter(|(_, stage)| is_earlier(*stage))
                        .map(|(proven, _)| proven.clone()),
                );
            }
        }
        let (mut seen, mut next) = (FxHashSet::default(), 0);
        visible.retain(|known| seen.insert(known.claim.clone()));
        while let Some(known) = visible.get(next).filter(|_| next < 16 * MOST_OFFERED).cloned() {
            visible.extend(
                known
                    .lemmas
                    .iter()
                    .filter(|lemma| !lemma.is_property() && seen.insert(lemma.claim.clone()))
                    .cloned(),
            );
            next += 1;
        }
        let (mut always, mut others): (Vec<_>, Vec<_>) = visible.into_iter().partition(|known| {
            known.claim == *claim
                || known.total().is_some()
                || oath_lemmas::arithmetic::law(&known.claim).is_some()
        });
        others.retain(|known| known.is_worth_offering());
        let chosen =
            relevance::select(claim, others.iter().map(|known| &known.claim), MOST_OFFERED);
        always.extend(chosen.into_iter().rev().map(|at| others[at].clone()));
        // A hint may be a property from outside the closure, whose proof is on record.
        let mut solver = Solver::new(self.run.farm, self.run.deadline, true);
        for hint in self.hints() {
            if always.iter().all(|known| known.claim != hint) {
                always.extend(self.run.replayer.property(&hint, &mut solver).map(|found| found.0));
            }
        }
        always
    }

    /// The dependencies' properties, restated at the types at which `claim` uses their functions.
    fn analogues(&self, claim: &Claim) -> Vec<Claim> {
        if LEVELS[self.run.stages[self.stage]].depth == 0 {
            return Vec::new();
        }
        let (env, graph) = (self.run.env, &self.run.graph);
        let wanted = reachable(functions(claim.body()), relevance::HORIZON);
        let nearby = graph.neighbourhood(self.node).into_iter().map(|node| graph.hashes[node]);
        let props = nearby.flat_map(|hash| {
            env.func(&hash).into_iter().flat_map(|func| &func.props).map(move |prop| (hash, prop))
        });
        let restated = props.flat_map(|(hash, prop)| analogy::analogues(env, hash, prop, &wanted));
        restated.filter(|analogue| analogue.body().scope() > 0).take(MOST_OFFERED).collect()
    }

    fn hints(&self) -> Vec<Claim> {
        let own = self.run.hints.iter().filter(|(id, _)| *id == self.id);
        own.filter_map(|(_, hint)| Claim::of_property(self.run.env, self.id.definition, hint).ok())
            .collect()
    }

    pub fn presenter(&self) -> Presenter<'_> {
        let nearby = self
            .run
            .graph
            .neighbourhood(self.node)
            .into_iter()
            .map(|node| self.run.graph.hashes[node]);
        Presenter::new(self.run.env, &nearby.collect::<Vec<_>>())
    }
}
