//! Compiles and runs Oath programs. Internal to oath, with no stable interface.
//!
//! An [`Entry`] is a function with a program's type. [`Project`] turns it into Rust and has Cargo
//! build that; [`interpret`] runs it at once. A [`Signature`] is a function over plain data, which a
//! [`Callable`] interprets and a [`Library`] compiles. All four use the files in `runtime/`, which
//! are compiled into this crate and copied into what it generates. No proof trusts any of this.

mod callable;
mod emit;
mod entry;
mod interpret;
mod library;
mod modules;
mod project;
mod provenance;
mod runtime;
mod schema;
mod signature;

pub use callable::Callable;
pub use entry::{Entry, EntryError, reached, text_type};
pub use interpret::{
    interpret,
    trial::{Exchange, Trial},
};
pub use library::{Export, Library, MARK};
pub use project::{BuildError, Project};
pub use provenance::{Exported, Manifest, ProvenanceError};
pub use runtime::{
    call::{Failure, MAX_ARGUMENT_BYTES},
    http,
    launch::Exit,
};
pub use signature::{Signature, SignatureError};
