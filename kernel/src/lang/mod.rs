//! The Oath language: its terms, their bytes, their types and their values.

mod check;
mod decode;
mod encode;
mod env;
mod eval;
mod hash;
mod prim;
mod term;
mod value;
mod walk;

pub use check::TypeError;
pub use decode::DecodeError;
pub use env::{Env, byte_list, list_hash};
pub use eval::{EvalError, FUEL, MAX_DEPTH, eval};
pub use hash::Hash;
pub use term::{Data, Def, Float, Func, Prim, Prop, PropertyId, Term, Ty};
pub use value::{Closure, DataValue, Generated, Value};

/// The stack a thread needs to walk, evaluate or drop anything within the limits.
/// It is address space: only the pages that a deep term touches take memory.
pub const STACK_BYTES: usize = 1 << 30;

/// How deeply terms may nest. A list or string literal nests once for each item.
pub const MAX_NESTING: usize = 250_000;

/// The most nodes in one type, since substitution can double a type at every step.
pub const MAX_TYPE_SIZE: usize = 10_000;

/// The most type nodes built to check one body or property, which bounds the memory it takes.
pub const MAX_TYPE_WORK: usize = 20_000_000;

/// The most bits in either half of a rational literal, since reducing one takes quadratic time.
pub const MAX_RAT_BITS: u64 = 100_000;
