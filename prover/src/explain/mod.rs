//! Says why properties have their verdicts, and what would settle those that are open.
//!
//! The request is run as usual. Then the dearest search of each open property is made again with
//! a log, which the cache answers, and is asked what it lacked.

mod catalogue;
mod result;
mod suggest;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use oath_kernel::lang::{Env, Prop, STACK_BYTES};
use oath_kernel::proof::Claim;
use oath_lemmas::arithmetic::law;
use oath_scheduler::{Answer, Farm};
use rustc_hash::FxHashSet;

pub use result::*;

use crate::plan::Planner;
use crate::present::Presenter;
use crate::proven::Proven;
use crate::refute::Refuter;
use crate::run::{Failure, Found, Review, prove_then};
use crate::search::{Asked, Search};
use crate::solver::Solver;
use crate::{
    Event, Limit, Origin, Outcome, Proof, PropertyId, Reason, Record, Request, Verdict, record,
};
use catalogue::Catalogue;

/// The resource limit under which a goal that ran out of a smaller one is tried once more.
const GENEROUS_BUDGET: u64 = 4_000_000;
const HINT_TESTING: u64 = 30_000;

/// Runs `request`, and gives `each` the explanation of every target, on the workers' threads.
/// The results come in the order of the targets' hashes.
pub fn explain<T: Send>(
    request: Request,
    inquiry: Inquiry,
    farm: &Farm,
    on_event: &mut dyn FnMut(Event),
    each: &(dyn Fn(Explanation) -> T + Sync),
) -> Vec<T> {
    let (env, deadline) = (request.env, request.deadline);
    let (refuted, results) = (Mutex::new(FxHashSet::default()), Mutex::new(Vec::new()));
    let mut listen = |event: Event| {
        if let Event::Settled(Outcome { property, verdict: Verdict::Refuted(_), .. }) = &event {
            refuted.lock().unwrap_or_else(PoisonError::into_inner).insert(*property);
        }
        on_event(event);
    };
    prove_then(request, farm, &mut listen, |finished, outcomes| {
        let (refuted, next) =
            (&*refuted.lock().unwrap_or_else(PoisonError::into_inner), AtomicUsize::new(0));
        let work = || {
            while let Some(outcome) = outcomes.get(next.fetch_add(1, Ordering::Relaxed)) {
                let explained = || {
                    let review = finished.review(outcome.property)?;
                    let own = (outcome.property, review.claim.clone());
                    let catalogue = Catalogue::new(
                        Presenter::new(env, &review.nearby),
                        own,
                        &review.neighbours,
                    );
                    let result = Explanation::bare(outcome);
                    Some(
                        Case { env, farm, deadline, inquiry, refuted, review, catalogue, result }
                            .explain(),
                    )
                };
                // As in the search, a bug costs one explanation and not the run.
                let explained = catch_unwind(AssertUnwindSafe(explained)).ok().flatten();
                let result = each(explained.unwrap_or_else(|| Explanation::bare(outcome)));
                results
                    .lock()
                    .unwrap_or_else(PoisonError::into_inner)
                    .push((outcome.property, result));
            }
        };
        std::thread::scope(|scope| {
            for _ in 1..farm.jobs().min(outcomes.len()) {
                // This thread does the share of one that cannot start.
                std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).ok();
            }
            work();
        });
    });
    let mut results = results.into_inner().unwrap_or_else(PoisonError::into_inner);
    results.sort_by_key(|(property, _)| *property);
    results.into_iter().map(|(_, result)| result).collect()
}

impl Explanation {
    fn bare(outcome: &Outcome) -> Self {
        let proof = match &outcome.verdict {
            Verdict::Proven(Proof { method, cost, .. }) => {
                Some(Derivation { method: method.clone(), cost: *cost, uses: Vec::new() })
            }
            _ => None,
        };
        Self {
            outcome: outcome.clone(),
            records: Vec::new(),
            remedy: None,
            statements: vec![Statement { origin: Origin::Property(outcome.property), proof }],
            attempts: Vec::new(),
            hints: Vec::new(),
            suggestions: Vec::new(),
            refutation: None,
        }
    }
}

/// One explanation in the making.
struct Case<'a> {
    env: &'a Env,
    farm: &'a Farm,
    deadline: Option<Instant>,
    inquiry: Inquiry,
    refuted: &'a FxHashSet<PropertyId>,
    review: Review<'a>,
    catalogue: Catalogue<'a>,
    result: Explanation,
}

impl Case<'_> {
    fn explain(mut self) -> Explanation {
        let hints = self
            .review
            .hints
            .clone()
            .into_iter()
            .filter_map(|hint| self.admit(hint))
            .collect::<Vec<_>>();
        match (
            self.result.outcome.verdict.clone(),
            self.review.claim.clone(),
            self.review.proven.clone(),
        ) {
            (Verdict::Proven(_), _, Some(proven)) => self.proven(&proven),
            (Verdict::Proven(_), ..) => {
                self.catalogue.statements[0] = self.result.statements[0].clone()
            }
            (
                Verdict::Open(
                    Reason::MayRaise { inputs: Some(_), .. } | Reason::Budget(Limit::Interrupted),
                ),
                ..,
            ) => {}
            (Verdict::Open(reason), Some(claim), _) => self.open(&claim, &reason, &hints),
            _ => {}
        }
        Explanation { statements: self.catalogue.statements, ..self.result }
    }

    /// Lists a hint, and returns its claim unless a test finds it wrong.
    fn admit(&mut self, hint: &Prop) -> Option<Claim> {
        let definition = self.result.outcome.property.definition;
        let claim = Claim::of_property(self.env, definition, hint);
        let (statement, standing) = match &claim {
            Ok(claim) => {
                let mut refuter = Refuter::new(self.env, definition, hint, claim);
                let standing = match (refuter.test(HINT_TESTING, 1), refuter.raised) {
                    (Some(inputs), _) => Standing::Refuted(inputs),
                    (None, Some((error, _))) => Standing::Unusable(error),
                    (None, None) => Standing::Tested,
                };
                (self.catalogue.number(claim), standing)
            }
            Err(why) => {
                let origin = Origin::Discovered(Some(hint.clone()));
                (self.catalogue.add(origin), Standing::Unusable(why.construct.into()))
            }
        };
        let is_plausible = matches!(standing, Standing::Tested);
        self.result.hints.push(Candidate { statement, standing, effect: Effect::None });
        claim.ok().filter(|_| is_plausible)
    }

    fn proven(&mut self, proven: &Proven) {
        self.catalogue.derive(proven, self.inquiry.whole_tree);
        let statements = &self.catalogue.statements;
        let used: FxHashSet<_> =
            statements.iter().flat_map(|each| &each.proof).flat_map(|proof| &proof.uses).collect();
        for hint in self.result.hints.iter_mut().filter(|hint| used.contains(&hint.statement)) {
            (hint.standing, hint.effect) = (Standing::Proven, Effect::Used);
        }
        let (tactic, mut solver) = (&proven.tactic, Solver::new(self.farm, self.deadline, true));
        let planner = Planner::new(
            &proven.claim,
            tactic.scheme.clone(),
            tactic.opaque.clone(),
            tactic.totals.clone(),
        );
        self.result.attempts.clear();
        for (leaf, case) in tactic.cases.iter().cloned().enumerate() {
            let asked =
                Asked { planner: planner.clone(), leaf, case, answer: Answer::Cancelled, cost: 0 };
            let style = asked.case.style;
            if let Some(mut attempt) = self.catalogue.attempt(asked, &solver) {
                (attempt.answer, attempt.cost) = solver.ask(&attempt.query, style);
                self.result.attempts.push(attempt);
            }
        }
    }

    fn open(&mut self, claim: &Claim, reason: &Reason, hints: &[Claim]) {
        let (level, Inquiry { induct, budget, .. }) = (self.review.level, self.inquiry);
        let (definition, library) =
            (self.result.outcome.property.definition, self.review.library.clone());
        let mut refuter = Refuter::new(self.env, definition, self.review.prop, claim);
        let mut search =
            Search::new(claim, library, level, Solver::new(self.farm, self.deadline, false));
        search.log = Some(Vec::new());
        let mut proven = match self.review.again(claim, hints, &mut refuter, &mut search) {
            Found::Proof(proven) => Some(Proven::clone(&proven)),
            Found::Counterexample(inputs) => {
                return self.result.outcome.verdict = Verdict::Refuted(inputs);
            }
            Found::Nothing(_) => None,
        };
        if refuter.depth == 0
            && proven.is_none()
            && let Some(inputs) = refuter.solve(&mut search.solver, 0)
        {
            return self.result.outcome.verdict = Verdict::Refuted(inputs);
        }
        self.result.refutation = Some(Refutation { tests: refuter.tests, depth: refuter.depth });
        let induct = induct.filter(|binder| *binder < claim.variables().len());
        if proven.is_none() && (induct.is_some() || budget.is_some()) {
            search.log = Some(Vec::new());
            proven = search.steered(claim, induct, budget);
        }
        self.list_attempts(&mut search);
        for hint in hints.iter().filter(|hint| search.theorem(hint).is_some()) {
            let number = self.catalogue.number(hint);
            let listed = self.result.hints.iter_mut().filter(|listed| listed.statement == number);
            listed.for_each(|listed| listed.standing = Standing::Proven);
        }
        if let Some(proven) = proven {
            return self.found(Proven { key: claim.key(), ..proven });
        }
        if induct.is_some() && matches!(reason, Reason::Stuck(_) | Reason::Budget(_)) {
            let reason = Failure::of(&mut search, claim).reason(claim, &self.catalogue.presenter);
            self.result.outcome.verdict = Verdict::Open(reason);
        }
        self.result.remedy = match reason {
            Reason::Termination(_) => self.descent(&mut search, claim),
            Reason::Aborted(_) => None,
            _ => self
                .sufficient_hints(&mut search, claim, hints)
                .or_else(|| self.dependencies(&mut search, claim))
                .or_else(|| self.larger_budget(&mut search, claim))
                .or_else(|| self.new_lemmas(&mut search, claim)),
        };
    }

    /// Ends the log. A goal that the search came back to is listed once.
    fn list_attempts(&mut self, search: &mut Search) {
        let (log, mut seen) = (search.log.take().unwrap_or_default(), FxHashSet::default());
        for asked in log {
            let mut assumed = asked.case.lemmas.clone();
            assumed.retain(|lemma| search.theorem(lemma).is_none() && law(lemma).is_none());
            let attempt = self.catalogue.attempt(asked, &search.solver);
            let attempt =
                attempt.map(|it| Attempt { assumed: self.catalogue.numbers(&assumed), ..it });
            self.result.attempts.extend(attempt.filter(|Attempt { query, .. }| {
                seen.insert((query.text.clone(), query.options.clone(), query.budget))
            }));
        }
    }

    /// Takes a proof that the run did not find.
    fn found(&mut self, proven: Proven) {
        if !proven.theorem.establishes(
            self.env,
            self.result.outcome.property.definition,
            self.review.prop,
        ) {
            return;
        }
        self.proven(&proven);
        let lemma = |lemma: &Proven| {
            let number = self.catalogue.number(&lemma.claim);
            crate::Lemma {
                key: lemma.key.to_string(),
                origin: self.catalogue.statements[number].origin.clone(),
            }
        };
        let lemmas = proven.lemmas.iter().map(|known| &**known).map(lemma).collect();
        let method = self.catalogue.presenter.method(&proven.tactic.scheme.order);
        let proof = Proof {
            key: proven.key.to_string(),
            method,
            lemmas,
            cost: proven.cost,
            replayed: false,
        };
        self.result.outcome.verdict = Verdict::Proven(proof);
        self.result.refutation = None;
        let (mut pending, mut seen) = (vec![&proven], FxHashSet::default());
        while let Some(next) = pending.pop() {
            if seen.insert(next.key) {
                self.result
                    .records
                    .push(Record { key: next.key.to_string(), value: record::encode(next, None) });
                // A property has its record already, which also names its stage.
                let lemmas = next.lemmas.iter().filter(|lemma| !lemma.is_property());
                pending.extend(lemmas.map(|lemma| &**lemma));
            }
        }
    }

    fn larger_budget(&mut self, search: &mut Search, claim: &Claim) -> Option<Remedy> {
        let starved =
            |attempt: &Attempt| attempt.subject == 0 && attempt.answer == Answer::OutOfBudget;
        let most = self
            .result
            .attempts
            .iter()
            .filter(|attempt| starved(attempt))
            .map(|attempt| attempt.query.budget)
            .max()?;
        let is_worth_it = most < GENEROUS_BUDGET && self.inquiry.budget.is_none();
        is_worth_it
            .then(|| search.steered(claim, self.inquiry.induct, Some(GENEROUS_BUDGET)))??;
        Some(Remedy::Budget(GENEROUS_BUDGET))
    }

    fn descent(&mut self, search: &mut Search, claim: &Claim) -> Option<Remedy> {
        let fun = search.unending(claim)?;
        let mut calls = search.rising_calls(fun);
        let rising = !calls.is_empty();
        if !rising {
            calls = fun.definition().calls.iter().collect();
        }
        let calls = calls.into_iter().filter_map(|call| self.catalogue.call(fun, call)).collect();
        Some(Remedy::Descent { calls, rising })
    }
}
