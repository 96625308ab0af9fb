//! What the search may use, what it remembers, and what it never depends on.

use crate::{
    LISTS, SUBTLE,
    sandbox::{Ran, Sandbox},
    why::{FLOATS, SHIFT, TARIFF, stand_in},
};

const LEMMA: &str = "(lemma factor [] [(xs (List Int))] (== (% (tariff xs) 97) 0))";
const NEIGHBOUR: &str = "(defn divisible [] [(n Int)] Bool (== (% n 97) 0)
  (prop tariffs [(xs (List Int))] (divisible (tariff xs))))";

fn prove(sandbox: &Sandbox, args: &[&str]) -> Ran {
    sandbox.oath(&[&["prove", "--effort=quick"], args].concat())
}

fn with(source: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a.oath", source);
    sandbox
}

#[test]
fn a_stated_lemma_or_an_unmentioned_property_helps_a_proof() {
    prove(&with(TARIFF), &["a.oath"]).exits(0).prints("? tariff.misses  NO VERDICT");
    for (lender, name) in [(LEMMA, "factor.claim"), (NEIGHBOUR, "divisible.tariffs")] {
        let sandbox = with(&[TARIFF, lender].concat());
        sandbox.oath(&["put", "a.oath"]).exits(0);
        let row = &prove(&sandbox, &["tariff", "--json"]).exits(0).json()["properties"][0];
        assert_eq!((&row["verdict"], &row["lemmas"][0]), (&"proven".into(), &name.into()));
    }
}

#[test]
fn check_searches_again_once_something_can_be_lent() {
    for lender in [LEMMA, NEIGHBOUR] {
        let sandbox = with(TARIFF);
        let check = || sandbox.oath(&["check", "--update", "--effort=quick", "--require-proven"]);
        check().exits(2);
        sandbox.write("a.oath", [TARIFF, lender].concat());
        check().exits(0);
    }
}

#[test]
fn verdicts_are_the_same_for_any_number_of_jobs_and_a_warm_run_asks_nothing() {
    let source = [LISTS, FLOATS, TARIFF, NEIGHBOUR, SUBTLE].concat();
    let source = source.replace("\n(data List [a] (Nil) (Cons a (List a)))", "");
    let run = |sandbox: &Sandbox, args: [&str; 2]| {
        prove(sandbox, &[&["a.oath", "--json"][..], &args].concat()).exits(2).json()
    };
    let (alone, shared) = (with(&source), with(&source));
    let (one, four) = (run(&alone, ["-j1", "--store=cold"]), run(&shared, ["-j4", "--store=cold"]));
    assert_eq!(one["properties"], four["properties"]);
    for verdict in ["proven", "refuted", "no-verdict"] {
        assert!(one["properties"].as_array().unwrap().iter().any(|row| row["verdict"] == verdict));
    }
    assert_ne!(one["solver"]["calls"], 0);
    // The second has the store's records, and the third only the cache.
    for store in ["--store=cold", "--store=empty"] {
        let warm = run(&shared, ["-j1", store]);
        assert_eq!(warm["properties"], one["properties"], "{store}");
        assert_eq!(warm["solver"]["calls"], 0, "{store}");
    }
}

#[test]
fn a_stall_is_named_and_leaves_no_mark() {
    let sandbox = with(SHIFT);
    stand_in(&sandbox, "case $line in *424242*) [ -e stall ] && sleep 600;; esac");
    let check = || sandbox.oath(&["check", "--update", "--effort=quick", "--solver=./solver"]);
    sandbox.write("stall", "");
    let ran = prove(&sandbox, &["a.oath", "--solver=./solver"]).exits(0);
    ran.prints("NO VERDICT (aborted)").prints("the solver stalled: it timed out");
    check().exits(1);
    let lock = std::fs::read_to_string(sandbox.path("oath-proofs.lock")).unwrap_or_default();
    assert!(!lock.contains("open"), "{lock}");

    std::fs::remove_file(sandbox.path("stall")).unwrap();
    prove(&sandbox, &["a.oath", "--solver=./solver", "--require-proven"]).exits(0);
    check().exits(0).prints("1 proven");
}

#[test]
fn equality_that_might_meet_a_function_is_named() {
    let sandbox = with(
        "(data Slot [] (Free) (Taken (-> Int Int)))
         (defn vacant [] [(slot Slot)] Bool (== slot (Free)))
         (defn book [] [(k Int)] Slot (if (< k 0) (Taken (fn [(x Int)] k)) (Free))
           (prop spares [(k Int)] (if (<= 0 k) (vacant (book k)) true)))",
    );
    prove(&sandbox, &["a.oath"])
        .exits(0)
        .prints("NO VERDICT (unsupported)")
        .prints("`==` on a type that can hold a function, reached through vacant");
}

#[test]
fn properties_that_fold_to_one_claim_keep_their_own_verdicts() {
    let raises = "(prop raises [(n Int)] (== (/ n 0) 1))";
    let fails = "(prop fails [(n Int)] (== 1 2))";
    for props in [[raises, fails], [fails, raises]] {
        let sandbox = with(&format!("(defn both [] [] Int 0 {})", props.concat()));
        let ran = prove(&sandbox, &["a.oath"]).exits(2);
        ran.prints("both.fails  REFUTED").prints("both.raises  NO VERDICT (may-raise)");
    }
}

#[test]
fn a_slow_computation_is_not_called_endless() {
    let sandbox = with(
        "(defn paths [] [(n Int)] Int (if (< n 1) 1 (+ (paths (- n 1)) (paths (- n 1))))
           (prop some [] (< 0 (paths 40))))",
    );
    let said =
        [&["put", "a.oath"][..], &["verify", "paths"], &["eval", "(paths 40)"]].map(|args| {
            let ran = sandbox.oath(args);
            ran.out + &ran.err
        });
    assert!(said[2].contains("out of fuel") && !said.concat().contains("termination)"), "{said:?}");
}
