//! The content-addressed store and its journal. Internal to oath, with no stable interface.
//!
//! A [`Store`] is a folder in upstream's layout, with our own [`notes`] beside it. Reading needs no
//! write permission. Every change goes through a [`Transaction`], which holds the store's lock.

mod check;
mod disk;
mod error;
mod excerpt;
mod index;
pub mod journal;
mod lock;
mod meta;
pub mod notes;
mod objects;
mod repair;
mod store;
mod transaction;
mod verdicts;

pub use check::{Findings, Problem};
pub use disk::{Disk, RealDisk};
pub use error::{Error, Result};
pub use excerpt::{Index, Pervasive};
pub use meta::{Guarantee, Level, Meta, Spelling};
pub use store::{Bindings, Store};
pub use transaction::{Receipt, Transaction};
