use crate::{
    holding,
    sandbox::workspace,
    shorthand::{bindings, put, run, with},
};

const QUEUE: &str = "(import std/list)
(type Job {id Int urgent Bool})
(defn rotate [] [(jobs (List Job))] (List Job) (append (drop 1 jobs) (reverse (take 1 jobs)))
  (prop keeps-length [(jobs (List Job))] (== (length (rotate jobs)) (length jobs))))
(defn flip [] [(xs (List Int))] (List Int) (reverse xs)
  (prop twice [(xs (List Int)) (ys (List Int))] (== (flip (flip (append xs ys))) (append xs ys))))
";

#[test]
fn every_law_is_proven_by_the_plan_that_ships() {
    let plans =
        std::fs::read_to_string(workspace().join("toolchain/workspace/src/library-plans.jsonl"));
    let sandbox = holding(&[("codebase/notes/proofs.jsonl", &plans.unwrap())]);
    let folder = workspace().join("toolchain/syntax/std");
    sandbox.oath(&["prove", folder.to_str().unwrap(), "--require-proven", "--json"]).exits(0);
    // A search would have added its own plan.
    let plans = sandbox.read("codebase/notes/proofs.jsonl");
    let shipped = include_str!("../../../workspace/src/library-plans.jsonl");
    assert!(plans == shipped, "the library's plans are out of date: run `make lock-library`");
    sandbox.oath(&["fmt", "--check", folder.to_str().unwrap()]).exits(0);
}

#[test]
fn its_laws_serve_any_type_and_its_names_stay_out_of_the_store() {
    let sandbox = with(QUEUE);
    assert_eq!(Vec::from_iter(bindings(&sandbox, "codebase").into_keys()), ["flip", "rotate"]);
    run(&sandbox, "prove --all --require-proven").exits(0).prints("std/list/reverse-twice.claim");
    sandbox
        .oath(&["eval", "--text", "(flip (range 0 3))"])
        .exits(0)
        .prints("(list 2 1 0) : (List Int)");
    run(&sandbox, "doctor").exits(0);

    let printed = run(&sandbox, "get rotate").exits(0).out;
    let fresh = with(&printed);
    assert_eq!(bindings(&fresh, "codebase")["rotate"], bindings(&sandbox, "codebase")["rotate"]);
    run(&fresh, "get std/list/take").exits(0).prints("(defn take [a]");

    run(&sandbox, "export flip").exits(0);
    run(&sandbox, "import flip.oathpkg --store theirs").exits(0);
    assert_eq!(Vec::from_iter(bindings(&sandbox, "theirs").into_keys()), ["flip"]);
    run(&sandbox, "prove flip --store theirs --require-proven").exits(0);
}

#[test]
fn a_step_may_use_a_law_at_the_authors_type() {
    let proof = "(lemma grows [] [(job Job) (jobs (List Job))]
        (== (length (append jobs (list job))) (+ (length jobs) 1))
        (use length-of-append jobs (list job)))";
    let sandbox = with(&format!("{QUEUE}{proof}"));
    let proved = run(&sandbox, "prove grows --require-proven").exits(0).prints("PROVEN (direct");
    assert!(!proved.out.contains("note:"), "{}", proved.out);
}

#[test]
fn a_lock_replays_alone_and_rules_leave_the_library_out() {
    let rules = "[zones]\n\"*\" = \"critical\"\n";
    let flip = "(import std/list) (defn flip [] [(xs (List Int))] (List Int) (reverse xs)
        (prop by-parts [(xs (List Int))] (== (flip xs) (reverse xs)))
        (prop twice [(xs (List Int))] (== (flip (flip xs)) xs)))";
    let sandbox = holding(&[("a.oath", flip), ("oath.toml", rules)]);
    run(&sandbox, "check --update --require-proven").exits(0);
    assert!(!sandbox.read("oath-proofs.lock").contains("property std/"));
    run(&sandbox, "check --frozen --no-cache").exits(0);
    for command in
        ["ls", "context flip", "why flip", "mutate flip", "report", "graph", "ledger flip"]
    {
        run(&sandbox, command).exits(0);
    }
}

#[test]
fn an_import_changes_no_other_file_and_nothing_stored_changes_an_import() {
    let sandbox = with("(defn std/list/length [] [(n Int)] Int -1)");
    put(&sandbox, "(import std/list) (defn one [] [] Int (length (list 7)))").exits(0);
    run(&sandbox, "eval one").exits(0).prints("1 : Int");
    put(&sandbox, "(defn two [] [] Int (count 1 2))").exits(1).complains("after (import std/list)");
    put(&sandbox, "(data List [] (Nil)) (defn none [] [] Bool (== Nil Nil))").exits(0);
}

#[test]
fn it_has_a_licence_that_a_copy_of_it_lacks() {
    let own = "(data Pair [a b] (Pair a b))";
    for (header, terms) in [("(import std/pair)", "Apache-2.0"), (own, "-")] {
        let source = format!("{header} (defn both [] [(n Int)] (Pair Int Int) (Pair n n))");
        let sandbox = holding(&[("a.oath", &source)]);
        run(&sandbox, "put a.oath").exits(0);
        let mut found = run(&sandbox, "license both --json").exits(0).column("inputs", "license");
        found.sort();
        assert_eq!(found, ["-", terms]);
    }
}

#[test]
fn its_datatypes_have_the_hashes_of_upstreams() {
    let sandbox = with(
        "(data List [a] (Nil) (Cons a (List a))) (data Option [a] (None) (Some a))
         (data Pair [a b] (Pair a b)) (data Result [a e] (Ok a) (Err e))
         (data Str [] (SNil) (SCons Int Str))",
    );
    let hashes = bindings(&sandbox, "codebase");
    for name in ["list/List", "option/Option", "pair/Pair", "result/Result", "string/Str"] {
        let shown = run(&sandbox, &format!("get std/{name} --json")).exits(0).json();
        assert_eq!(shown["hash"], hashes[name.split_once('/').unwrap().1]);
    }
}
