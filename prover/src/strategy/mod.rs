//! Strategies: values that propose ways to reduce a statement. They keep no state and run no solver.
//!
//! To add one, implement [`Strategy`] in a file of its own and list it in [`STRATEGIES`].

mod accumulator;
mod agreement;
mod bags;
mod builders;
mod clamps;
mod direct;
mod fuel;
mod heights;
mod induction;
mod listing;
mod loops;
mod measures;
mod phases;
mod reverse;
mod scheme;
mod sorted;
mod stages;
mod starts;
mod tables;
mod termination;
#[cfg(test)]
mod tests;
mod twins;
mod uniqueness;

use std::rc::Rc;

use oath_kernel::logic::Expr;
use oath_kernel::proof::{Arithmetic, Claim, View};
use oath_lemmas::conjecture::Explorer;
use oath_lemmas::invent::Inventions;
use oath_lemmas::terms::{callee, claim_at, is_builder, reachable, var_index, without_safety};
use oath_lemmas::tuning::{Manner, TUNING};

pub use induction::{alignment, scheme_for};
pub use scheme::{Branch, Hypothesis, Lemma, Scheme};
pub use termination::{descent_claims, rising_calls};

/// Every strategy, in the order that breaks ties in cost.
pub const STRATEGIES: [&dyn Strategy; 20] = [
    &tables::Tables,
    &direct::Direct,
    &bags::Bags,
    &uniqueness::Uniqueness,
    &sorted::Sorted,
    &listing::Listing,
    &heights::Heights,
    &builders::Builders,
    &agreement::Agreement,
    &phases::Phases,
    &accumulator::Accumulator,
    &starts::Starts,
    &fuel::Fuel,
    &clamps::Clamps,
    &reverse::Reverse,
    &twins::Twins,
    &loops::Loops,
    &stages::Stages,
    &induction::Induction,
    &termination::Termination,
];

/// Proposes ways to reduce a statement to cases.
pub trait Strategy {
    fn propose(&self, goal: &Statement, context: &mut Context) -> Vec<Step>;
}

/// A claim to prove.
pub struct Statement<'a> {
    pub claim: &'a Claim,
    /// Its formula with proven safety dropped and transparent calls unfolded.
    pub plain: Expr,
    /// The call that it was guessed as a contract of.
    pub subject: Option<&'a Expr>,
    /// Whether it was asked for. A guess was made where unfolding had already failed.
    pub is_stated: bool,
}

impl Statement<'_> {
    /// Whether every call in it is known to be safe.
    fn is_safe(&self) -> bool {
        without_safety(&self.plain) == self.plain
    }

    /// Whether it speaks of a builder on any arguments, which calls for unfolding and no induction.
    pub fn is_about_builder(&self) -> bool {
        let is_general = |call: &Expr| call.args().iter().all(|arg| var_index(arg).is_some());
        let is_recurring = |term: &Expr| {
            callee(term).is_some_and(|fun| {
                reachable([fun], TUNING.horizon).iter().any(|inner| inner.definition().recursive)
            })
        };
        self.plain.subterms().into_iter().any(|term| {
            is_general(term) && callee(term).is_some_and(is_builder) && !is_recurring(term)
        })
    }
}

/// What a strategy may consult.
pub struct Context<'a> {
    /// A strategy that restates the goal for summaries leaves it as it is for the other manners.
    pub manner: Manner,
    /// Whether the statement is worth proposals that take many tests.
    pub is_dear: bool,
    pub view: &'a View,
    pub inventions: &'a Inventions,
    pub explorer: &'a mut Explorer,
}

/// One way to prove a statement: a division into cases, and how each is to be closed.
#[derive(Clone)]
pub struct Step {
    /// The name under which a record keeps it.
    pub strategy: &'static str,
    /// Cheaper steps are taken first.
    pub cost: u32,
    pub scheme: Rc<Scheme>,
    pub closing: Closing,
    /// Whether each case is evaluated before it gets a dialogue. Where that is enough, it saves one.
    pub evaluates_first: bool,
    pub arithmetic: Arithmetic,
    /// The work after which it is put aside.
    pub work: u64,
    /// How often it has been taken before.
    pub tries: u32,
}

/// How the cases of a step are closed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Closing {
    /// By evaluating the whole claim, and one question to the solver.
    Evaluation,
    /// By instances of what is proven, up to this level.
    Instances(u8),
    /// By those and by guessed lemmas, which become statements of their own.
    Guesses,
}

impl Step {
    pub fn new(strategy: &'static str, cost: u32, scheme: &Rc<Scheme>, closing: Closing) -> Self {
        let work =
            if closing == Closing::Guesses { TUNING.guessing_work } else { TUNING.plain_work };
        Self {
            strategy,
            cost,
            scheme: scheme.clone(),
            closing,
            evaluates_first: false,
            arithmetic: Arithmetic::Opaque,
            work,
            tries: 0,
        }
    }

    /// Draws `goal` from `general`, which has these values for its variables beyond the goal's.
    fn from_general(
        strategy: &'static str,
        goal: &Statement,
        general: &Expr,
        values: Vec<Expr>,
    ) -> Self {
        let values = [Expr::vars(0, goal.claim.variables()), values].concat();
        let mut scheme = Scheme::whole(goal.claim);
        scheme.branches[0].given.push(claim_at(general, &values));
        Self::new(strategy, 1, &Rc::new(scheme), Closing::Guesses)
    }

    /// The scheme with what is proven at `cost`, and with guesses at `guessing_cost`.
    pub fn both(
        strategy: &'static str,
        scheme: Scheme,
        cost: u32,
        guessing_cost: u32,
    ) -> [Self; 2] {
        let scheme = Rc::new(scheme);
        [
            Self::new(strategy, cost, &scheme, Closing::Instances(TUNING.plain_reach)),
            Self::new(strategy, guessing_cost, &scheme, Closing::Guesses),
        ]
    }
}
