//! Fast, deterministic testing of formulas, to sift conjectures and to look for counterexamples.

mod machine;
mod program;
mod sample;
mod shrink;
mod table;

pub use machine::{Machine, Val};
pub use program::Program;
pub use sample::{Rng, Sampler};
pub use shrink::shrink;
pub use table::{Rows, Tester};
