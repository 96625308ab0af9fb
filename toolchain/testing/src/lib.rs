//! Deterministic property tests and confinement. Internal to oath, with no stable interface.

mod confinement;
mod generate;
mod run;
mod workers;

pub use confinement::{Confinement, ConfinementAnalysis};
pub use generate::{GenerateError, inputs};
pub use run::{CASES, Outcome, Run, Tested, Unevaluable};
pub use workers::parallel_map;
