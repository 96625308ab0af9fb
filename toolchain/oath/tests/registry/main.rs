//! The registry, licences and executables, end to end.

mod access;
#[cfg(feature = "nats")]
#[allow(dead_code)]
#[path = "../cluster/mod.rs"]
mod cluster;
mod executables;
mod policy;
mod publishing;
#[allow(dead_code)]
#[path = "../sandbox/mod.rs"]
mod sandbox;
mod server;

use std::collections::BTreeMap;

use sandbox::{Ran, Sandbox};

const DOUBLE: &str = "(defn double [] [(n Int)] Int (+ n n)
  (prop grows [(n Int)] (== (double (+ n 1)) (+ (double n) 2))))";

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

/// Each name's hash. Listing a store also checks it for damage.
fn bindings(sandbox: &Sandbox, store: &str) -> BTreeMap<String, String> {
    let listed = sandbox.oath(&["ls", "--json", "--store", store]).exits(0);
    listed
        .column("definitions", "name")
        .into_iter()
        .zip(listed.column("definitions", "hash"))
        .collect()
}
