//! Short ways to fill a sandbox's store and to look at it.

use std::collections::BTreeMap;

use crate::sandbox::{Ran, Sandbox};

pub fn with(source: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    put(&sandbox, source).exits(0);
    sandbox
}

pub fn put(sandbox: &Sandbox, source: &str) -> Ran {
    sandbox.write("source.oath", source);
    sandbox.oath(&["put", "source.oath"])
}

/// Runs a command line whose arguments hold no spaces.
pub fn run(sandbox: &Sandbox, line: &str) -> Ran {
    sandbox.oath(&line.split(' ').collect::<Vec<_>>())
}

/// Each name's hash. Listing a store also checks it for damage.
pub fn bindings(sandbox: &Sandbox, store: &str) -> BTreeMap<String, String> {
    let listed = sandbox.oath(&["ls", "--json", "--store", store]).exits(0);
    listed
        .column("definitions", "name")
        .into_iter()
        .zip(listed.column("definitions", "hash"))
        .collect()
}
