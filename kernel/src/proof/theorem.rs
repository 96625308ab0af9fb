//! Theorems, and the only two ways to make one.

use std::sync::Arc;

use super::goal::goals;
use super::{Claim, Goal, Plan, Refusal};
use crate::lang::{Env, EvalError, Hash, Prop, Value, eval};

/// Something proven. It holds the theorems that it rests on, so they cannot rest on it.
#[derive(Clone, Debug)]
pub struct Theorem(Arc<Evidence>);

#[derive(Debug)]
enum Evidence {
    Solved { claim: Claim, lemmas: Vec<Theorem> },
    Evaluated { definition: Hash, prop: Prop },
}

/// A claim whose plan the kernel has accepted, and the goals that remain.
#[derive(Debug)]
pub struct Obligation {
    claim: Claim,
    lemmas: Vec<Claim>,
    goals: Vec<Goal>,
}

impl Obligation {
    /// Applies the plan's rules.
    pub fn new(claim: &Claim, plan: &Plan) -> Result<Self, Refusal> {
        Ok(Self { claim: claim.clone(), lemmas: plan.lemmas.clone(), goals: goals(claim, plan)? })
    }

    /// The goals, in the order of the plan's cases.
    pub fn goals(&self) -> &[Goal] {
        &self.goals
    }

    /// The theorem, given one for each of the plan's lemmas, in order.
    ///
    /// `is_unsat` is trusted: it says whether the solver refuted the goal's text.
    pub fn conclude(
        self,
        lemmas: Vec<Theorem>,
        mut is_unsat: impl FnMut(&Goal) -> bool,
    ) -> Result<Theorem, Refusal> {
        if !lemmas.iter().map(Theorem::claim).eq(self.lemmas.iter().map(Some)) {
            return Err(Refusal::UnprovenLemma);
        }
        if !self.goals.iter().all(|goal| goal.conclusion.as_bool() == Some(true) || is_unsat(goal))
        {
            return Err(Refusal::OpenGoal);
        }
        Ok(Theorem(Arc::new(Evidence::Solved { claim: self.claim, lemmas })))
    }
}

impl Theorem {
    /// Runs a property that uses none of its binders. `None` means that it uses one, or is false.
    pub fn by_evaluation(
        env: &Env,
        definition: Hash,
        prop: &Prop,
        fuel: u64,
    ) -> Result<Option<Self>, EvalError> {
        let holds = env.type_of(&prop.body, Some(definition), &[]).is_ok()
            && matches!(eval(env, &prop.body, Some(definition), &[], fuel)?, Value::Bool(true));
        Ok(holds.then(|| Self(Arc::new(Evidence::Evaluated { definition, prop: prop.clone() }))))
    }

    /// Whether this theorem is exactly what PROVEN means for `prop` of `definition`.
    pub fn establishes(&self, env: &Env, definition: Hash, prop: &Prop) -> bool {
        match &*self.0 {
            Evidence::Solved { claim, .. } => {
                // The lowering is faithful only to terms that the gate would admit.
                env.check_prop(prop, env.func(&definition).map(|_| definition)).is_ok()
                    && Claim::of_property(env, definition, prop).is_ok_and(|own| own == *claim)
            }
            Evidence::Evaluated { definition: run, prop: found } => {
                *run == definition && found == prop
            }
        }
    }

    /// What it says, unless it was made by evaluation.
    pub fn claim(&self) -> Option<&Claim> {
        match &*self.0 {
            Evidence::Solved { claim, .. } => Some(claim),
            Evidence::Evaluated { .. } => None,
        }
    }

    /// The theorems that it uses directly.
    pub fn lemmas(&self) -> &[Self] {
        match &*self.0 {
            Evidence::Solved { lemmas, .. } => lemmas,
            Evidence::Evaluated { .. } => &[],
        }
    }
}
