//! A total, first-order logic, and the lowering of Oath into it.
//!
//! Every claim is read in one intended model:
//!
//! - A sort is the set of safe values of a type. Rat widens to the reals and an arrow to all
//!   functions, which only makes a claim stronger. No sort is empty.
//! - Division by zero and a field of the wrong constructor have some fixed, unknown value.
//! - A term lowers to a *value* and an *ok*. Where ok holds, the evaluator returns that value
//!   without raising, and every function inside the value is safe.
//! - A function's safety predicate is the least solution of `safe(x) = ok of the body`. The
//!   function equals its body where that holds, and everywhere if its recursion is structural.
//!   Where that recursion goes through a function such as `map`, the predicate also holds if the
//!   body is ok for all arguments once its self-calls are taken to be safe. An unsafe call of
//!   a function whose equation is guarded has one fixed value, whatever function it is passed.

mod builtin;
mod descent;
mod expr;
mod fold;
mod function;
mod lower;
mod meter;
mod op;
mod sort;
mod visits;

pub use descent::original;
pub use expr::Expr;
pub use function::{Definition, Fun, FunKind, SelfCall};
pub(crate) use lower::lower_property;
pub use lower::{Unsupported, lower_function};
pub(crate) use meter::{Meter, arithmetic_steps};
pub use op::Op;
pub use sort::{Shape, Sort};
