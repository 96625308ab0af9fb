//! `context`, `dependents` and `find`.

use oath_kernel::lang::Hash;

use crate::{
    LISTS, NEW_LENGTH, assert_false, contents, put, run,
    sandbox::{Ran, Sandbox},
    with,
};

#[test]
fn context_shows_specs_and_never_bodies() {
    let sandbox = with(LISTS);
    let shown = run(&sandbox, "context reverse")
        .exits(0)
        .prints("(defn append [a] [(xs (List a)) (ys (List a))] (List a) …)");
    assert!(!shown.prints("(prop involution").out.contains("match"));

    let whole = run(&sandbox, "context reverse --json");
    let mut served = whole.column("definitions", "hash");
    served.sort();
    let hash = Hash::of(served.join("\n").as_bytes()).to_string();
    assert_eq!((served.len(), whole.json()["context_hash"].as_str()), (4, Some(&*hash)));
    run(&sandbox, &format!("put source.oath --context {hash}")).exits(0);
    assert_eq!(run(&sandbox, "log --json").column("entries", "context").pop(), Some(hash));
    run(&sandbox, "put source.oath --context nonsense").exits(1);
}

#[test]
fn the_budget_names_what_it_leaves_out() {
    let sandbox = with(LISTS);
    let cut = run(&sandbox, "context reverse --budget 70 --json").exits(0);
    assert_eq!(cut.column("definitions", "name"), ["reverse", "List"]);
    assert_eq!(cut.json()["omitted"], serde_json::json!(["append", "length"]));
    run(&sandbox, "context reverse --budget 70").prints("omitted for the budget: append, length");
}

#[test]
fn dependents_follow_properties_and_earlier_versions() {
    let sandbox = with(LISTS);
    assert_eq!(run(&sandbox, "dependents length --json").column("dependents", "name"), ["append"]);
    run(&sandbox, "dependents length --transitive").prints("through append");
    run(&sandbox, "dependents reverse").exits(0).complains("nothing uses reverse");
    put(&sandbox, NEW_LENGTH).exits(0);
    run(&sandbox, "dependents length").prints("uses an earlier length");
    run(&sandbox, "context append").prints("superseded");
}

const OPERATORS: &str = "\
(defn add [] [(a Rat) (b Rat)] Rat (+ a b) (prop commutes [(a Rat) (b Rat)] (== (add a b) (add b a))))
(defn mul [] [(a Int) (b Int)] Int (* a b) (prop swaps [(x Int) (y Int)] (== (mul x y) (mul y x))))
(defn sub [] [(a Int) (b Int)] Int (- a b))
(defn nearly [] [(a Int) (b Int)] Int (if (== a 1000) 0 (+ a b)))
(defn stuck [] [(a Int) (b Int)] Int (stuck a b))
(defn both [] [(a Bool) (b Bool)] Bool (and a b))
(defn less [] [(a Int) (b Int)] Bool (< a b))";

fn ask(sandbox: &Sandbox, query: &str, flags: &str) -> Ran {
    sandbox.write("query.oath", query);
    run(sandbox, &format!("find {flags} query.oath"))
}

fn law(body: &str) -> String {
    format!("(defn self [] [(a Int) (b Int)] Int a (prop law [(a Int) (b Int)] {body}))")
}

#[test]
fn a_stated_law_is_found_at_any_operand_type() {
    let sandbox = with(OPERATORS);
    let found = run(&sandbox, "find add").exits(0).prints("mul.swaps");
    assert!(!found.out.contains("  add."));
    ask(&sandbox, &law("(== (self a b) (self b a))"), "--spec")
        .prints("add.commutes")
        .prints("mul.swaps");
    ask(&sandbox, &law("(== (self b a) (self a b))"), "--spec").exits(0).complains("--implies");
    ask(&sandbox, "(defn bare [] [] Int 1)", "--spec").exits(1).complains("at least one property");
    run(&sandbox, "find add --details").exits(1);
}

#[test]
fn proof_counts_the_three_verdicts_apart_and_stores_nothing() {
    let sandbox = with(OPERATORS);
    let before = contents(sandbox.path("codebase"));
    let query = law("(== (self b a) (self a b))");
    let found = ask(&sandbox, &query, "--effort quick --json --implies").exits(0);
    assert_eq!(found.column("proven", "name"), ["add", "both", "mul"]);
    assert_eq!(found.column("refuted", "name"), ["nearly", "sub"]);
    assert_eq!(found.column("no_verdict", "name"), ["stuck"]);
    for candidate in found.json()["refuted"].as_array().unwrap() {
        assert_false(&sandbox, &candidate["properties"][0]["witness"]);
    }
    let brief = ask(&sandbox, &query, "--effort quick --implies")
        .prints("3 proven, 2 refuted, 1 with no verdict");
    assert!(!brief.out.contains("nearly"));
    assert_eq!(contents(sandbox.path("codebase")), before);

    let late =
        ask(&sandbox, &query, "--timeout 0 --details --implies").exits(0).complains("time ran out");
    late.prints("0 proven, 0 refuted, 6 with no verdict").prints("NO VERDICT (budget)");
}

#[test]
fn literals_follow_the_candidates_types() {
    let sandbox = with(&OPERATORS.replace("(stuck a b)", "b"));
    let found = ask(&sandbox, &law("(== (self a 0) a)"), "--json --implies").exits(0);
    assert_eq!(found.column("proven", "name"), ["add", "sub"]);
    assert_eq!(found.json()["ill_typed"], serde_json::json!(["both"]));
}

#[test]
fn a_generic_candidate_is_instantiated_and_a_query_may_share_its_name() {
    let sandbox = with(LISTS);
    let query = |law: &str| {
        format!(
            "(defn reverse [] [(xs (List Rat))] (List Rat) xs (prop law [(xs (List Rat))] {law}))"
        )
    };
    ask(&sandbox, &query("(== (length (reverse xs)) (length xs))"), "--implies")
        .prints("✓ reverse  PROVEN");
    let found = ask(&sandbox, &query("(== (reverse xs) xs)"), "--json --implies").json();
    assert_false(&sandbox, &found["refuted"][0]["properties"][0]["witness"]);
}
