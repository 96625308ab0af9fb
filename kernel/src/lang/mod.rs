//! The Oath language: its terms, their bytes, their types and their values.

mod hash;
mod term;

pub use hash::Hash;
pub use term::{Data, Def, Float, Func, Prim, Prop, Term, Ty};
