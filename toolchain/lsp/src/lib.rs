//! The language server. Internal to oath, with no stable interface.
//!
//! One thread reads the sources after each edit and answers requests. Proofs run in a `prover`
//! process, which an edit ends. Names are followed in an `outline` of the text, so that they can
//! be while the text has errors.

mod document;
mod navigation;
mod outline;
mod project;
mod prover;
mod requests;
mod scopes;
mod server;
mod sketch;

pub use prover::{MARK, answer};
pub use server::serve;
