//! Other programs call Oath functions: by `oath call`, through a library, and over HTTP.

mod call;
mod handlers;
mod libraries;
#[allow(dead_code)]
#[path = "../sandbox/mod.rs"]
mod sandbox;
#[allow(dead_code)]
#[path = "../shorthand/mod.rs"]
mod shorthand;

use shorthand::{put, run, with};
