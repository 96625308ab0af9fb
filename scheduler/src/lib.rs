//! The solver farm and its goal cache. Internal to oath, with no stable interface.
//!
//! Text goes in and an answer comes out; nothing here knows about Oath. A [`Farm`] looks a
//! [`Query`] up in its cache, or else gives it to a lane, which keeps Z3 processes warm. It can also
//! hand a whole search, as bytes, to [`workers`] elsewhere.

mod cache;
mod config;
pub mod confined;
mod database;
mod dialect;
mod dialogue;
mod farm;
mod lane;
mod ownership;
mod pool;
mod process;
mod query;
mod record;
mod reply;
mod script;
mod second;
mod sexp;
mod transcript;
pub mod upkeep;
pub mod workers;

pub use config::{Config, Error, default_cache_dir, find_solver};
pub use dialogue::{Dialogue, Round};
pub use farm::{Farm, Stats};
pub use ownership::private_folder;
pub use process::group_leader;
pub use query::{Answer, Query, Reply};
pub use second::{Opinion, SecondSolver};
pub use sexp::Sexp;
pub use transcript::Transcript;

use std::sync::{Mutex, MutexGuard, PoisonError};

/// No lock here guards an invariant that a panic could break, so poison is ignored.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
