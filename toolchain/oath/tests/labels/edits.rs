//! Edits of a store's files.

use std::fs;

use serde_json::{Value, json};

use crate::{
    APP, TOLL, edit_meta, hash, put, refuted, run, sandbox::Sandbox, set_rules, shown, with,
};

const VERDICTS: &str = "codebase/notes/verdicts.jsonl";
const TWICE: &str = "(defn twice [] [(n Int)] Int (+ n n)
  (prop even [(n Int)] (== (% (twice n) 2) 0)))";

fn append_verdict(sandbox: &Sandbox, name: &str, index: usize, value: Value) {
    let line = json!({"key": format!("{}.{index}", hash(sandbox, name)), "value": value});
    sandbox.write(VERDICTS, format!("{}{line}\n", sandbox.read(VERDICTS)));
}

fn claim_in_meta(sandbox: &Sandbox, name: &str) {
    edit_meta(sandbox, name, |meta| {
        meta["guarantee"] = json!({"level": "proven", "cases": 200, "proven": 1});
        meta["proven_props"] = json!([0]);
    });
}

#[track_caller]
fn assert_nothing_says_proven(sandbox: &Sandbox) {
    let lines = ["ls", "get toll", "context app", "dependents toll", "log", "note explain toll"];
    for line in lines {
        let out = run(sandbox, line).exits(0).out;
        assert!(!out.contains("PROVEN") && !out.contains(": proven"), "{line}:\n{out}");
    }
    let toll = shown(sandbox, "codebase", "toll");
    assert_eq!([&toll["level"], &toll["properties"][0]["status"]], ["tested", "claimed"]);
}

#[test]
fn a_forged_verdict_raises_nothing_whatever_else_agrees_with_it() {
    let sandbox = with(&format!("{TOLL}\n{APP}"));
    append_verdict(&sandbox, "toll", 0, json!({"verdict": "proven"}));
    for also_in_meta in [false, true] {
        if also_in_meta {
            claim_in_meta(&sandbox, "toll");
        }
        for line in ["put source.oath", "verify toll", "doctor --repair"] {
            assert!(!run(&sandbox, line).exits(0).out.contains("PROVEN"));
        }
        assert_nothing_says_proven(&sandbox);
    }
    sandbox.write(&format!("codebase/meta/{}.json", hash(&sandbox, "toll")), "{");
    run(&sandbox, "doctor --repair").exits(0).prints("1 definition records proofs");
    assert_nothing_says_proven(&sandbox);
}

#[test]
fn a_proof_of_one_property_does_not_journal_a_forged_proof_of_another() {
    let sandbox = with(
        "(defn f [] [(n Int)] Int n
           (prop raises [(n Int)] (if (== n 424242) (== (/ n 0) 0) true))
           (prop same [(n Int)] (== (f n) n)))",
    );
    append_verdict(&sandbox, "f", 0, json!({"verdict": "proven"}));
    edit_meta(&sandbox, "f", |meta| meta["proven_props"] = json!([0]));
    run(&sandbox, "prove f.same").exits(0);
    let log = run(&sandbox, "log").prints("1 proven").out;
    assert!(!log.contains("PROVEN"), "{log}");
}

#[test]
fn a_real_proof_shows_wherever_its_plan_replays() {
    let sandbox = with(TWICE);
    run(&sandbox, "prove twice --no-cache").exits(0);
    let level = || shown(&sandbox, "codebase", "twice")["level"].clone();
    assert_eq!(level(), "proven");
    put(&sandbox, TWICE).exits(0).prints("PROVEN");

    fs::remove_file(sandbox.path("codebase/notes/proofs.jsonl")).unwrap();
    assert_eq!(level(), "proven", "this user's cache remembers the replay");
    fs::remove_dir_all(sandbox.path("cache")).unwrap();
    assert_eq!(level(), "tested");
    run(&sandbox, "ls").exits(0).prints("1 proof claimed [not yet re-proven here]");
}

#[test]
fn without_a_solver_a_proof_is_only_claimed_and_is_not_lost() {
    let sandbox = with(TWICE);
    run(&sandbox, "prove twice").exits(0);
    run(&sandbox, "put source.oath --solver ./absent").exits(0).prints("claimed");
    run(&sandbox, "ls").exits(0).prints("PROVEN");
}

#[test]
fn no_later_line_or_metadata_hides_a_counterexample() {
    let later = [
        json!({"verdict": "proven"}),
        json!({"verdict": "open"}),
        json!({"verdict": "refuted", "witness": "00"}),
    ];
    for verdict in later {
        let sandbox = refuted();
        append_verdict(&sandbox, "toll", 0, verdict);
        claim_in_meta(&sandbox, "toll");
        // Repairing this line rewrites the file.
        sandbox.write(VERDICTS, sandbox.read(VERDICTS) + "garbage\n");
        run(&sandbox, "doctor --repair").exits(0);
        run(&sandbox, "ls").prints("FALSIFIED: misses");
        run(&sandbox, "run app").exits(2).complains("FALSIFIED");
        run(&sandbox, "build app").exits(2).complains("FALSIFIED");
        set_rules(&sandbox, "codebase", json!([{"names": ["*"], "forbid_falsified": true}]));
        put(&sandbox, TOLL).exits(2).prints("policy forbid_falsified");
    }
}

#[test]
fn a_refutation_outlives_its_counterexample() {
    let sandbox = refuted();
    fs::remove_file(sandbox.path(VERDICTS)).unwrap();
    put(&sandbox, TOLL).exits(2).prints("FALSIFIED");
    run(&sandbox, "verify toll").exits(2).complains("no counterexample");
    run(&sandbox, "run app").exits(2);
}

#[test]
fn test_results_and_confinement_are_not_read_from_metadata() {
    let sandbox = Sandbox::new();
    let source = "(defn wrong [] [(n Int)] Int n (prop less [(n Int)] (< (wrong n) n)))
        (defn raises [] [(n Int)] Int (/ n 0) (prop zero [(n Int)] (== (raises n) 0)))
        (data Box [] (Box (-> Int Int)))
        (defn keeps [] [(f (-> Int Int))] Box (Box f))";
    put(&sandbox, source).exits(2);
    for (name, level) in [("wrong", "falsified"), ("raises", "asserted")] {
        edit_meta(&sandbox, name, |meta| {
            meta["guarantee"] = json!({"level": "tested", "cases": 200})
        });
        assert_eq!(shown(&sandbox, "codebase", name)["level"], level);
    }
    edit_meta(&sandbox, "keeps", |meta| meta["confinement"] = json!(["confined"]));
    run(&sandbox, "get keeps").prints("f: ESCAPES");
}

#[test]
fn an_edited_termination_label_passes_no_rule() {
    let source = "(defn sink [] [(n Int)] Int (if (== n 0) 0 (sink (- n 1))))";
    let sandbox = with(source);
    let forge = || edit_meta(&sandbox, "sink", |meta| meta["termination"] = json!("structural"));
    forge();
    run(&sandbox, "ls").prints("termination: unknown");
    run(&sandbox, "context sink").prints("termination: unknown");
    run(&sandbox, "doctor --repair")
        .exits(0)
        .prints("sink: its metadata claims that it terminates");
    run(&sandbox, "doctor --repair").exits(0).prints("no problems\n");
    forge();
    set_rules(&sandbox, "codebase", json!([{"names": ["*"], "require_total": true}]));
    put(&sandbox, source).exits(2).prints("policy require_total");
}
