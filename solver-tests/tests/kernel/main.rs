//! The kernel's goals, put to real Z3.

mod differential;
mod generate;
mod mutants;
mod primitives;
mod support;
mod traps;
mod unfold;
