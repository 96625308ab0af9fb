//! `mutate`, `waive` and `cross`.

use serde_json::{Value, json};

use crate::{LISTS, assert_false, put, run, with};

const MAX: &str = "\
(defn max [] [(a Int) (b Int)] Int (if (< a b) b a)
  (prop bounds [(a Int) (b Int)] (and (<= a (max a b)) (<= b (max a b)))))";

fn survivors(source: &str, name: &str) -> Vec<Value> {
    let mutated = run(&with(source), &format!("mutate {name} --prove --json")).exits(0).json();
    mutated["definitions"][0]["survivors"].as_array().unwrap().clone()
}

fn described<'a>(survivors: &'a [Value], description: &str) -> &'a Value {
    survivors.iter().find(|survivor| survivor["description"] == description).unwrap()
}

#[test]
fn the_score_needs_no_solver_and_shows_in_ls() {
    let sandbox = with(MAX);
    run(&sandbox, "mutate --all --solver missing")
        .exits(0)
        .prints("2/3 mutants killed")
        .prints("(if (<= a b) b a)");
    run(&sandbox, "ls").prints("; 2/3 mutants killed");
    assert_eq!(
        run(&sandbox, "ls --json").json()["definitions"][0]["mutants"],
        json!({"killed": 2, "total": 3, "waived": 0})
    );
}

#[test]
fn proof_sorts_the_survivors() {
    assert_eq!(described(&survivors(MAX, "max"), "< → <=")["verdict"], "equivalent");

    let cap =
        "(defn cap [] [(n Int)] Int (if (< n 500) n 400) (prop below [(n Int)] (< (cap n) 500)))";
    let found = survivors(cap, "cap");
    let refuted = described(&found, "< → <=");
    assert_eq!((&refuted["verdict"], &refuted["property"]), (&json!("refuted"), &json!("below")));
    assert_eq!(refuted["inputs"], json!([{"name": "n", "value": "500"}]));
    let gap = described(&found, "literal 500 → 499");
    assert_eq!((&gap["verdict"], &gap["differs"][0]["value"]), (&json!("gap"), &json!("499")));
}

#[test]
fn a_mutant_that_raises_is_neither_killed_nor_called_a_gap() {
    let third = "(defn third [] [(n Int)] Int (/ n 3) (prop zero [] (== (third 0) 0)))";
    let found = survivors(third, "third");
    let raising = described(&found, "literal 3 → 0");
    assert_eq!(
        (&raising["verdict"], &raising["reason"]),
        (&json!("no-verdict"), &json!("may-raise"))
    );
}

#[test]
fn a_polymorphic_recursive_mutant_is_compared_with_its_original() {
    let found = survivors(LISTS, "length");
    assert_eq!(described(&found, "literal 1 → 2")["verdict"], "gap");
}

#[test]
fn only_a_survivor_can_be_waived_and_only_with_a_reason() {
    let sandbox = with(MAX);
    let mutated = run(&sandbox, "mutate max --json").json();
    let hash = &mutated["definitions"][0]["survivors"][0]["hash"].as_str().unwrap()[..8];
    sandbox.oath(&["waive", "max", hash, " "]).exits(1).complains("needs a reason");
    sandbox.oath(&["waive", "max", &hash[..2], "why"]).exits(1).complains("at least 4 digits");
    sandbox.oath(&["waive", "max", "00000000", "why"]).exits(1).complains("no surviving mutant");
    for reason in ["first", "second"] {
        sandbox.oath(&["waive", "max", hash, reason]).exits(0);
    }
    put(&sandbox, MAX).exits(0);
    run(&sandbox, "mutate max").prints("2/3 mutants killed, 1 waived").prints("< → <=: second");
    run(&sandbox, "ls").prints("2/3 mutants killed, 1 waived");
}

#[test]
fn what_has_no_spec_cannot_be_scored() {
    let sandbox = with("(data Unit [] (U)) (defn one [] [] Int 1)");
    run(&sandbox, "mutate one").exits(1).complains("has no properties");
    run(&sandbox, "mutate Unit").exits(1).complains("is a datatype");
}

const RIVALS: &str = "\
(defn larger [] [(a Int) (b Int)] Int (if (<= b a) a b)
  (prop picks [(a Int) (b Int)] (or (== (larger a b) a) (== (larger a b) b))))
(defn first [] [(a Int) (b Int)] Int a)
(defn second [] [(a Int) (b Int)] Int b)
(defn nearly [] [(a Int) (b Int)] Int (if (== a 1000) b (max a b)))
(defn negate [] [(a Int)] Int (neg a))";

#[test]
fn cross_agrees_or_gives_a_counterexample() {
    let sandbox = with(&format!("{MAX}{RIVALS}"));
    run(&sandbox, "cross max larger --prove --record")
        .exits(0)
        .prints("larger.picks on max  PROVEN")
        .prints("AGREE");
    let crossed =
        run(&sandbox, "cross max first --json --record").exits(2).complains("only one way").json();
    assert_false(&sandbox, &crossed["properties"][0]["witness"]);

    run(&sandbox, "cross max nearly").exits(0);
    run(&sandbox, "cross max nearly --prove").exits(2).prints("a = 1000").prints("DISAGREE");

    let log = run(&sandbox, "log --json").exits(0);
    assert_eq!(log.column("entries", "name")[6..], ["max ×cross× larger", "max ×cross× first"]);
    assert_eq!(log.column("entries", "status")[6..], ["accepted", "falsified"]);
}

#[test]
fn cross_refuses_what_cannot_be_compared() {
    let sandbox = with(&format!("{MAX}{RIVALS}"));
    run(&sandbox, "cross max max").exits(1).complains("one definition");
    run(&sandbox, "cross max negate").exits(1).complains("different types");
    run(&sandbox, "cross first second").exits(1).complains("no properties");
}
