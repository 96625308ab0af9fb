//! An open project, and all that can be done with it. Internal to oath, with no stable interface.
//!
//! A [`Workspace`] owns the sources, the store, the lock, the rules and the solvers. A front end
//! starts a [`Job`] in it and calls one of the [`operations`], which takes a plain request, sends
//! [`Event`]s to the job's listener and returns a plain result. Nothing here prints or reads flags.

#![allow(missing_docs, reason = "most members are those of the JSON that the manual describes")]

mod codebase;
mod counterexamples;
mod declarations;
pub mod editing;
mod error;
mod excerpt;
pub mod explaining;
pub mod files;
mod gate;
mod guarantees;
mod hints;
mod job;
pub mod last_run;
pub mod layout;
mod library;
mod memory;
pub mod operations;
mod origin;
mod outdated;
pub mod paths;
mod program;
mod project;
pub mod proving;
pub mod registry;
mod rules;
mod scratch;
mod snapshot;
mod solver;
mod sources;
mod stamp;
mod steps;
mod target;
mod testing;
mod vacuity;
mod witness;
pub mod words;
mod workspace;

pub use error::{Error, Result, SEE_DOCTOR};
pub use job::{Canceller, Event, Job, Progress};
pub use origin::OriginChoice;
pub use program::Program;
pub use solver::SolverSettings;
pub use sources::Input;
pub use workspace::{Settings, Workspace};
