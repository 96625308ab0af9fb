//! Workers on other machines, reached through NATS JetStream.
//!
//! The server keeps the queue, redelivers the goals of a worker that dies, and shares answers.

mod admit;
mod client;
mod link;
mod roster;
mod server;
mod wire;
mod worker;

pub use admit::admits;
pub(crate) use client::{Client, Setback};
pub use server::Server;
pub(crate) use wire::Job;
pub use worker::{Notice, Tally, Worker};
