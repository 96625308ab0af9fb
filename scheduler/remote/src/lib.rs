//! Solver workers on other machines, reached through NATS JetStream. Internal to oath, with no
//! stable interface.
//!
//! The server keeps the queue, redelivers the goals of a worker that dies, and shares answers.

mod admit;
mod client;
mod link;
mod roster;
mod server;
mod wire;
mod worker;

pub use server::Server;
use wire::Job;
pub use worker::{Notice, Tally, Worker};

use std::sync::{Mutex, MutexGuard, PoisonError};

/// No lock here guards an invariant that a panic could break, so poison is ignored.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
