//! Proves that functions terminate and never raise, so that their calls owe nothing.

use std::sync::Arc;

use oath_kernel::logic::{Expr, Fun, FunKind};
use oath_kernel::proof::{Claim, Order};
use oath_lemmas::terms::{distinct, functions, implication, reachable, var_index, without_safety};
use oath_lemmas::testing::Val;

use super::level::BRISK;
use super::{Search, measures};
use crate::plan::{CaseTactic, HORIZON, Scheme, Tree};
use crate::proven::Proven;

const MOST_MEASURES: usize = 3;
const TESTS: usize = 150;

/// Why a function's recursion ends.
#[derive(Clone)]
pub struct Descent {
    pub measure: Vec<Expr>,
    /// That each call lowers the measure.
    steps: Vec<Claim>,
}

impl Search<'_> {
    /// The totality of the functions whose safety `claim` or their equations mention, where proven.
    pub(super) fn totals_for(&mut self, claim: &Claim, depth: u8) -> Vec<Claim> {
        let (mut totals, mut pending) = (Vec::new(), functions(claim.body()));
        let mut next = 0;
        while let Some(&fun) = pending.get(next).filter(|_| next < HORIZON) {
            next += 1;
            if let FunKind::Safe(owner) = fun.kind()
                && Claim::total(*owner) != *claim
                && let Some(total) = self.total(*owner, depth)
            {
                totals.push(total.claim.clone());
                continue;
            }
            let definition = fun.definition();
            let mentioned = definition.body.iter().chain([&definition.guard]).flat_map(functions);
            pending = distinct(pending.into_iter().chain(mentioned));
        }
        totals
    }

    fn total(&mut self, fun: Fun, depth: u8) -> Option<Arc<Proven>> {
        let claim = Claim::total(fun);
        if let Some(known) = self.library.iter().find(|known| known.claim == claim).cloned() {
            if let Some(Order::Measure(measure)) = &known.tactic.scheme.order {
                self.measures
                    .insert(fun, Some(Descent { measure: measure.clone(), steps: Vec::new() }));
            }
            return Some(known);
        }
        if self.totals.get(&fun).is_some_and(|tried| *tried >= depth) {
            return None;
        }
        // Marked first, since a lemma on the way may mention the function again.
        self.totals.insert(fun, u8::MAX);
        let before = self.work();
        let proven = if !self.may_hold(&claim) {
            return None;
        } else if fun.definition().guard.as_bool() == Some(true) {
            self.ancestors.push(Claim::total(Fun::size(fun.result(), false)));
            let proven = self.prove(&claim, depth);
            self.ancestors.pop();
            proven
        } else {
            self.total_by_measure(fun, &claim, depth)
        };
        self.totals.insert(fun, depth);
        // A function that was hard to show total leaves the property its whole budget.
        if proven.is_some() {
            self.limit = self.limit.saturating_add(self.work() - before);
        }
        proven
    }

    fn total_by_measure(&mut self, fun: Fun, claim: &Claim, depth: u8) -> Option<Arc<Proven>> {
        let Descent { measure, steps } = self.descent(fun, depth)?;
        let guide = Some(fun.call(Expr::vars(0, fun.params())));
        let scheme = Scheme { order: Some(Order::Measure(measure)), tree: Tree::Leaf, guide };
        let mut attempt = self.direct(claim, depth).with_scheme(scheme);
        let lemmas =
            steps.into_iter().filter(|step| step.variables() == claim.variables()).collect();
        attempt.closed[0] = self.try_case(&mut attempt, 0, CaseTactic { style: BRISK, lemmas });
        let proven = self.close_with_library(&mut attempt)?;
        Some(self.adopt(proven))
    }

    /// A measure that each of the function's own calls is proven to lower.
    pub fn descent(&mut self, fun: Fun, depth: u8) -> Option<Descent> {
        if let Some(known) =
            self.measures.get(&fun).cloned().flatten().filter(|known| !known.steps.is_empty())
        {
            return Some(known);
        }
        let mut plausible = Vec::new();
        for measure in measures::candidates(fun) {
            let steps = steps(fun, &measure);
            if plausible.len() < MOST_MEASURES && steps.iter().all(|step| self.may_hold(step)) {
                plausible.push(Descent { measure, steps });
            }
        }
        self.ancestors.push(Claim::total(fun));
        // Nothing can be proven of the function or its callers yet, so no guess should name them.
        let callees = reachable([fun], HORIZON);
        let wide = self.explorer.narrow(|other| other != fun && callees.contains(&other));
        let found = (0..=depth).find_map(|depth| {
            plausible
                .iter()
                .find(|descent| descent.steps.iter().all(|step| self.prove(step, depth).is_some()))
        });
        let found = found.cloned();
        self.explorer.widen(wide);
        self.ancestors.pop();
        self.measures.insert(fun, found.clone());
        found
    }

    /// The first function that `claim` reaches whose recursion is not known to end.
    pub fn unending(&mut self, claim: &Claim) -> Option<Fun> {
        let reached = reachable(functions(claim.body()), HORIZON);
        let is_known = |fun: &Fun| self.measures.get(fun).is_some_and(Option::is_some);
        let owner = |fun: Fun| if let FunKind::Safe(owner) = fun.kind() { *owner } else { fun };
        reached
            .into_iter()
            .map(owner)
            .find(|fun| fun.definition().guard.as_bool().is_none() && !is_known(fun))
    }

    /// The functions that this search has found a measure for.
    pub fn measured(&self) -> Vec<Fun> {
        self.measures.iter().filter(|(_, descent)| descent.is_some()).map(|(fun, _)| *fun).collect()
    }

    /// Whether no test finds `claim` false. Its conditions need never be met.
    pub(super) fn may_hold(&mut self, claim: &Claim) -> bool {
        let tester = &mut self.explorer.tester;
        let (rows, program) =
            (tester.rows(claim.variables(), TESTS), tester.machine.compile(claim.body()));
        rows[..TESTS].iter().all(|row| tester.machine.run(&program, row) != Val::FALSE)
    }
}

/// For each self-call, the claim that it lowers `measure`. Its variables start with the parameters.
fn steps(fun: Fun, measure: &[Expr]) -> Vec<Claim> {
    let (params, order) = (Expr::vars(0, fun.params()), Order::Measure(measure.to_vec()));
    let step = |call: &oath_kernel::logic::SelfCall| {
        let formula = implication(&call.path, &order.below(&call.args, &params));
        let mut variables = fun.params().to_vec();
        let mut extra: Vec<Expr> = Vec::new();
        let body = formula.replace(&mut |term| {
            var_index(term).filter(|index| *index >= params.len())?;
            if !extra.contains(term) {
                extra.push(term.clone());
                variables.push(term.sort());
            }
            Some(Expr::var(
                params.len() + extra.iter().position(|known| known == term)?,
                term.sort(),
            ))
        });
        Claim::new(variables, body).expect("the variables were just numbered")
    };
    distinct(fun.definition().calls.iter().map(step))
}

impl Search<'_> {
    /// Whether `claim` is proven once its calls are taken to be safe, so that only safety is missing.
    pub fn holds_where_safe(&mut self, claim: &Claim) -> bool {
        self.limit = self.work() + super::LEVELS[0].work;
        let body = self.direct(claim, 0).body;
        let assumed = without_safety(&body);
        assumed != body
            && Claim::new(claim.variables().to_vec(), assumed)
                .and_then(|weaker| self.prove(&weaker, 0))
                .is_some()
    }
}
