//! The registry, licences and executables, end to end.

mod executables;
#[allow(dead_code)]
#[path = "../sandbox/mod.rs"]
mod sandbox;

use sandbox::{Ran, Sandbox};

fn with(source: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    put(&sandbox, source).exits(0);
    sandbox
}

fn put(sandbox: &Sandbox, source: &str) -> Ran {
    sandbox.write("source.oath", source);
    run(sandbox, "put source.oath")
}

/// Runs a command line whose arguments hold no spaces.
fn run(sandbox: &Sandbox, line: &str) -> Ran {
    sandbox.oath(&line.split(' ').collect::<Vec<_>>())
}
