//! Labels are earned: no edit of a store raises one, and no move loses a counterexample.

mod confinement;
mod edits;
mod moves;
mod rules;
#[allow(dead_code)]
#[path = "../sandbox/mod.rs"]
mod sandbox;
#[allow(dead_code)]
#[path = "../registry/server.rs"]
mod server;
#[path = "../shorthand/mod.rs"]
mod shorthand;
mod termination;

use sandbox::Sandbox;
use serde_json::{Value, json};
use shorthand::{bindings, put, run, with};

/// Passes its tests, and is false at one input that only the prover finds.
const TOLL: &str = "(defn toll [] [(n Int)] Int (* 9 (+ n 4))
  (prop misses [(n Int)] (not (== (toll n) 987654321))))";

const APP: &str = r#"(data List [a] (Nil) (Cons a (List a)))
(data Str [] (SNil) (SCons Int Str))
(defn app [] [(args (List Str))] Str (if (< 0 (toll 1)) "yes" "no"))"#;

/// A store in which `toll` is refuted and `app` calls it.
fn refuted() -> Sandbox {
    let sandbox = with(TOLL);
    run(&sandbox, "ls").prints("tested");
    run(&sandbox, "prove toll").exits(2);
    put(&sandbox, APP).exits(0);
    sandbox
}

/// What `get` says of `name`.
fn shown(sandbox: &Sandbox, store: &str, name: &str) -> Value {
    run(sandbox, &format!("get {name} --json --store {store}")).exits(0).json()
}

fn edit_meta(sandbox: &Sandbox, name: &str, edit: impl FnOnce(&mut Value)) {
    let file = format!("codebase/meta/{}.json", hash(sandbox, name));
    let mut meta = serde_json::from_str(&sandbox.read(&file)).unwrap();
    edit(&mut meta);
    sandbox.write(&file, meta.to_string());
}

fn hash(sandbox: &Sandbox, name: &str) -> String {
    shown(sandbox, "codebase", name)["hash"].as_str().unwrap().to_owned()
}

fn set_rules(sandbox: &Sandbox, store: &str, rules: Value) {
    sandbox.write(&format!("{store}/policy.json"), json!({"rules": rules}).to_string());
}
