//! The proof lock and the regression report. Internal to oath, with no stable interface.
//!
//! A [`Survey`] describes the sources as they are, and a [`Lock`] as they were. The [`Gate`] compares
//! them, and a [`Report`] holds the difference. Nothing here runs a solver or touches a file.

mod baseline;
mod calls;
mod compare;
mod fingerprint;
mod guard;
mod implication;
mod judge;
pub mod lock;
mod promise;
pub mod render;
mod report;
mod rewrite;
pub mod shard;
mod survey;

pub use baseline::Baseline;
pub use calls::{Calls, Supply, each_typed};
pub use compare::{Oracle, constructor_change};
pub use fingerprint::{meaning, promise, skeleton};
pub use guard::{guard_never_holds, inner_guard_never_holds};
pub use implication::{Instances, implication, same_results};
pub use judge::{Checked, Gate, Judgement};
pub use lock::Lock;
pub use promise::{Promise, Specs};
pub use report::*;
pub use rewrite::from_outside;
pub use survey::{Definition, Id, Origin, Property, Survey};
