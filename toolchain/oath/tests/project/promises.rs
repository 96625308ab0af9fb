//! `ledger`, `diff` and `put --keep-spec`.

use serde_json::Value;

use crate::{FALSE, LOCK, OPEN, Ran, SHOP, locked, sandbox::Sandbox};

#[test]
fn a_ledger_lists_what_is_reached_and_nothing_else() {
    let sandbox = Sandbox::new();
    let entry = "(defn entry [] [(io {log (-> Int Int)}) (f (-> Int Int))] Int ((. io log) (f (ratio (total (Nil))))))";
    sandbox.write("shop.oath", [SHOP, OPEN, FALSE, entry].concat());
    sandbox.oath(&["check", "--update"]).exits(2);
    let ran = sandbox.oath(&["ledger", "entry", "--json"]).exits(2);
    assert_eq!(ran.column("functions", "name"), ["entry", "clamp", "ratio", "total"]);
    let ran = sandbox.oath(&["ledger", "entry"]).exits(2).prints("? one  NO VERDICT (may-raise)");
    ran.prints("capabilities: log\nunresolved: entry calls a function value")
        .prints("solver: Z3 4.");
    sandbox.oath(&["ledger", "fee"]).exits(2).prints("✗ positive  REFUTED");
    sandbox.oath(&["ledger", "entri"]).exits(1).complains("did you mean `entry`");
}

/// The difference between the lock of `old` and that of `old` after `edits`.
fn diff(old: &str, edits: &[(&str, &str)]) -> Ran {
    let sandbox = locked(old);
    sandbox.write("old.lock", sandbox.read(LOCK));
    edits.iter().for_each(|(from, to)| sandbox.edit("shop.oath", from, to));
    sandbox.oath(&["check", "--update", "--accept=to compare"]).exits(0);
    sandbox.oath(&["diff", "old.lock", LOCK])
}

const ABOVE_TWO: &str =
    "(defn f [] [(n Int)] Int (if (< n 0) 5 (+ n 5)) (prop p [(n Int)] (< 2 (f n))))";

#[test]
fn a_new_body_changes_no_promise() {
    let ran = diff(SHOP, &[("(+ k k)", "(* 2 k)"), ("price", "item")]).exits(0);
    assert_eq!(ran.out, "no promise changed\n");
}

#[test]
fn the_prover_orders_specs_whatever_the_body() {
    for (now, status, spec) in [
        ("(< 3 (f n))", 0, "STRONGER"),
        ("(< 1 (f n))", 2, "WEAKER"),
        ("(<= 3 (f n))", 0, "EQUIVALENT"),
        ("(< n (f n))", 2, "UNDECIDED"),
    ] {
        diff(ABOVE_TWO, &[("(< 2 (f n))", now)])
            .exits(status)
            .prints(&format!("f  spec: {spec}\n    ~ p\n"));
    }
    let instance = "(prop q [] (< 0 (f 7))) (prop p";
    diff(ABOVE_TWO, &[("(prop p", instance)]).exits(0).prints("EQUIVALENT\n    + q (proven)");
    diff(ABOVE_TWO, &[("(prop p [(n Int)] (< 2 (f n)))", "")]).exits(2).prints("WEAKER\n    - p: ");
}

#[test]
fn a_spec_is_not_safe_from_the_words_that_it_uses() {
    let source = format!(
        "(defn big [] [(n Int)] Bool (< 2 n))\n{}",
        ABOVE_TWO.replace("(< 2 (f n))", "(big (f n))")
    );
    let ran = diff(&source, &[("(< 2 n)", "true")]).exits(2);
    ran.prints("UNDECIDED\n    ~ p speaks of big, whose code changed");
    diff(&source, &[("(< 2 n)", "(<= 3 n)")]).exits(0).prints("no promise changed");
    let specified = source.replace("(< 2 n))", "(< 2 n) (prop three [] (big 3)))");
    diff(&specified, &[("(< 2 n)", "true")]).exits(2).prints("p speaks of big");
}

#[test]
fn signatures_capabilities_and_verdicts_are_compared() {
    let source =
        [SHOP, "(defn greet [] [(io {log (-> Int Int)})] Int 0) (defn one [] [] Int 1)"].concat();
    let edits = [
        ("})] Int 0", "})] Int ((. io log) 0)"),
        ("[] Int 1", "[] Rat 1/2"),
        ("(< n 0) 0", "(< n 0) -1"),
    ];
    let ran = diff(&source, &edits).exits(2).prints("· greet\n    gains capability log");
    ran.prints("✗ one\n    its signature changed")
        .prints("✗ total\n    non-negative: REFUTED, was proven");
}

fn keep(sandbox: &Sandbox, source: &str) -> Ran {
    sandbox.write("new.oath", source);
    sandbox.oath(&["put", "--keep-spec", "--json", "new.oath"])
}

fn stored(source: &str) -> (Sandbox, String) {
    let sandbox = Sandbox::new();
    sandbox.write("shop.oath", source);
    sandbox.oath(&["put", "shop.oath"]).exits(0);
    let names = sandbox.read("codebase/names.json");
    (sandbox, names)
}

fn failure(ran: Ran, row: usize) -> Value {
    let rows = ran.exits(2).json();
    assert_eq!(rows[row]["status"], "blocked");
    rows[row]["failures"][0].clone()
}

#[test]
fn keep_spec_takes_a_new_body_and_its_helper() {
    let (sandbox, _) = stored(ABOVE_TWO);
    let source = format!(
        "(defn base [] [] Int 6) {}",
        ABOVE_TWO.replace('5', "base").replace("(n Int)] (< 2 (f n))", "(m Int)] (< 2 (f m))")
    );
    assert_eq!(keep(&sandbox, &source).exits(0).column("", "status"), ["accepted"; 2]);
    sandbox.oath(&["eval", "(f 0)"]).prints("6 : Int");
}

#[test]
fn keep_spec_refuses_other_promises_and_moves_no_name() {
    let (sandbox, names) = stored(ABOVE_TWO);
    for (from, to, kind) in [
        ("(< 2 (f n))", "(< 1 (f n))", "property-changed"),
        ("(prop p [(n Int)] (< 2 (f n)))", "", "property-dropped"),
        ("(prop p", "(prop q [] true) (prop p", "property-added"),
        (ABOVE_TWO, "(defn f [] [(n Rat)] Int 5 (prop p [(n Rat)] (< 2 (f n))))", "signature"),
        ("(+ n 5)", "(+ 5 (* 0 (/ n (- n 987654))))", "proof-lost"),
    ] {
        assert_eq!(failure(keep(&sandbox, &ABOVE_TWO.replace(from, to)), 0)["kind"], kind);
    }
    // No test draws this input.
    let source = format!(
        "(defn base [] [] Int 6) {}",
        ABOVE_TWO.replace("(+ n 5)", "(if (== n 987654) 0 base)")
    );
    let ran = keep(&sandbox, &source);
    assert_eq!(ran.column("", "status"), ["blocked"; 2]);
    let failure = failure(ran, 1);
    assert_eq!([&failure["kind"], &failure["property"]], ["property-false", "p"]);
    assert_eq!(failure["counterexample"], serde_json::json!([{"name": "n", "value": "987654"}]));
    assert_eq!(sandbox.read("codebase/names.json"), names);
    sandbox.oath(&["doctor"]).exits(0);
}

#[test]
fn keep_spec_sees_a_promise_weakened_through_a_helper() {
    let source = format!(
        "(defn big [] [(n Int)] Bool (< 2 n))\n{}",
        ABOVE_TWO.replace("(< 2 (f n))", "(big (f n))")
    );
    let (sandbox, names) = stored(&source);
    assert_eq!(
        failure(keep(&sandbox, &source.replace("(< 2 n)", "true")), 1)["kind"],
        "property-changed"
    );
    assert_eq!(sandbox.read("codebase/names.json"), names);
    let refactored = source.replace("(< 2 n)", "(<= 3 n)");
    assert_eq!(keep(&sandbox, &refactored).exits(0).column("", "status"), ["accepted"; 2]);
}
