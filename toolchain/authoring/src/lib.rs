//! Mutants, and properties moved between functions. Internal to oath, with no stable interface.
//!
//! Everything here builds terms or evaluates them. Nothing reads a store or asks a solver.

mod claims;
mod mutants;
mod retype;
mod rewrite;
mod score;
mod trial;

pub use claims::{about, carrier, equivalence};
pub use mutants::{Mutant, mutants};
pub use retype::{Fit, fit, shape};
pub use score::{Score, score};
pub use trial::{Counterexample, Trial};
