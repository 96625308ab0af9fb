//! `oath prove`, and what it leaves in the store.

use crate::{sandbox::Sandbox, with_lists};

#[test]
fn rows_are_sorted_and_proofs_are_recorded() {
    let sandbox = with_lists();
    let proved = sandbox.oath(&["prove", "--all", "--json"]).exits(0);
    assert_eq!(proved.json()["format"], "oath-prove/1");
    assert_eq!(
        proved.column("properties", "property"),
        ["adds-lengths", "right-unit", "non-negative"]
    );
    assert_eq!(proved.column("properties", "verdict"), ["proven"; 3]);
    sandbox.oath(&["put", "lists.oath"]).exits(0).prints("PROVEN (all 2 properties");
    sandbox.oath(&["log", "append"]).exits(0).prints(" prove ");
    sandbox.oath(&["doctor"]).exits(0);
}

#[test]
fn a_warm_run_calls_no_solver_and_writes_nothing() {
    let sandbox = with_lists();
    let files = || {
        ["log.jsonl", "notes/proofs.jsonl", "notes/verdicts.jsonl"]
            .map(|file| sandbox.read(&format!("codebase/{file}")))
    };
    sandbox
        .oath(&["prove", "lists.oath", "subtle.oath"])
        .exits(2)
        .prints("✓ append.right-unit  PROVEN (induction on xs");
    let cold = files();
    assert_eq!(
        sandbox.oath(&["prove", "lists.oath", "subtle.oath", "--json"]).exits(2).json()["solver"]["calls"],
        0
    );
    assert_eq!(files(), cold);
}

#[test]
fn one_property_can_be_named() {
    let sandbox = with_lists();
    assert_eq!(
        sandbox
            .oath(&["prove", "append.right-unit", "--json"])
            .exits(0)
            .column("properties", "property"),
        ["right-unit"]
    );
    sandbox
        .oath(&["prove", "append.right-unti"])
        .exits(1)
        .complains("did you mean `append.right-unit`?");
    sandbox.oath(&["prove", "apend.right-unit"]).exits(1).complains("did you mean `append`?");
}

#[test]
fn each_name_of_a_shared_hash_gets_its_own_rows() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.oath",
        "(defn a.b [] [] Int 1 (prop p [] (== a.b 1))) (defn c [] [] Int 1 (prop q [] (== c 1)))",
    );
    assert_eq!(
        sandbox.oath(&["prove", "a.oath", "--json"]).exits(0).column("properties", "property"),
        ["p", "q"]
    );
    assert_eq!(
        sandbox.oath(&["prove", "a.b.p", "--json"]).exits(0).column("properties", "definition"),
        ["a.b"]
    );
}

#[test]
fn a_counterexample_evaluates_to_false_and_outlives_passing_tests() {
    let sandbox = with_lists();
    sandbox.oath(&["put", "subtle.oath"]).exits(0);
    sandbox
        .oath(&["prove", "fee"])
        .exits(2)
        .prints("✗ fee.positive  REFUTED  subtle.oath:2\n  amount = 1000\n");
    let witness =
        &sandbox.oath(&["prove", "fee", "--json"]).exits(2).column("properties", "witness")[0];
    assert_eq!(sandbox.oath(&["eval", witness]).exits(0).out, "false : Bool\n");
    sandbox.oath(&["put", "subtle.oath"]).exits(2);
    sandbox.oath(&["verify", "fee"]).exits(2).prints("counterexample: 1000");
    sandbox.oath(&["ls"]).exits(0).prints("FALSIFIED: positive");
}

#[test]
fn no_verdict_fails_only_on_request() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.oath",
        "(defn ratio [] [(n Int)] Int (/ n n) (prop one [(n Int)] (== (ratio n) 1)))",
    );
    sandbox
        .oath(&["prove", "a.oath"])
        .exits(0)
        .prints("? ratio.one  NO VERDICT (may-raise)  a.oath:1");
    sandbox.oath(&["prove", "a.oath", "--require-proven"]).exits(2);
}

#[test]
fn a_run_that_is_out_of_time_takes_no_proof_away() {
    let sandbox = with_lists();
    let out_of_time =
        || sandbox.oath(&["prove", "--all", "--time-limit", "0", "--no-cache", "--json"]).exits(0);
    assert_eq!(out_of_time().column("properties", "reason"), ["budget"; 3]);
    sandbox.oath(&["prove", "--all"]).exits(0);
    out_of_time();
    assert_eq!(sandbox.oath(&["ls"]).out.matches("PROVEN").count(), 2);
}

#[test]
fn a_run_past_its_memory_limit_stops_and_takes_no_proof_away() {
    let sandbox = with_lists();
    sandbox.oath(&["prove", "--all"]).exits(0);
    let function = |n| {
        format!("(defn f{n} [] [(x Int)] Int (+ x {n}) (prop grows [(x Int)] (<= x (f{n} x))))\n")
    };
    sandbox.write("many.oath", String::from_iter((0..10_000).map(function)));
    let stopped = sandbox.oath(&["prove", "many.oath", "--memory-limit", "64M"]).exits(1);
    stopped.complains("more than its limit of 64 MiB of memory");
    assert_eq!(sandbox.oath(&["ls"]).out.matches("PROVEN").count(), 2);
}

#[test]
fn the_memory_limit_holds_while_sources_are_read() {
    let sandbox = with_lists();
    let function = |n| format!("(defn f{n} [] [(x Int)] Int (+ x {n}))\n");
    sandbox.write("many.oath", String::from_iter((0..100_000).map(function)) + "(defn wrong)");
    let stopped = sandbox.oath(&["check", "many.oath", "--memory-limit", "64M"]).exits(1);
    stopped.complains("error: stopping, since oath holds more than its limit of 64 MiB");
}

#[test]
fn a_missing_solver_is_explained_and_put_does_without() {
    let sandbox = with_lists();
    sandbox
        .oath(&["prove", "--all", "--solver", "./absent"])
        .exits(1)
        .complains("pip install z3-solver");
    sandbox.oath(&["doctor", "--solver", "./absent"]).exits(1).prints("pip install z3-solver");
    sandbox.write("a.oath", "(defn down [] [(n Int)] Int (if (<= n 0) 0 (down (- n 1))))");
    sandbox
        .oath(&["put", "a.oath", "--solver", "./absent"])
        .exits(0)
        .prints("termination: unknown")
        .complains("warning");
    sandbox.oath(&["put", "a.oath"]).exits(0).prints("termination: measure");
}
