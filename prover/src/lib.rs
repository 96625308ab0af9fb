//! Untrusted proof and counterexample search. Internal to oath, with no stable interface.
//!
//! [`prove`] takes a whole request through rounds (`run`). For one property, `refute` looks for a
//! counterexample, and `schedule` works on a goal graph (`state`): a `strategy` divides a statement
//! into cases, and `instantiate` closes each. The result is a `certificate` for the kernel, or
//! a report of what stayed open, which [`explain`] reads.

mod certificate;
pub mod explain;
mod instantiate;
mod knots;
mod label;
mod outcome;
mod present;
mod proof;
mod refute;
mod request;
mod run;
mod schedule;
mod solver;
mod state;
mod strategy;
mod timeline;
mod written;

pub use label::{Labeller, Termination};
pub use outcome::*;
pub use present::Presenter;
pub use proof::Proof;
pub use request::*;
pub use run::{Lending, LoggedTurn, SEARCH_VERSION, Searcher, TurnLog, Unsearched, prove};
pub use timeline::{Span, Timeline};
pub use written::{FailedStep, StepFault, Unused};
