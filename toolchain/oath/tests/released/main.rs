//! What release 0.1.0 wrote still opens whole, and its proofs replay with no search.
//!
//! The folder `0.1.0` is a project with a file of every format. That release's executable wrote all
//! but its sources and rules, with `ls.json` and `notes.json` as its own reading of the store. The
//! proofs use induction, a discovered lemma, a termination measure and laws of division. Never
//! write these files again with a later release.

#[allow(dead_code)]
#[path = "../sandbox/mod.rs"]
mod sandbox;
#[allow(dead_code)]
#[path = "../shorthand/mod.rs"]
mod shorthand;

use std::{fs, path::Path};

use sandbox::{Sandbox, workspace};
use serde_json::Value;
use shorthand::{bindings, run};

fn project() -> Sandbox {
    fn copy(sandbox: &Sandbox, root: &Path, folder: &Path) {
        for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            let name = path.strip_prefix(root).unwrap().to_str().unwrap();
            match path.is_dir() {
                true => copy(sandbox, root, &path),
                false => sandbox.write(name, fs::read(&path).unwrap()),
            }
        }
    }
    let (sandbox, root) = (Sandbox::new(), workspace().join("toolchain/oath/tests/released/0.1.0"));
    copy(&sandbox, &root, &root);
    sandbox
}

/// Later releases may add members.
#[track_caller]
fn assert_includes(now: &Value, then: &Value) {
    match (now, then) {
        (_, Value::Object(then)) => {
            then.iter().for_each(|(member, then)| assert_includes(&now[member], then));
        }
        (Value::Array(now), Value::Array(then)) if now.len() == then.len() => {
            now.iter().zip(then).for_each(|(now, then)| assert_includes(now, then));
        }
        _ => assert_eq!(now, then),
    }
}

#[track_caller]
fn assert_reads_as(sandbox: &Sandbox, line: &str, file: &str) {
    let then = serde_json::from_str(&sandbox.read(file)).unwrap();
    assert_includes(&run(sandbox, line).exits(0).json(), &then);
}

/// `ls` never searches, and the cache is empty, so each PROVEN is a replay.
#[test]
fn the_store_earns_every_label_again() {
    let sandbox = project();
    assert_reads_as(&sandbox, "ls --json", "ls.json");
    run(&sandbox, "doctor").exits(0).prints("no problems");
}

#[test]
fn the_store_keeps_its_places_counterexamples_hints_and_notes() {
    let sandbox = project();
    run(&sandbox, "get label").exits(0).prints("wrong.oath:1").prints("(n Int 233333323)");
    run(&sandbox, "hint").exits(0).prints("weight.adds").prints("(prop same");
    assert_reads_as(&sandbox, "note explain crates --json", "notes.json");
}

#[test]
fn the_proof_lock_replays_under_its_rules_and_waiver() {
    run(&project(), "check --frozen --no-cache --require-proven")
        .exits(0)
        .prints("6 proven")
        .prints("4 hold, 1 waived, 0 broken");
}

#[test]
fn the_evidence_verifies() {
    let verified = run(&project(), "evidence verify release.evidence --law oath.toml --json");
    assert_eq!(verified.exits(0).json()["verified"], true);
}

#[test]
fn the_bundle_imports_with_plans_that_replay() {
    let sandbox = project();
    run(&sandbox, "import unload.oathpkg --store new").exits(0).prints("4 proof plans");
    // With the verdicts on record, `get` replays the bundle's plans.
    sandbox.write("new/notes/verdicts.jsonl", sandbox.read("codebase/notes/verdicts.jsonl"));
    run(&sandbox, "get unload --store new").exits(0).prints("prop twice: proven");
}

#[test]
fn the_source_lock_clones_to_the_same_hashes() {
    let sandbox = project();
    run(&sandbox, "clone user.oath --from codebase --store new").exits(0);
    let lock: Value = serde_json::from_str(&sandbox.read("user.oath.lock")).unwrap();
    // In a project, its sources would be listed too.
    for file in ["oath.toml", "oath-proofs.lock"] {
        fs::remove_file(sandbox.path(file)).unwrap();
    }
    let mut cloned = bindings(&sandbox, "new");
    assert!(cloned.remove("load").is_some());
    assert_eq!(serde_json::json!(cloned), lock["dependencies"]);
}
