//! From a claim and a plan to goals, and from their answers to a theorem.

mod claim;
mod goal;
mod induction;
mod plan;
mod theorem;
mod view;

pub use claim::Claim;
pub use goal::{Fact, Goal};
pub use induction::Order;
pub use plan::{Case, Encoding, Plan, Refusal, Source, Use};
pub use theorem::{Obligation, Theorem};
pub use view::View;
