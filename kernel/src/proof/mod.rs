//! From a claim and a certificate to goals, and from their answers to a theorem.

mod case;
mod certificate;
mod claim;
mod evaluate;
mod goal;
mod induction;
mod theorem;
mod view;

pub use case::Case;
pub use certificate::{Arithmetic, Certificate, Instance, Refusal, Rule, Source};
pub use claim::Claim;
pub use evaluate::{EVALUATION_FUEL, evaluate};
pub use goal::Goal;
pub use induction::Order;
pub use theorem::{Obligation, Theorem};
pub use view::View;
