//! The search against real Z3: a few lines of Oath, and a verdict.

mod arithmetic;
mod contracts;
mod discovery;
mod induction;
mod items;
mod lending;
mod loops;
mod machines;
mod orders;
mod records;
mod refutation;
mod sizes;
mod support;
mod termination;
mod trees;
mod workers;
