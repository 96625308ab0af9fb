//! A termination label covers callees and types.

use std::fs;

use serde_json::json;

use crate::{hash, put, run, sandbox::Sandbox, set_rules, shown, with};

const SPIN: &str = "(defn spin [] [(n Int)] Int (spin n))";

/// The label of `name`, on which `get` and the metadata must agree.
#[track_caller]
fn label(sandbox: &Sandbox, name: &str) -> String {
    let label = shown(sandbox, "codebase", name)["termination"].as_str().unwrap().to_owned();
    let meta = sandbox.read(&format!("codebase/meta/{}.json", hash(sandbox, name)));
    assert!(meta.contains(&format!("\"termination\": \"{label}\"")), "{label}: {meta}");
    label
}

#[test]
fn a_measure_says_nothing_of_a_callee_or_of_a_function_that_is_passed_on() {
    for call in ["(spin n)", "(apply spin n)", "(apply (fn [(k Int)] (spin k)) n)"] {
        let sandbox = with(&format!(
            "{SPIN} (defn apply [] [(f (-> Int Int)) (n Int)] Int (f n))
             (defn count [] [(n Int)] Int
               (if (<= n 0) 0 (if (== n 555555) {call} (count (- n 1))))
               (prop small [(n Int)] (if (< n 50) (== (count n) 0) true)))"
        ));
        run(&sandbox, "prove count --effort quick").exits(0);
        assert_eq!(label(&sandbox, "count"), "unknown", "{call}");
        assert_eq!(label(&sandbox, "apply"), "nonrecursive");
    }
}

#[test]
fn a_recursion_that_ends_only_at_a_small_type_is_not_known_to_end() {
    let sandbox = with(
        "(defn apart [a] [(x a) (y a) (z a)] Int
           (if (or (== x y) (or (== y z) (== x z))) 0 (apart [a] x y z))
           (prop ends [(x Bool) (y Bool) (z Bool)] (== (apart [Bool] x y z) 0)))",
    );
    run(&sandbox, "prove apart --effort quick").exits(0);
    assert_eq!(label(&sandbox, "apart"), "unknown");
}

#[test]
fn code_over_a_datatype_that_recurs_through_a_function_is_not_known_to_end() {
    let sandbox = with(
        "(data Lazy [a] (Lazy (-> Int a)))
         (data Swap [a b] (Here (-> Int a)) (There (Swap b a)))
         (data Loop [] (Loop (Lazy (-> Loop Int))))
         (data Far [] (Near) (Far (Swap Int (-> Far Int))))
         (data Holder [] (Holder Loop))
         (data Never [] (Never Never))
         (defn enter [] [(l Loop)] Int (match l ((Loop (Lazy f)) (f 0 l))))
         (defn hang [] [] Int (enter (Loop (Lazy (fn [(u Int)] enter)))))
         (defn far [] [(f Far)] Int 0)
         (defn hold [] [(h Holder)] Int 0)
         (defn force [] [(l (Lazy (Lazy Int)))] Int (match l ((Lazy f) 0)))
         (defn never [] [(n Never)] Int 0)",
    );
    for name in ["enter", "hang", "far", "hold"] {
        assert_eq!(label(&sandbox, name), "unknown", "{name}");
    }
    for name in ["force", "never"] {
        assert_eq!(label(&sandbox, name), "nonrecursive", "{name}");
    }
    set_rules(&sandbox, "codebase", json!([{"names": ["*"], "require_total": true}]));
    put(&sandbox, "(defn user [] [] Int (+ 1 hang))").exits(2).prints("policy require_total");
}

#[test]
fn a_measure_that_takes_a_proof_run_is_derived_again_elsewhere() {
    // The call descends only because of a factor that nothing but the callee's property mentions.
    let source = "(data List [a] (Nil) (Cons a (List a)))
        (defn tariff [] [(xs (List Int))] Int
          (match xs ((Nil) 0) ((Cons x r) (+ (if (< x 0) (* x 28130000000000000000) (* x 35890000000000000000)) (tariff r))))
          (prop factor [(xs (List Int))] (== (% (tariff xs) 97) 0)))
        (defn records [] [(n Int) (xs (List Int))] Int
          (if (<= n 0) 0 (+ 1 (records (if (== (tariff xs) 5) n (- n 1)) xs)))
          (prop counts [(n Int) (xs (List Int))] (<= 0 (records n xs))))";
    let sandbox = with(source);
    assert_eq!(label(&sandbox, "records"), "unknown");
    run(&sandbox, "prove records --require-proven").exits(0);
    fs::remove_dir_all(sandbox.path("cache")).unwrap();
    assert_eq!(label(&sandbox, "records"), "measure");
    set_rules(&sandbox, "codebase", json!([{"names": ["*"], "require_total": true}]));
    put(&sandbox, source).exits(0);
}
