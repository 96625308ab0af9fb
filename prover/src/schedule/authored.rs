//! What a written proof asks of the search: to close cases of the root that its author has chosen.

use std::sync::Arc;

use oath_kernel::logic::Expr;
use oath_kernel::proof::{Order, Rule};

use super::Search;
use crate::certificate::Certified;
use crate::state::Status;
use crate::strategy::{Closing, Scheme, Statement, Step, scheme_for};

/// How often a case may guess again, without the guesses that could not be proven.
const GUESSING_TRIES: u32 = 3;

impl Search<'_, '_> {
    /// Keeps the root from being worked on, guessed or assumed, all of which a false statement is spared.
    pub fn leave_root_to_author(&mut self) {
        self.graph.nodes[self.root].status = Status::False;
    }

    /// The root's induction in `order`, which follows `call` if one is given.
    pub fn author_scheme(&self, order: Option<Order>, call: Option<&Expr>) -> Scheme {
        let claim = &self.graph.nodes[self.root].claim;
        let goal =
            Statement { claim, plain: self.plain(self.root), subject: call, is_stated: true };
        order.and_then(|order| scheme_for(&goal, order)).unwrap_or_else(|| Scheme::whole(claim))
    }

    /// Makes the report speak only of the cases that follow.
    pub fn forget_open_cases(&mut self) {
        self.stuck = None;
        self.tried.clear();
    }

    /// The proof of `focus` in the one branch of `step`, once every lemma that it guesses is proven.
    pub fn close_for_author(&mut self, step: &Step, focus: &Expr) -> Option<Rule> {
        let (end, mut banned) = (self.work() + 2 * step.work, Vec::new());
        for tries in 0..if step.closing == Closing::Guesses { GUESSING_TRIES } else { 1 } {
            self.limit = end.min(self.work() + step.work);
            let rule = self
                .close(
                    self.root,
                    &Step { tries, ..step.clone() },
                    &step.scheme.branches[0],
                    focus,
                    &banned,
                    &[],
                )
                .ok()?;
            let needs = self.lemmas_in(&rule);
            let unproven = needs.into_iter().find(|need| {
                let left = end.saturating_sub(self.work());
                self.prove(*need, left.min(step.work)).is_none()
            });
            match unproven {
                Some(_) if self.work() >= end => break,
                Some(guess) => banned.push(guess),
                None => return Some(rule),
            }
        }
        None
    }

    /// The root's certificate, from a rule that joins the proofs of all its cases.
    pub fn author_certificate(&self, step: &Step, rule: &Rule) -> Arc<Certified> {
        self.certified(&self.graph.nodes[self.root].claim, step, rule)
    }
}
