//! Compiles and runs Oath programs. Internal to oath, with no stable interface.
//!
//! An [`Entry`] is a function with a program's type. [`Project`] turns it into Rust and has Cargo
//! build that; [`interpret`] runs it at once. Both use the files in `runtime/`, which are compiled
//! into this crate and copied into each project. None of this is trusted by any proof.

mod emit;
mod entry;
mod interpret;
mod project;
mod provenance;
mod runtime;

pub use entry::{Entry, EntryError, text_type};
pub use interpret::interpret;
pub use project::{BuildError, Project};
pub use provenance::{Manifest, ProvenanceError};
pub use runtime::{http, launch::Exit};
