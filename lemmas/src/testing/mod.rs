//! Fast, deterministic testing of formulas, to sift conjectures and to look for counterexamples.

mod distance;
mod hunt;
mod machine;
mod mutate;
mod program;
mod sample;
mod shrink;
mod stock;
mod table;

pub use hunt::Hunt;
pub use machine::{Machine, Val};
pub use program::Program;
pub use sample::{Rng, Sampler, small_int};
pub use shrink::shrink;
pub use table::{Rows, Tester};
