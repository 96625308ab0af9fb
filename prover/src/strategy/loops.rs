//! Proves a claim about a loop's first state from one about any state that an invariant allows.

use std::rc::Rc;

use oath_kernel::logic::Expr;
use oath_lemmas::contract::Looped;
use oath_lemmas::terms::claim_at;

use super::{Closing, Context, Lemma, Scheme, Statement, Step, Strategy};

pub struct Loops;

impl Strategy for Loops {
    fn propose(&self, goal: &Statement, context: &mut Context) -> Vec<Step> {
        if !context.is_dear || !goal.is_safe() {
            return Vec::new();
        }
        let own = Expr::vars(0, goal.claim.variables());
        let looped = context.explorer.looped(&goal.plain, &own, context.inventions);
        let step = |Looped { general, call, values }| {
            let mut scheme = Scheme::whole(goal.claim);
            scheme.lemmas.push(Lemma::about(&general, &call));
            scheme.branches[0].given.push(claim_at(&general, &values));
            Step::new("loops", 1, &Rc::new(scheme), Closing::Guesses)
        };
        looped.map(step).into_iter().collect()
    }
}
