//! Reads, elaborates and prints Oath source. Internal to oath, with no stable interface.
//!
//! Bytes become a [`Source`], whose [`Form`]s an [`Elaborator`] turns into the kernel's nameless
//! definitions. A [`Printer`] goes the other way. The kernel checks every definition again, but only
//! this crate says what a name means, so a verdict rests on it too.
//! Call it on a thread with [`oath_kernel::lang::STACK_BYTES`] of stack.

mod declared;
mod diagnostic;
mod elaborate;
mod form;
mod format;
mod header;
pub mod library;
mod names;
mod number;
mod order;
mod print;
mod reader;
mod references;
mod reserved;
mod rewrite;
mod source;
mod typed;
mod uses;
mod witness;

pub use declared::DeclaredDatatype;
pub use diagnostic::{Diagnostic, Diagnostics};
pub use elaborate::{Elaborator, Property, declared_expression, expression, load, property};
pub use form::{Form, FormKind};
pub use format::{WIDTH, layout};
pub use names::{Constructor, Names, Naming, Scripts};
pub use order::{forms_of, order};
pub use print::Printer;
pub use references::{DeclaredType, Reference, References};
pub use reserved::is_operator;
pub use rewrite::outside;
pub use source::{MAX_SOURCE_BYTES, Source};
pub use typed::as_typed;
pub use witness::{value_to_term, witness, witness_from_terms};
