//! Workers on other machines, reached through NATS JetStream. Internal to oath, with no stable
//! interface.
//!
//! Tasks and results are plain bytes here. The server keeps the queue, and redelivers the task of a
//! worker that dies. A [`Worker`] gives each task to a [`searcher`], a process that it can stop.

mod client;
mod link;
mod roster;
pub mod searcher;
mod server;
mod wire;
mod worker;

pub use server::Server;
pub use wire::LONGEST_TASK;
pub use worker::{Notice, Tally, Worker};

use std::sync::{Mutex, MutexGuard, PoisonError};

/// No lock here guards an invariant that a panic could break, so poison is ignored.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
