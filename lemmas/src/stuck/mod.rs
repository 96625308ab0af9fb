//! Simplifies a case as a person would, to see what is left when it does not close.

mod linear;
mod rewrite;
mod split;

pub use rewrite::{Rewriter, Rule};
pub use split::{Clause, Role, stuck_clauses};
