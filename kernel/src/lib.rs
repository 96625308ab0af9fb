//! The trusted kernel. Internal to oath, with no stable interface.
//!
//! A PROVEN rests on Z3, on the farm that carries its answers, and on these modules alone:
//!
//! - [`lang`]: terms, their bytes and hashes, the type checker and the evaluator.
//! - [`logic`]: the total, first-order logic that programs are lowered to, with definedness.
//! - [`proof`]: claims, the rules that turn a certificate into goals, and [`proof::Theorem`].
//! - [`smt`]: a goal's text in SMT-LIB.
//!
//! Nothing here reads, writes, spawns or searches. The only state is two tables that intern sorts
//! and functions by content.

pub mod lang;
pub mod logic;
pub mod proof;
pub mod smt;
