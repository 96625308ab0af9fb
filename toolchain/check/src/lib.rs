//! The proof lock and the regression report. Internal to oath, with no stable interface.
//!
//! A [`Survey`] describes the sources as they are, a [`Lock`] as they were, and a [`Report`] the
//! difference. Nothing here runs a solver or touches a file.

mod baseline;
mod calls;
mod fingerprint;
mod guard;
pub mod lock;
pub mod render;
mod report;
pub mod shard;
mod survey;

pub use baseline::Baseline;
pub use calls::{Calls, Supply, each_typed};
pub use fingerprint::{meaning, promise, skeleton};
pub use guard::guard_never_holds;
pub use lock::Lock;
pub use report::*;
pub use survey::{Definition, Id, Origin, Property, Survey};
