//! One induction on one claim: closing its cases with the lemmas at hand.

use std::sync::Arc;

use oath_kernel::logic::{Expr, Fun};
use oath_kernel::proof::{Claim, Source, View};
use oath_lemmas::arithmetic;
use oath_lemmas::relevance;
use oath_lemmas::terms::{distinct, functions, reachable};
use oath_scheduler::Answer;

use super::level::PATIENT;
use super::portfolio::portfolio;
use super::{Search, is_wrapper};
use crate::plan::{CaseTactic, HORIZON, Planner, Scheme, Style, Tactic, inlined_size, schemes};
use crate::proven::Proven;

const MOST_LEMMAS: usize = 24;

/// An induction, and the cases of it that are closed so far.
#[derive(Clone)]
pub struct Attempt {
    pub planner: Planner,
    /// The claim's formula, without the safety conditions that are proven.
    pub body: Expr,
    pub closed: Vec<Option<CaseTactic>>,
    /// Whether the solver's resources ended the last try, rather than its ideas.
    pub out_of_budget: bool,
    pub(super) recursive: bool,
    pub(super) nonlinear: bool,
}

impl Attempt {
    /// The open cases, last first: a step fails more often than a base.
    pub fn open(&self) -> Vec<usize> {
        (0..self.closed.len()).rev().filter(|at| self.closed[*at].is_none()).collect()
    }

    pub(super) fn with_scheme(&self, scheme: Scheme) -> Self {
        let Planner { claim, opaque, totals, .. } = &self.planner;
        let planner = Planner::new(claim, scheme, opaque.clone(), totals.clone());
        Self { closed: vec![None; planner.leaves.len()], planner, ..self.clone() }
    }
}

impl Search<'_> {
    /// The attempt without induction, then those with.
    pub(super) fn attempts(&mut self, claim: &Claim, depth: u8) -> Vec<Attempt> {
        let direct = self.direct(claim, depth);
        let measure = |fun: Fun| Some(self.measures.get(&fun)?.as_ref()?.measure.clone());
        let schemes =
            if direct.recursive { schemes(claim, &direct.body, &measure) } else { Vec::new() };
        let count =
            if self.ancestors.len() == 1 { self.level.schemes } else { self.level.schemes.min(3) };

        let inductions = schemes.into_iter().take(count).map(|scheme| direct.with_scheme(scheme));
        [direct.clone()].into_iter().chain(inductions).collect()
    }

    pub(super) fn direct(&mut self, claim: &Claim, depth: u8) -> Attempt {
        let totals = self.totals_for(claim, depth);
        let body = View::new(&[], &totals)
            .map_or_else(|_| claim.body().clone(), |mut view| view.apply(claim.body()));
        let world = reachable(functions(&body), HORIZON);
        let (inline, defined): (Vec<Fun>, Vec<Fun>) =
            world.iter().partition(|fun| inlined_size(**fun).is_some());
        let mut view =
            View::new(&inline, &totals).expect("only functions without recursion are inlined");
        let bodies = defined.iter().filter_map(|fun| fun.definition().body.as_ref());
        let is_nonlinear =
            |formula| view.apply(formula).subterms().into_iter().any(arithmetic::is_nonlinear);
        let (nonlinear, recursive) = (bodies.chain([&body]).any(is_nonlinear), !defined.is_empty());
        let mentioned = self.relevant(claim).into_iter().flat_map(|lemma| functions(lemma.body()));
        let mut opaque = distinct(
            mentioned.filter(|fun| recursive && inlined_size(*fun).is_some() && !is_wrapper(*fun)),
        );
        opaque.retain(|fun| oath_lemmas::terms::is_stored(*fun) && !fun.params().is_empty());
        let planner = Planner::new(claim, Scheme::default(), opaque, totals);
        Attempt { planner, body, closed: vec![None], out_of_budget: false, recursive, nonlinear }
    }

    /// The theorems worth offering to a goal of `claim`.
    pub(super) fn relevant(&self, claim: &Claim) -> Vec<Claim> {
        let useful: Vec<&Arc<Proven>> =
            self.library.iter().rev().filter(|known| known.is_worth_offering()).collect();
        let chosen = relevance::select(claim, useful.iter().map(|known| &known.claim), MOST_LEMMAS);
        chosen.into_iter().map(|at| useful[at].claim.clone()).collect()
    }

    /// Closes cases with what is proven, stopping at the first that stays open.
    pub(super) fn close_with_library(&mut self, attempt: &mut Attempt) -> Option<Proven> {
        for leaf in attempt.open() {
            if !self.close_case(attempt, leaf) {
                return None;
            }
        }
        self.conclude(attempt)
    }

    pub(super) fn close_case(&mut self, attempt: &mut Attempt, leaf: usize) -> bool {
        let (lemmas, is_property) =
            (self.relevant(&attempt.planner.claim), self.ancestors.len() == 1);
        for (nth, case) in
            portfolio(attempt, lemmas, self.level, is_property).into_iter().enumerate()
        {
            // When the first try drowns in instances, the lemmas may be what drowned it.
            let laws = case.lemmas.iter().filter(|lemma| arithmetic::law(lemma).is_some());
            let bare = CaseTactic { style: case.style, lemmas: laws.cloned().collect() };
            let is_crowded = is_property && bare.lemmas != case.lemmas;
            let mut closed = self.try_case(attempt, leaf, case.clone());
            if closed.is_none() && nth == 0 && attempt.recursive {
                if self.level.rank > 0 || (attempt.out_of_budget && !case.lemmas.is_empty()) {
                    closed = self.try_frugally(attempt, leaf, &case);
                }
                if closed.is_none() && is_crowded && attempt.out_of_budget {
                    closed = self.try_case(attempt, leaf, bare);
                }
            }
            if closed.is_some() {
                attempt.closed[leaf] = closed;
                return true;
            }
        }
        false
    }

    /// The case's tactic with only the lemmas that it needs, if the solver closes it.
    pub(super) fn try_case(
        &mut self,
        attempt: &mut Attempt,
        leaf: usize,
        case: CaseTactic,
    ) -> Option<CaseTactic> {
        if self.is_exhausted() {
            return None;
        }

        let core = self.core(attempt, leaf, &case)?;
        if core.len() == case.lemmas.len() {
            return Some(case);
        }
        // Fewer lemmas make fewer terms, so the smaller goal has to be checked in its turn.
        let patient =
            Style { patient: true, budget: case.style.budget.max(PATIENT.budget), ..case.style };
        let smaller = [case.style, patient].map(|style| CaseTactic { style, lemmas: core.clone() });
        smaller
            .into_iter()
            .find(|smaller| self.core(attempt, leaf, smaller).is_some())
            .or(Some(case))
    }

    fn core(
        &mut self,
        attempt: &mut Attempt,
        leaf: usize,
        case: &CaseTactic,
    ) -> Option<Vec<Claim>> {
        let (obligation, lemmas) = attempt.planner.partial(leaf, case).ok()?;
        let goal = &obligation.goals()[leaf];
        let (answer, cost) = self.solver.solve(goal, case.style);
        attempt.out_of_budget =
            matches!(answer, Answer::OutOfBudget | Answer::TimedOut | Answer::OutOfMemory);
        if let Some(log) = &mut self.log {
            let (planner, case, answer) = (attempt.planner.clone(), case.clone(), answer.clone());
            log.push(super::Asked { planner, leaf, case, answer, cost });
        }
        let Answer::Unsat { core } = answer else { return None };
        let is_quantified = goal.facts.iter().any(|fact| !fact.triggers.is_empty());
        let needed = goal.facts.iter().enumerate().filter_map(|(at, fact)| match fact.source {
            Source::Lemma(lemma) if !is_quantified || core.contains(&format!("u{at}")) => {
                Some(lemmas[lemma].clone())
            }
            _ => None,
        });
        Some(distinct(needed))
    }

    /// The theorem, once every case is closed by lemmas that are proven or are laws of arithmetic.
    pub(super) fn conclude(&mut self, attempt: &Attempt) -> Option<Proven> {
        let Planner { claim, scheme, opaque, totals, .. } = attempt.planner.clone();
        let cases = attempt.closed.iter().cloned().collect::<Option<_>>()?;
        let tactic = Tactic { scheme, opaque, totals, cases };
        // What is closed is finished, even when the budget has just run out.
        let limit = std::mem::replace(&mut self.limit, u64::MAX);
        let lemmas: Option<Vec<_>> =
            tactic.lemmas().iter().map(|lemma| self.prove(lemma, 0)).collect();
        self.limit = limit;
        Proven::check(&claim, tactic, lemmas?, &mut self.solver).ok()
    }
}
