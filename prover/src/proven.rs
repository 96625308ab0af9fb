//! A theorem with the tactic that made it.

use std::sync::Arc;

use oath_kernel::lang::Hash;
use oath_kernel::logic::{Fun, FunKind};
use oath_kernel::proof::{Claim, Refusal, Theorem};
use oath_lemmas::arithmetic::law;
use oath_lemmas::terms::{callee, functions};
use oath_scheduler::Answer;

use crate::plan::{Planner, Tactic, inlined_size};
use crate::solver::Solver;

/// A theorem, and all that is needed to earn it again.
#[derive(Clone, Debug)]
pub struct Proven {
    pub theorem: Theorem,
    pub claim: Claim,
    pub tactic: Tactic,
    /// One for each of the tactic's lemmas.
    pub lemmas: Vec<Arc<Proven>>,
    /// The solver's resource count for its own goals.
    pub cost: u64,
    /// The key of its record: the claim's for a property, and otherwise a hash of the whole proof.
    pub key: Hash,
}

impl Proven {
    /// Has the kernel check `tactic`, given a theorem for each of its lemmas.
    pub fn check(
        claim: &Claim,
        tactic: Tactic,
        lemmas: Vec<Arc<Self>>,
        solver: &mut Solver,
    ) -> Result<Self, Refusal> {
        let obligation = Planner::obligation(claim, &tactic)?;
        let goals = obligation.goals().iter().zip(&tactic.cases);
        let open = goals.filter(|(goal, _)| goal.conclusion.as_bool() != Some(true));
        let mut styles = open.map(|(_, case)| case.style).collect::<Vec<_>>().into_iter();
        let mut cost = 0;
        let theorems = lemmas.iter().map(|lemma| lemma.theorem.clone()).collect();
        let theorem = obligation.conclude(theorems, |goal| {
            let Some((answer, spent)) = styles.next().map(|style| solver.solve(goal, style)) else {
                return false;
            };
            cost += spent;
            matches!(answer, Answer::Unsat { .. })
        })?;
        Ok(Self { theorem, claim: claim.clone(), tactic, lemmas, cost, key: claim.key() })
    }

    /// Whether it is recorded under its claim, as a property is.
    pub fn is_property(&self) -> bool {
        self.key == self.claim.key()
    }

    /// Whether to offer it as a lemma. One that the solver finds again at once only adds noise.
    pub fn is_worth_offering(&self) -> bool {
        let is_transparent = |fun: &Fun| fun.definition().recursive || inlined_size(*fun).is_some();
        let is_immediate = self.tactic.scheme.order.is_none()
            && self.cost < 20_000
            && self
                .tactic
                .cases
                .iter()
                .all(|case| case.lemmas.iter().all(|lemma| law(lemma).is_some()))
            && self.is_property()
            && functions(self.claim.body()).iter().all(is_transparent);
        !is_immediate && self.total().is_none() && law(&self.claim).is_none()
    }

    /// The function whose totality it states, if that is what it states.
    pub fn total(&self) -> Option<Fun> {
        let FunKind::Safe(fun) = callee(self.claim.body())?.kind() else { return None };
        (self.claim == Claim::total(*fun)).then_some(*fun)
    }
}
