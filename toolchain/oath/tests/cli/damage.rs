//! Damage is named, never hidden, and repaired where it can be.

use serde_json::{Value, json};

use crate::{hash, names, sandbox::Sandbox, with_lists};

fn truncate(sandbox: &Sandbox, file: &str) {
    let bytes = std::fs::read(sandbox.path(file)).unwrap();
    sandbox.write(file, &bytes[..bytes.len() - 9]);
}

#[track_caller]
fn assert_named_then_repaired(sandbox: &Sandbox, problem: &str) {
    sandbox.oath(&["ls"]).exits(1).complains(problem);
    sandbox.oath(&["doctor"]).exits(1).prints(problem).prints("next: oath doctor --repair");
    sandbox.oath(&["doctor", "--repair"]).exits(0).prints("repaired");
    sandbox.oath(&["doctor"]).exits(0).prints("no problems");
}

#[test]
fn a_truncated_object_stops_what_needs_it_until_it_is_put_again() {
    let sandbox = with_lists();
    truncate(&sandbox, &format!("codebase/objects/{}.bin", hash(&sandbox, "length")));
    let listed = sandbox.oath(&["ls", "--json"]).exits(1).complains("length: objects/");
    assert_eq!(listed.column("definitions", "kind"), ["data", "damaged", "damaged"]);
    for args in [
        &["get", "append"][..],
        &["prove", "--all"],
        &["prove", "append.right-unit"],
        &["eval", "(length (list 1))"],
    ] {
        sandbox.oath(args).exits(1).complains("does not match its hash").complains("oath doctor");
    }
    sandbox.oath(&["eval", "(list 1)"]).exits(0);
    sandbox.oath(&["doctor", "--repair"]).exits(1).prints("next: oath put lists.oath");
    sandbox.oath(&["put", "lists.oath"]).exits(0);
    sandbox.oath(&["doctor"]).exits(0);
}

#[test]
fn truncated_metadata_comes_back_with_its_verdicts() {
    let sandbox = with_lists();
    sandbox.oath(&["prove", "lists.oath", "subtle.oath"]).exits(2);
    let show = || ["List", "append", "fee"].map(|name| sandbox.oath(&["get", name]).exits(0).out);
    let before = show();
    for hash in ["List", "append", "fee"].map(|name| hash(&sandbox, name)) {
        truncate(&sandbox, &format!("codebase/meta/{hash}.json"));
    }
    assert_named_then_repaired(&sandbox, "append: meta/");
    assert_eq!(show(), before);
}

#[test]
fn a_torn_journal_stops_writers_until_it_is_repaired() {
    let sandbox = with_lists();
    truncate(&sandbox, "codebase/log.jsonl");
    let torn = sandbox.read("codebase/log.jsonl");
    for args in [&["put", "subtle.oath"][..], &["prove", "--all"], &["log"]] {
        sandbox.oath(args).exits(1).complains("ends in the middle of a line");
    }
    assert_eq!(sandbox.read("codebase/log.jsonl"), torn);
    assert_named_then_repaired(&sandbox, "log.jsonl ends in the middle of a line");
    sandbox.oath(&["put", "subtle.oath"]).exits(0);
    assert_eq!(names(&sandbox), ["List", "append", "fee", "length"]);
}

#[test]
fn unreadable_names_are_never_taken_for_none() {
    let sandbox = with_lists();
    truncate(&sandbox, "codebase/names.json");
    sandbox.oath(&["put", "subtle.oath"]).exits(1).complains("names.json cannot be read");
    assert_named_then_repaired(&sandbox, "names.json cannot be read");
    assert_eq!(names(&sandbox), ["List", "append", "length"]);
}

#[test]
fn metadata_edited_to_say_proven_fools_nothing() {
    let sandbox = with_lists();
    sandbox.oath(&["put", "subtle.oath"]).exits(0);
    let file = format!("codebase/meta/{}.json", hash(&sandbox, "fee"));
    let forge = || {
        let mut meta: Value = serde_json::from_str(&sandbox.read(&file)).unwrap();
        (meta["guarantee"], meta["proven_props"]) =
            (json!({"level": "proven", "cases": 200, "proven": 1}), json!([0]));
        sandbox.write(&file, meta.to_string());
    };
    forge();
    assert!(!sandbox.oath(&["ls"]).out.contains("PROVEN"));
    assert_named_then_repaired(&sandbox, "fee: its metadata claims a proof");

    // Without the notes, it is like any claim that another program made.
    forge();
    std::fs::remove_dir_all(sandbox.path("codebase/notes")).unwrap();
    sandbox.oath(&["ls"]).exits(0).prints("[not yet re-proven here]");
    sandbox.oath(&["prove", "fee"]).exits(2);
    sandbox.oath(&["ls"]).exits(0).prints("FALSIFIED: positive");
}

#[test]
fn truncated_plans_and_a_damaged_cache_cost_only_time() {
    let sandbox = with_lists();
    sandbox.oath(&["prove", "--all"]).exits(0);
    truncate(&sandbox, "codebase/notes/proofs.jsonl");
    assert_named_then_repaired(&sandbox, "notes/proofs.jsonl");
    sandbox.write("cache/goals.sqlite", "not a database, but long enough to be taken for one");
    sandbox.oath(&["doctor"]).exits(0).prints("was damaged");
    sandbox.oath(&["prove", "--all", "--require-proven"]).exits(0);
}

#[test]
fn a_store_from_a_later_release_is_refused() {
    let sandbox = with_lists();
    sandbox.write("codebase/notes/proofs.jsonl", "{\"format\":\"oath-proofs/2\"}\n");
    for args in [&["ls"][..], &["put", "subtle.oath"], &["doctor", "--repair"]] {
        sandbox.oath(args).exits(1).complains("upgrade oath");
    }
}
