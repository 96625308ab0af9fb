//! A stated lemma is checked like a property, and promises nothing.

use crate::{
    sandbox::Sandbox,
    shorthand::{bindings, run},
    with_files,
};

const CODE: &str = "(data List [a] (Nil) (Cons a (List a)))
(defn size [a] [(xs (List a))] Int (match xs ((Nil) 0) ((Cons x rest) (+ 1 (size rest))))
  (prop of-nil [] (== (size (Nil [Int])) 0)))";

fn state(sandbox: &Sandbox, claim: &str) {
    sandbox.write("a-lemma.oath", format!("(lemma natural [t] [(xs (List t))] {claim})"));
}

fn with_lemma() -> Sandbox {
    let sandbox = with_files(&[("code.oath", CODE)]);
    state(&sandbox, "(<= 0 (size xs))");
    sandbox
}

#[test]
fn it_is_tested_proven_and_stored_without_moving_a_hash() {
    let sandbox = with_lemma();
    run(&sandbox, "put code.oath --store bare").exits(0);
    run(&sandbox, "put .").exits(0).prints("lemma; tested");
    assert_eq!(bindings(&sandbox, "bare")["size"], bindings(&sandbox, "codebase")["size"]);
    let proved = run(&sandbox, "prove natural --json").exits(0).json();
    assert_eq!(proved["properties"][0]["verdict"], "proven");
    assert_eq!(proved["properties"][0]["lemma"], true);
    run(&sandbox, "why natural").exits(0).prints("PROVEN");
    run(&sandbox, "verify natural").exits(0);
    run(&sandbox, "get natural").prints("(lemma natural [t] [(xs (List t))]");
    run(&sandbox, "export natural").exits(0);
    run(&sandbox, "import natural.oathpkg --store copy").exits(0);
    for store in ["codebase", "copy"] {
        let called = sandbox.oath(&["eval", "(natural (list 1))", "--store", store]);
        called.exits(1).complains("cannot be called");
    }
}

#[test]
fn a_false_one_is_refuted_with_a_witness() {
    let sandbox = with_lemma();
    state(&sandbox, "(< 0 (size xs))");
    let witness =
        run(&sandbox, "prove . --json").exits(2).column("properties", "witness").remove(0);
    sandbox.oath(&["eval", &witness]).exits(0).prints("false : Bool");
}

#[test]
fn check_lets_it_change_or_go_but_not_be_false() {
    let sandbox = with_lemma();
    run(&sandbox, "check --update").exits(0);
    assert!(sandbox.read("oath-proofs.lock").contains("natural"));
    state(&sandbox, "(< -5 (size xs))");
    run(&sandbox, "check").exits(0);
    state(&sandbox, "(< 0 (size xs))");
    run(&sandbox, "check").exits(2).prints("natural");
    std::fs::remove_file(sandbox.path("a-lemma.oath")).unwrap();
    run(&sandbox, "check").exits(0);
}

#[test]
fn a_function_cannot_shed_its_promises_by_becoming_one() {
    let function = "(defn l [] [(x Int)] Bool (== x x) (prop claim [(x Int)] (== x x)))";
    let sandbox = with_files(&[("l.oath", function)]);
    run(&sandbox, "put l.oath").exits(0);
    run(&sandbox, "check --update").exits(0);
    sandbox.write("l.oath", "(lemma l [] [(x Int)] (== x x))");
    run(&sandbox, "put --keep-spec l.oath").exits(2);
    run(&sandbox, "check").exits(2);
}

#[test]
fn keep_spec_lets_it_change_but_not_be_false() {
    let sandbox = with_lemma();
    run(&sandbox, "put code.oath").exits(0);
    run(&sandbox, "put --keep-spec .").exits(0);
    sandbox.write("a-lemma.oath", "(lemma natural [] [(n Int)] (< 0 (size (list n))))");
    run(&sandbox, "put --keep-spec .").exits(0);
    state(&sandbox, "(< 0 (size xs))");
    run(&sandbox, "put --keep-spec .").exits(2);
}

#[test]
fn keep_spec_is_offered_lemmas_and_hints() {
    // Only a factor that the program never mentions shows the property.
    let code = "(import std/list)
        (defn tariff [] [(xs (List Int))] Int
          (match xs ((Nil) 0) ((Cons x rest) (+ (if (< x 0) (* x 28130000000000000000) (* x 35890000000000000000)) (tariff rest))))
          (prop misses [(xs (List Int))] (!= (tariff xs) 5)))";
    let factor = "[(xs (List Int))] (== (% (tariff xs) 97) 0))";
    for lemma in [format!("(lemma factor [] {factor}"), String::new()] {
        let sandbox = with_files(&[("a.oath", &format!("{code} {lemma}"))]);
        run(&sandbox, "put a.oath").exits(0);
        if lemma.is_empty() {
            sandbox.oath(&["hint", "tariff", "misses", &format!("(prop factor {factor}")]).exits(0);
        }
        run(&sandbox, "prove tariff --require-proven").exits(0);
        sandbox.write("a.oath", sandbox.read("a.oath").replace("3589", "4171"));
        run(&sandbox, "put --keep-spec a.oath").exits(0);
        sandbox.write("a.oath", code.replace("3589", "3590"));
        run(&sandbox, "put --keep-spec a.oath").exits(2);
    }
}
