//! The axiom library and conjectures. Internal to oath, with no stable interface.
//!
//! All of it is untrusted: a mistake here loses a proof and cannot make a false one.

pub mod analogy;
pub mod arithmetic;
pub mod conjecture;
pub mod relevance;
pub mod stuck;
pub mod terms;
pub mod testing;
pub mod triggers;
