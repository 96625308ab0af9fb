//! Rewrites an open case as far as it goes, to see what is left of it.

mod linear;
mod rewrite;
mod split;

pub use linear::normalise;
pub use rewrite::{Rewriter, Rule};
pub use split::{Clause, Role, stuck_clauses};
