//! A target stands for one thing, and a run checks everything that it was given.

use crate::{shorthand::run, with_files};

#[test]
fn a_dotted_target_with_two_readings_has_a_spelling_for_each() {
    let sandbox = with_files(&[(
        "fee.oath",
        "(defn fee [] [(n Int)] Int n (prop ok [(n Int)] (< (fee n) n)))
         (defn fee.ok [] [(n Int)] Int n (prop same [(n Int)] (== (fee.ok n) n)))",
    )]);
    run(&sandbox, "prove fee.oath").exits(2).prints("2 properties");
    for command in ["prove", "why"] {
        run(&sandbox, &format!("{command} fee.ok")).exits(1).complains("'(fee.ok)' or '(fee).ok'");
    }
    run(&sandbox, "prove (fee).ok").exits(2).prints("fee.ok  REFUTED");
    run(&sandbox, "prove (fee.ok)").exits(0).prints("fee.ok.same  PROVEN");
    run(&sandbox, "prove fee.ok.same").exits(0);
    run(&sandbox, "prove --all").exits(2).prints("2 properties");
}

#[test]
fn a_stored_name_does_not_hide_a_folder_of_sources() {
    let source = |n| format!("(defn one [] [] Int {n} (prop is [] (== one 1)))");
    let sandbox = with_files(&[("one/one.oath", &source(1))]);
    run(&sandbox, "prove one").exits(0);
    sandbox.write("one/one.oath", source(2));
    run(&sandbox, "prove one").exits(1).complains("'(one)' or ./one");
    run(&sandbox, "prove (one)").exits(0);
    run(&sandbox, "prove ./one").exits(2);
}

#[test]
fn one_run_of_prove_has_one_definition_for_each_name() {
    let (wrong, right) = ("(defn f [] [] Int 1 (prop two [] (== f 2)))", "(defn f [] [] Int 2)");
    let both = format!("{wrong}\n{right}");
    let sandbox = with_files(&[("a.oath", wrong), ("b.oath", right), ("both.oath", &both)]);
    for line in
        ["prove a.oath b.oath", "prove b.oath a.oath", "prove both.oath", "put a.oath b.oath"]
    {
        run(&sandbox, line).exits(1).complains("`f` has another definition at");
    }
    run(&sandbox, "put both.oath").exits(2).prints("FALSIFIED");
}

#[test]
fn requiring_proof_of_nothing_fails() {
    let sandbox = with_files(&[
        ("bare.oath", "(defn bare [] [] Int 1)"),
        ("one.oath", "(defn one [] [] Int bare (prop is [] (== one 1)))"),
    ]);
    run(&sandbox, "prove --require-proven bare.oath").exits(2).complains("no properties");
    run(&sandbox, "prove --require-proven bare.oath one.oath").exits(0);
    run(&sandbox, "prove --require-proven one bare").exits(2).complains("`bare` has no properties");
    run(&sandbox, "prove bare").exits(0);
}

#[test]
fn a_bare_word_is_answered_with_every_module_that_has_it() {
    let sandbox = with_files(&[
        ("a.oath", "(module a) (import std/list) (defn size [] [(xs (List Int))] Int (length xs))"),
        ("b.oath", "(module b) (defn size [] [] Int 2)"),
    ]);
    run(&sandbox, "put .").exits(0);
    for command in ["get size", "why size", "call size {}"] {
        run(&sandbox, command).exits(1).complains("did you mean `a/size` or `b/size`?");
    }
    run(&sandbox, "get reverse").exits(1).complains("did you mean `std/list/reverse`?");
}
