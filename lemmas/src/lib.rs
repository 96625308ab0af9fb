//! Which lemmas bear on a goal, and conjectures worth trying. Internal to oath, with no stable
//! interface.
//!
//! Nothing here is trusted, and nothing here runs a solver.

pub mod analogy;
pub mod conjecture;
pub mod contract;
pub mod invent;
pub mod relevance;
pub mod roles;
pub mod run;
pub mod stuck;
pub mod terms;
pub mod testing;
pub mod tuning;

use oath_kernel::logic::Expr;

/// A solver's model of a case that stayed open. It is silent on terms that the solver never saw.
pub trait Oracle {
    /// The value of a formula.
    fn truth(&self, formula: &Expr) -> Option<bool>;
    /// The value of an Int term.
    fn number(&self, term: &Expr) -> Option<i64>;
}

/// The oracle that knows nothing.
pub struct Silent;

impl Oracle for Silent {
    fn truth(&self, _: &Expr) -> Option<bool> {
        None
    }

    fn number(&self, _: &Expr) -> Option<i64> {
        None
    }
}
