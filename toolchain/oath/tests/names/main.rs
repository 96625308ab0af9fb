//! A verdict is about what the author wrote, in the author's names.

mod datatypes;
mod lemmas;
mod outdated;
#[allow(dead_code)]
#[path = "../sandbox/mod.rs"]
mod sandbox;
#[allow(dead_code)]
#[path = "../shorthand/mod.rs"]
mod shorthand;
mod targets;

use sandbox::Sandbox;

fn with_files(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    files.iter().for_each(|(name, text)| sandbox.write(name, text));
    sandbox
}
