//! Reads, elaborates and prints Oath source. Internal to oath, with no stable interface.
//!
//! Bytes become a [`Source`], whose [`Form`]s an [`Elaborator`] turns into the kernel's nameless
//! definitions. A [`Printer`] goes the other way. None of this is trusted: the kernel checks every
//! definition again. Call it on a thread with [`oath_kernel::lang::STACK_BYTES`] of stack.

mod diagnostic;
mod elaborate;
mod form;
mod names;
mod number;
mod order;
mod print;
mod reader;
mod rewrite;
mod source;
mod uses;
mod witness;

pub use diagnostic::Diagnostic;
pub use elaborate::{Elaborator, Property, expression, load, property};
pub use form::{Form, FormKind};
pub use names::{Constructor, Names, Naming};
pub use order::order;
pub use print::Printer;
pub use rewrite::outside;
pub use source::{MAX_SOURCE_BYTES, Source};
pub use witness::{value_to_term, witness, witness_from_terms};
