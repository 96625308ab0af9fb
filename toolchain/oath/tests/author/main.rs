//! Written proofs, modules, the standard library and `init`, end to end, with real Z3.

mod carried;
mod init;
mod library;
mod modules;
#[allow(dead_code)]
#[path = "../sandbox/mod.rs"]
mod sandbox;
#[path = "../shorthand/mod.rs"]
mod shorthand;
mod vacuous;
mod written;

use sandbox::Sandbox;

/// A sandbox that holds these files.
fn holding(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    files.iter().for_each(|(name, text)| sandbox.write(name, text));
    sandbox
}
