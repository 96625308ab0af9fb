//! What a running program needs. A built program gets only the files that it uses.

pub mod call;
pub mod digest;
pub mod emit;
pub mod env;
pub mod error;
pub mod exchange;
pub mod fetch;
pub mod fields;
pub mod http;
pub mod json_in;
pub mod json_out;
pub mod launch;
pub mod number;
pub mod prim;
pub mod readfile;
pub mod serve;
pub mod setting;
pub mod shape;
pub mod stack;
pub mod value;
pub mod workers;

/// Only a library has these. They are compiled here so that they are checked and linted.
#[cfg(test)]
#[allow(dead_code)]
#[path = "."]
mod library {
    use super::{call, error, number, shape, stack, value};

    mod data;
    mod foreign;
    mod int;
    mod link;
    mod real;
    mod serial;
}
