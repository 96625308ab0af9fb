//! Theorems, and the only two ways to make one.

use std::sync::Arc;

use oath_receipt::Unsat;

use super::goal::goals;
use super::{Certificate, Claim, Goal, Refusal};
use crate::lang::{Env, EvalError, Hash, Prop, Value, eval};

/// Something proven. It holds the theorems that it rests on, so they cannot rest on it.
#[derive(Clone, Debug)]
pub struct Theorem(Arc<Evidence>);

#[derive(Debug)]
enum Evidence {
    Solved { claim: Claim, lemmas: Vec<Theorem> },
    Evaluated { definition: Hash, prop: Prop },
}

/// A claim whose certificate the kernel has accepted, and the goals that remain.
#[derive(Debug)]
pub struct Obligation {
    claim: Claim,
    lemmas: Vec<Claim>,
    goals: Vec<Goal>,
}

impl Obligation {
    /// Applies the certificate's rules.
    pub fn new(claim: &Claim, certificate: &Certificate) -> Result<Self, Refusal> {
        let goals = goals(claim, certificate)?;
        Ok(Self { claim: claim.clone(), lemmas: certificate.lemmas.clone(), goals })
    }

    /// The goals, in the order of the certificate's leaves.
    pub fn goals(&self) -> &[Goal] {
        &self.goals
    }

    /// The theorem, given one for each of the certificate's lemmas, in order. `solve` is given
    /// each goal with its text.
    pub fn conclude(
        self,
        lemmas: Vec<Theorem>,
        mut solve: impl FnMut(&Goal, &str) -> Option<Unsat>,
    ) -> Result<Theorem, Refusal> {
        if !lemmas.iter().map(Theorem::claim).eq(self.lemmas.iter().map(Some)) {
            return Err(Refusal::UnprovenLemma);
        }
        for goal in self.goals.iter().filter(|goal| !goal.is_evident()) {
            let text = goal.script().text;
            solve(goal, &text).filter(|unsat| unsat.answers(&text)).ok_or(Refusal::OpenGoal)?;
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
