//! Tactics, the few choices behind a proof, and their expansion into the kernel's plans.

mod equations;
mod hypotheses;
mod planner;
mod schemes;
mod tactic;

pub use hypotheses::hypotheses;
pub use planner::{Planner, inlined_size};
pub use schemes::schemes;
pub use tactic::{CaseTactic, Leaf, Scheme, Style, Tactic, Tree};

/// How many functions around a claim are defined to the solver.
pub const HORIZON: usize = 200;
