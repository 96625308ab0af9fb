//! Says why properties have their verdicts, and what would settle those that are open.
//!
//! The request is run as usual. An open property is then explained from the report of its dearest
//! search, which the cache keeps. Only steering searches again.

mod attempts;
mod branch;
mod catalogue;
mod remedies;
mod result;
mod story;
mod trace;
mod vetting;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use oath_kernel::lang::{Prop, STACK_BYTES};
use oath_kernel::proof::Claim;
use oath_lemmas::tuning::TUNING;
use oath_scheduler::Farm;
use rustc_hash::{FxHashMap, FxHashSet};

pub use result::*;

use crate::certificate::Certified;
use crate::present::Presenter;
use crate::run::{Found, Review, Task, prove_then};
use crate::schedule::Search;
use crate::state::{Cause, Report};
use crate::{Event, Limit, Origin, Outcome, Proof, Reason, Request, Verdict};
use catalogue::Catalogue;

/// How many of a steered search's steps may use up their budgets.
const STEERED_STEPS: u64 = 4;

/// Runs `request`, and gives `each` the explanation of every target, on the workers' threads.
/// The results come in the order of the targets' hashes.
pub fn explain<T: Send>(
    request: Request,
    inquiry: Inquiry,
    farm: &Farm,
    on_event: &mut dyn FnMut(Event),
    each: &(dyn Fn(Explanation) -> T + Sync),
) -> Vec<T> {
    let results = Mutex::new(Vec::new());
    prove_then(request, farm, on_event, |finished, outcomes| {
        let next = AtomicUsize::new(0);
        let work = || {
            while let Some(outcome) = outcomes.get(next.fetch_add(1, Ordering::Relaxed)) {
                let explained = || {
                    let review = finished.review(outcome.property)?;
                    Some(Case::new(review, outcome, inquiry).explain())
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
            statements: vec![Statement { proof, ..Origin::Property(outcome.property).into() }],
            helpers: Vec::new(),
            attempts: Vec::new(),
            hints: Vec::new(),
            suggestions: Vec::new(),
            refutation: None,
            branch: None,
            closest: None,
            contracts: Vec::new(),
            goals: Vec::new(),
            trace: None,
        }
    }
}

/// One explanation in the making.
struct Case<'a> {
    inquiry: Inquiry,
    review: Review<'a>,
    catalogue: Catalogue<'a>,
    /// Whether each lemma that has been put to the refuter withstood it.
    vetted: FxHashMap<Claim, bool>,
    result: Explanation,
}

impl<'a> Case<'a> {
    fn new(review: Review<'a>, outcome: &Outcome, inquiry: Inquiry) -> Self {
        let world = review.prover.world;
        let presenter = Presenter::new(world.env, &review.nearby).with_helpers(world.inventions);
        let own = (outcome.property, review.claim.clone());
        let catalogue =
            Catalogue::new(presenter, own, &review.neighbours, (world.env, &review.nearby));
        Self {
            inquiry,
            review,
            catalogue,
            vetted: FxHashMap::default(),
            result: Explanation::bare(outcome),
        }
    }

    fn explain(mut self) -> Explanation {
        let hints = self.review.hints.clone();
        let hints: Vec<_> = hints.into_iter().filter_map(|hint| self.admit(hint)).collect();
        let Review { claim, proven, report, .. } = &self.review;
        match (self.result.outcome.verdict.clone(), claim.clone(), proven.clone(), report.clone()) {
            (Verdict::Proven(_), _, Some(proven), _) => self.proven(&proven),
            (Verdict::Proven(_), ..) => {
                self.catalogue.statements[0] = self.result.statements[0].clone()
            }
            (
                Verdict::Refuted(inputs)
                | Verdict::Open(Reason::MayRaise { inputs: Some(inputs), .. }),
                ..,
            ) => self.result.trace = self.own_claim().and_then(|it| self.trace(&it, &inputs)),
            (
                Verdict::Open(Reason::Unsupported { .. } | Reason::Budget(Limit::Interrupted)),
                ..,
            ) => {}
            (Verdict::Open(reason), Some(claim), _, Some(report)) => {
                self.open(&claim, &reason, report, &hints)
            }
            _ => {}
        }
        let Catalogue { presenter, statements, .. } = self.catalogue;
        let lemmas = statements.iter().filter_map(|statement| match &statement.origin {
            Origin::Discovered(prop) => Some(&prop.as_ref()?.body),
            _ => None,
        });
        let stuck = match &self.result.outcome.verdict {
            Verdict::Open(Reason::Stuck(stuck)) => stuck.as_deref(),
            _ => None,
        };
        let Explanation { attempts, goals, branch, closest, .. } = &self.result;
        let branches = branch.iter().chain(closest);
        let steps = goals.iter().flat_map(|goal| &goal.steps).flat_map(|step| &step.case);
        let cases = stuck.into_iter().chain(attempts.iter().map(|it| &it.case)).chain(steps);
        let cases = cases.chain(branches.clone().map(|branch| &branch.case));
        let mut helpers = presenter.helpers_of(lemmas.chain(branches.flat_map(Branch::terms)));
        for helper in cases.flat_map(|case| &case.helpers) {
            helpers.extend((!helpers.contains(helper)).then(|| helper.clone()));
        }
        Explanation { statements, helpers, ..self.result }
    }

    /// A property that a recorded input refutes is never lowered by the run.
    fn own_claim(&self) -> Option<Claim> {
        let (env, id) = (self.review.prover.world.env, self.result.outcome.property);
        Claim::of_property(env, id.definition, env.func(&id.definition)?.props.get(id.index)?).ok()
    }

    /// Lists a hint, and returns its claim unless a test finds it wrong.
    fn admit(&mut self, hint: &Prop) -> Option<Claim> {
        let (env, definition) =
            (self.review.prover.world.env, self.result.outcome.property.definition);
        let claim = Claim::of_property(env, definition, hint).ok();
        let statement = match &claim {
            Some(claim) => self.catalogue.number(claim),
            None => self.catalogue.add(Origin::Discovered(Some(hint.clone())).into()),
        };
        let standing = self.standing(definition, hint);
        let is_plausible = matches!(standing, Standing::Tested);
        self.result.hints.push(Candidate { statement, standing, effect: Effect::None });
        claim.filter(|_| is_plausible)
    }

    fn proven(&mut self, proven: &Certified) {
        self.catalogue.derive(proven, self.inquiry.whole_tree);
        let statements = &self.catalogue.statements;
        let used: FxHashSet<_> =
            statements.iter().flat_map(|each| &each.proof).flat_map(|proof| &proof.uses).collect();
        for hint in self.result.hints.iter_mut().filter(|hint| used.contains(&hint.statement)) {
            (hint.standing, hint.effect) = (Standing::Proven, Effect::Used);
        }
        self.list_leaves(proven);
    }

    fn open(&mut self, claim: &Claim, reason: &Reason, mut report: Arc<Report>, hints: &[Claim]) {
        let (task, Inquiry { induct, budget, .. }) =
            (self.review.task(claim, self.review.work), self.inquiry);
        let induct = induct.filter(|binder| *binder < claim.variables().len());
        let (has_failed, Report { tests, depth, .. }) =
            (matches!(reason, Reason::Aborted(_)), &*report);
        let refutation = Some(Refutation { tests: *tests, depth: *depth }).filter(|_| *tests > 0);
        // A fault leaves no report, so the goal that meets it is asked again.
        if induct.is_some() || budget.is_some() || has_failed {
            match self.steered(&task, induct, budget) {
                Found::Proof(proof) => return self.adopt(&proof),
                Found::Nothing(steered) => report = steered,
                Found::Counterexample(_) => {}
            }
            if induct.is_some() && matches!(reason, Reason::Stuck(_) | Reason::Budget(_)) {
                self.result.outcome.verdict = Verdict::Open(self.review.reason(&report, claim));
            }
        }
        self.result.refutation = refutation;
        self.list_attempts(&report);
        let is_proven = |hint: &Claim| {
            report.proven.contains(hint.body()) || task.library.iter().any(|it| it.claim == *hint)
        };
        let (proven, open): (Vec<_>, Vec<_>) = hints.iter().cloned().partition(is_proven);
        let proven = self.catalogue.numbers(&proven);
        for hint in self.result.hints.iter_mut().filter(|hint| proven.contains(&hint.statement)) {
            hint.standing = Standing::Proven;
        }
        self.result.remedy = match reason {
            Reason::Termination(function) => self.descent(claim, *function),
            Reason::Aborted(_) | Reason::Disputed(_) => None,
            // The step that fails, with its case, is the whole story.
            _ if matches!(report.cause, Cause::Step(_)) => None,
            _ => {
                let remedy =
                    self.sufficient_hints(&task, &open).or_else(|| self.dependencies(&task));
                self.tell(&task, &report, remedy)
            }
        };
    }

    /// Searches again, by induction on one binder or with this resource limit for each step.
    fn steered(&self, task: &Task, induct: Option<usize>, budget: Option<u64>) -> Found {
        let (prover, step) =
            (self.review.prover, budget.map(|units| units / TUNING.units_per_work));
        let mut solver = prover.solver();
        let mut search = Search::new(prover.world, task.claim, task.library.clone(), &mut solver);
        for hint in &task.hints {
            let hint = search.state(hint);
            search.prove(hint, task.work / 2);
        }
        task.suggested.iter().for_each(|claim| _ = search.suggest(claim));
        search.steer(induct, step);
        let proof = search.prove(search.root, task.work + STEERED_STEPS * step.unwrap_or(0));
        let report = search.report();
        match proof.filter(|proof| proof.check(&mut solver).is_some()) {
            Some(proof) => Found::Proof(Arc::new(proof.under(task.claim.key()))),
            None => Found::Nothing(Arc::new(report)),
        }
    }

    /// Takes a proof that the run did not find.
    fn adopt(&mut self, proven: &Certified) {
        if let Some((proof, records)) = self.review.adopt(proven) {
            (self.result.outcome.verdict, self.result.records) = (Verdict::Proven(proof), records);
            self.proven(proven);
        }
    }
}
