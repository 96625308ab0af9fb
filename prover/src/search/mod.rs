//! The search for one claim's proof. Its budget is counted in work, so no clock decides it.

mod attempt;
mod discover;
mod guess;
mod level;
mod measures;
mod portfolio;
mod probe;
mod stuck;
mod totality;

use std::sync::Arc;

use oath_kernel::lang::Hash;
use oath_kernel::logic::{Expr, Fun, FunKind};
use oath_kernel::proof::Claim;
use oath_lemmas::conjecture::Explorer;
use oath_lemmas::terms::{callee, distinct, functions, is_literal, is_stored, reachable};
use oath_lemmas::{relevance, terms};
use rustc_hash::FxHashMap;

pub use attempt::Attempt;

pub use level::{LEVELS, Level};
pub use probe::Asked;

use crate::plan::inlined_size;
use crate::proven::Proven;
use crate::solver::Solver;

/// Evaluator steps to a unit of work.
pub const STEPS_PER_WORK: u64 = 40;
const LARGEST_SIGNATURE: usize = 20;

/// The state of the search for one property.
pub struct Search<'a> {
    pub solver: Solver<'a>,
    level: &'static Level,
    /// The work at which the claim in hand is given up.
    limit: u64,
    /// The theorems offered to the search, then those that it proved.
    library: Vec<Arc<Proven>>,
    explorer: Explorer,
    /// Authors' properties at other types, which may serve as lemmas once proven.
    pub analogues: Vec<Claim>,
    /// The claims whose proofs are waiting on the one in hand.
    ancestors: Vec<Claim>,
    /// For each claim that stayed open, the depth, the size of the library and the work allowed.
    failed: FxHashMap<Claim, (u8, usize, u64)>,
    /// How often a search has run out of its share of work, so that more might yet succeed.
    starved: usize,
    /// The depth at which each function's totality was last tried.
    totals: FxHashMap<Fun, u8>,
    /// For each function, the integers that its recursion lowers, if it is known to end.
    measures: FxHashMap<Fun, Option<totality::Descent>>,
    /// The first induction tried on the property itself, as far as it got.
    pub first_failure: Option<Attempt>,
    /// Each goal so far, if someone wants to know.
    pub log: Option<Vec<Asked>>,
}

impl<'a> Search<'a> {
    pub fn new(
        claim: &Claim,
        library: Vec<Arc<Proven>>,
        level: &'static Level,
        solver: Solver<'a>,
    ) -> Self {
        let own = reachable(functions(claim.body()), relevance::HORIZON);
        let from_lemmas = library.iter().flat_map(|lemma| functions(lemma.claim.body()));
        let mut signature = distinct(own.iter().copied().chain(from_lemmas));
        // A function that only renames another call adds no new terms.
        signature.retain(|fun| is_stored(*fun) && !fun.params().is_empty() && !is_wrapper(*fun));
        signature.truncate(LARGEST_SIGNATURE);
        let explorer = Explorer::new(signature, constants(claim));
        let (ancestors, failed, totals, measures) = Default::default();
        let limit = solver.work + level.work;
        Self {
            solver,
            level,
            limit,
            library,
            explorer,
            analogues: Vec::new(),
            ancestors,
            failed,
            starved: 0,
            totals,
            measures,
            first_failure: None,
            log: None,
        }
    }

    /// Proves `claim`, going one lemma deeper each time round.
    pub fn run(&mut self, claim: &Claim, hints: &[Claim], work: u64) -> Option<Arc<Proven>> {
        for hint in hints {
            self.limit = self.work() + work;
            (0..=self.level.depth).find_map(|depth| self.prove(hint, depth));
            self.first_failure = None;
        }
        self.limit = self.work() + work;
        let mut known = self.library.len();
        let mut depth = 0;
        while depth <= self.level.depth && !self.is_exhausted() {
            if let Some(proven) = self.prove(claim, depth) {
                return Some(proven);
            }
            // New lemmas change what is stuck, so the last depth is worth another round.
            depth +=
                u8::from(depth < self.level.depth || depth == 0 || self.library.len() == known);
            known = self.library.len();
        }
        None
    }

    pub fn work(&self) -> u64 {
        self.solver.work + self.explorer.tester.machine.work / STEPS_PER_WORK
    }

    pub fn is_exhausted(&self) -> bool {
        self.work() >= self.limit || self.solver.is_interrupted()
    }

    /// Proves `claim` with chains of at most `depth` new lemmas.
    pub fn prove(&mut self, claim: &Claim, depth: u8) -> Option<Arc<Proven>> {
        if let Some(known) = self.library.iter().find(|known| known.claim == *claim) {
            return Some(known.clone());
        }
        let (known, allowance) = (self.library.len(), self.limit.saturating_sub(self.work()));
        let tried = self.failed.get(claim).is_some_and(|&(deep, then, allowed)| {
            deep >= depth && then == known && allowed >= allowance / 2
        });
        if tried || self.ancestors.contains(claim) || self.is_exhausted() {
            let was_starved =
                self.failed.get(claim).is_some_and(|(.., allowed)| *allowed < u64::MAX);
            self.starved += usize::from(was_starved || self.is_exhausted());
            return None;
        }
        self.ancestors.push(claim.clone());
        let starved = self.starved;
        let proven = self.attack(claim, depth);
        self.starved += usize::from(self.is_exhausted());
        self.ancestors.pop();
        match proven {
            Some(proven) => Some(self.adopt(proven)),
            None => {
                let allowed = if self.starved > starved { allowance } else { u64::MAX };
                self.failed.insert(claim.clone(), (depth, known, allowed));
                None
            }
        }
    }

    fn attack(&mut self, claim: &Claim, depth: u8) -> Option<Proven> {
        let mut attempts = self.attempts(claim, depth);
        for attempt in &mut attempts {
            if let Some(proven) = self.close_with_library(attempt) {
                return Some(proven);
            }
        }
        if self.ancestors.len() == 1 && self.first_failure.is_none() {
            self.first_failure = attempts.get(1).or(attempts.first()).cloned();
        }
        let depth = depth.checked_sub(1).filter(|_| attempts[0].recursive)?;
        attempts.truncate(1 + self.level.guided_schemes);
        // The best induction asks for the most elementary lemmas, so it goes first. That a call
        // descends, though, is a matter of what the callees do.
        let parent = self.ancestors.iter().rev().nth(1).and_then(|parent| callee(parent.body()));
        let is_descent = parent.is_some_and(|fun| matches!(fun.kind(), FunKind::Safe(_)));
        if attempts.len() > 1 && !is_descent {
            attempts.swap(0, 1);
        }
        let mut spare = Vec::new();
        let (limit, count) = (self.limit, attempts.len());
        let proven = attempts.iter_mut().enumerate().find_map(|(nth, attempt)| {
            // The wrong induction must leave something for the right one.
            let has_rival = nth == 0 && count > 2;
            self.limit =
                if has_rival { limit - limit.saturating_sub(self.work()) / 3 } else { limit };
            let proven = self.close_with_conjectures(attempt, depth, &mut spare);
            self.starved += usize::from(self.is_exhausted());
            proven
        });
        self.limit = limit;
        if proven.is_none() && depth > 0 {
            self.explore(spare, depth - 1);
        }
        proven
    }

    /// Adds a theorem to the library, under a key that names its whole proof.
    fn adopt(&mut self, mut proven: Proven) -> Arc<Proven> {
        proven.key = Hash::of(crate::record::encode(&proven, None).to_string().as_bytes());
        let proven = Arc::new(proven);
        self.library.push(proven.clone());
        proven
    }
}

/// Whether `fun` only puts other functions together, with no test of its own.
fn is_wrapper(fun: Fun) -> bool {
    let is_plain =
        |body: &Expr| body.subterms().iter().all(|term| *term.op() != oath_kernel::logic::Op::Ite);
    let calls_recursion =
        |body: &Expr| functions(body).iter().any(|inner| inner.definition().recursive);
    inlined_size(fun).is_some()
        && fun
            .definition()
            .body
            .as_ref()
            .is_some_and(|body| is_plain(body) && calls_recursion(body))
}

/// The numbers that the claim and its functions mention.
pub fn constants(claim: &Claim) -> Vec<Expr> {
    let reached = reachable(functions(claim.body()), relevance::HORIZON);
    let bodies = reached.iter().filter_map(|fun| fun.definition().body.as_ref());
    let parts = [claim.body()].into_iter().chain(bodies).flat_map(Expr::subterms);
    let mut found =
        terms::distinct(parts.filter(|term| is_literal(term) && term.as_bool().is_none()).cloned());
    found.truncate(64);
    found
}
