//! Untrusted proof and counterexample search. Internal to oath, with no stable interface.
//!
//! [`prove`] schedules a whole request. For one property, `refute` looks for a counterexample and
//! `search` for a tactic, which `plan` expands for the kernel and `record` keeps for replay.

pub mod explain;
mod knots;
mod label;
mod outcome;
mod plan;
mod present;
mod proven;
mod record;
mod refute;
mod request;
mod run;
mod search;
mod solver;
mod timeline;

pub use label::{Labeller, Termination};
pub use outcome::*;
pub use present::Presenter;
pub use request::*;
pub use run::prove;
pub use timeline::{Span, Timeline};
