//! Proves a claim about a pipeline from one about its later stages alone.
//!
//! One step of `(needs plan)` says little about `(shortfall (needs plan) pantry)`. So the first
//! stage becomes a variable, and the claim assumes of that only the few facts that tests call for.

use std::rc::Rc;

use oath_kernel::logic::Expr;
use oath_lemmas::conjecture::Staged;
use oath_lemmas::terms::claim_at;

use super::{Closing, Context, Scheme, Statement, Step, Strategy};

pub struct Stages;

impl Strategy for Stages {
    fn propose(&self, goal: &Statement, context: &mut Context) -> Vec<Step> {
        if !context.is_dear || !goal.is_safe() {
            return Vec::new();
        }
        let own = Expr::vars(0, goal.claim.variables());
        let staged = context.explorer.staged(&goal.plain, own.len(), context.inventions);
        let step = |Staged { general, stage, facts }| {
            let (mut scheme, values) = (Scheme::whole(goal.claim), [own, vec![stage]].concat());
            scheme.branches[0].given =
                facts.iter().chain([&general]).map(|it| claim_at(it, &values)).collect();
            Step::new("stages", 3, &Rc::new(scheme), Closing::Guesses)
        };
        staged.map(step).into_iter().collect()
    }
}
