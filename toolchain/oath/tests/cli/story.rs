//! What `oath why` tells of a failure: the branch, the lemmas to paste, the trace and vacuity.

use serde_json::Value;

use crate::sandbox::{Ran, Sandbox};

/// `stocked` needs an invariant, and the logic knows too little of `to-float` to prove that one.
pub const SHOP: &str = "\
(data List [a] (Nil) (Cons a (List a)))
(data Order [] (Deliver Int) (Reserve) (Ship))
(type Stock {shelf Int reserved Int})
(defn rounds-up [] [(n Int)] Bool (<= (to-float n) (to-float (+ n 1))))
(defn take [] [(stock Stock) (order Order)] Stock
  (match order
    ((Deliver n) (if (< 0 n) {shelf (+ (. stock shelf) n) reserved (. stock reserved)} stock))
    ((Reserve)
      (if (and (rounds-up (. stock shelf)) (<= (. stock shelf) (. stock reserved)))
          stock
          {shelf (. stock shelf) reserved (+ (. stock reserved) 1)}))
    ((Ship)
      (if (< 0 (. stock reserved))
          {shelf (- (. stock shelf) 1) reserved (- (. stock reserved) 1)}
          stock))))
(defn take-all [] [(stock Stock) (orders (List Order))] Stock
  (match orders ((Nil) stock) ((Cons order rest) (take-all (take stock order) rest))))
(defn day [] [(orders (List Order))] Stock (take-all {shelf 0 reserved 0} orders)
  (prop stocked [(orders (List Order))] (<= 0 (. (day orders) shelf))))
";

fn proved(source: &str) -> (Sandbox, Ran) {
    let sandbox = Sandbox::new();
    sandbox.write("a.oath", source);
    let ran = sandbox.oath(&["prove", "a.oath", "--effort=quick"]);
    (sandbox, ran)
}

fn why(sandbox: &Sandbox, args: &[&str]) -> Ran {
    sandbox.oath(&[&["why", "--effort=quick"], args].concat())
}

fn row(sandbox: &Sandbox, target: &str) -> Value {
    why(sandbox, &[target, "--json"]).json()["properties"][0].take()
}

#[test]
fn the_failing_branch_has_values_that_no_run_reaches_and_a_lemma_to_paste() {
    let (sandbox, _) = proved(SHOP);
    let text = why(&sandbox, &["day"]).exits(0).out;
    for part in [
        "case (append earlier (list (Ship))):\n    with  stock for (day earlier)\n",
        "    when  (< 0 (. stock reserved))\n    know  (<= 0 (. stock shelf))\n",
        "    need  (<= 0 (. (take stock (Ship)) shelf))\n",
        "    stock = {reserved 1 shelf 0}\n",
        "Nothing known rules them out, yet (day earlier) never met",
        "Where the proof of day-stocked-1 breaks",
    ] {
        assert!(text.contains(part), "no `{part}` in:\n{text}");
    }
    assert!(!text.contains("Attempts"), "{text}");
    why(&sandbox, &["day", "--all-attempts"]).exits(0).prints("\nAttempts\n");

    // Where the logic does know the guard, the very same text finishes the proof.
    let section = text.split("\n\n").find_map(|it| it.strip_prefix("Lemmas that might help"));
    let known = SHOP.replace("(<= (to-float n) (to-float (+ n 1)))", "(<= n (+ n 1))");
    sandbox.write("a.oath", known + section.unwrap());
    let pasted = sandbox.oath(&["prove", "a.oath", "--require-proven"]).exits(0);
    pasted.prints("✓ day-stocked-1.claim");
}

#[test]
fn a_counterexample_over_events_is_a_trace_of_states() {
    let (sandbox, _) = proved(
        &SHOP.replace("(<= (. stock shelf) (. stock res", "(< (. stock shelf) (. stock res"),
    );
    why(&sandbox, &["day"]).exits(2).prints(
        "\nTrace
  start  {reserved 0 shelf 0}
      1  Reserve
           reserved = 1
      2  Ship
           reserved = 0
           shelf = -1\n",
    );
    assert_eq!(row(&sandbox, "day")["trace"]["steps"][1]["state"], "{reserved 0 shelf -1}");
}

#[test]
fn a_state_that_holds_a_function_gets_values_too() {
    let (sandbox, _) = proved(
        "(data List [a] (Nil) (Cons a (List a)))
(type Bank {balance (-> Int Int) owed (-> Int Int)})
(defn pay [] [(bank Bank) (who Int)] Bank
  (if (<= (to-float who) (to-float (+ who 1)))
      {balance (fn [(it Int)] (+ ((. bank balance) it) ((. bank owed) who))) owed (. bank owed)}
      {balance (fn [(it Int)] -1) owed (. bank owed)}))
(defn pay-all [] [(bank Bank) (all (List Int))] Bank
  (match all ((Nil) bank) ((Cons who rest) (pay-all (pay bank who) rest)))
  (prop solvent [(all (List Int)) (n Int)]
    (<= 0 ((. (pay-all {balance (fn [(it Int)] 0) owed (fn [(it Int)] 1)} all) balance) n))))",
    );
    let branch = &row(&sandbox, "pay-all")["branch"];
    let values = branch["values"].as_array().unwrap();
    let bank = values.iter().find(|it| it["name"] == "bank").unwrap_or_else(|| panic!("{branch}"));
    assert!(bank["value"].as_str().unwrap().starts_with("{balance (fn "), "{branch}");
}

#[test]
fn a_guard_that_nothing_passes_is_vacuous_and_a_rare_one_is_not() {
    let (sandbox, ran) = proved(
        "(defn fee [] [(n Int)] Int (* n 2)
           (prop never [(n Int)] (if (== (fee n) 7) (< n 0) true))
           (prop seldom [(n Int)] (if (== (fee n) 77778) (< 0 n) true)))",
    );
    let vacuous = "! fee.never  PROVEN (vacuous: no input passes its guard)  a.oath:2\n";
    ran.exits(0).prints(vacuous).prints("✓ fee.seldom").prints("2 proven (1 vacuous)");
    why(&sandbox, &["fee"]).exits(0).prints(vacuous).prints("✓ fee.seldom");
    sandbox.oath(&["get", "fee"]).prints("never: proven (vacuous").prints("seldom: proven\n");
    let rows = &sandbox.oath(&["prove", "fee", "--json"]).exits(0).json()["properties"];
    assert_eq!((&rows[0]["vacuous"], &rows[1]["vacuous"]), (&true.into(), &Value::Null));
    assert_eq!(row(&sandbox, "fee.never")["vacuous"], true);
}

#[test]
fn no_line_is_long_and_a_long_command_still_runs() {
    let fields = Vec::from_iter((0..40).map(|at| format!("a-long-field-{at} Int"))).join(" ");
    let (sandbox, ran) = proved(&format!(
        "(defn first [] [(r {{{fields}}})] Int (. r a-long-field-0)
           (prop small [(r {{{fields}}})] (< (first r) 5))
           (prop rounds [(r {{{fields}}})] (<= (to-float (first r)) (to-float (+ (first r) 1)))))"
    ));
    let text = ran.out + &why(&sandbox, &["first", "--all-attempts"]).exits(2).out;
    assert!(text.lines().all(|line| line.chars().count() <= 200), "{text}");
    let command = row(&sandbox, "first.small")["diagnosis"]["next"][0].as_str().unwrap().to_owned();
    assert!(command.contains('\n') && text.contains(&command), "{text}");
    let command = command.replacen("oath", crate::sandbox::OATH, 1);
    Ran::from(sandbox.command("sh", &["-c", &command]).output().unwrap()).prints("false : Bool");
}

#[test]
fn a_call_is_never_compared_with_itself() {
    let (sandbox, _) = proved(
        "(data List [a] (Nil) (Cons a (List a)))
         (defn rows [] [(xs (List Int))] Int (match xs ((Nil) 0) ((Cons h t) (+ 1 (rows t)))))
         (defn drop [] [(n Int) (xs (List Int))] (List Int)
           (match xs ((Nil) xs) ((Cons h t) (if (<= n 0) xs (drop (- n 1) t)))))
         (defn pages [] [(items Int) (size Int)] Int (if (<= size 0) 0 (/ (+ items size) size)))
         (defn skip [] [(n Int) (size Int) (xs (List Int))] (List Int)
           (if (<= n 0) xs (drop size (skip (- n 1) size xs)))
           (prop ends [(s Int) (xs (List Int))]
             (if (< 0 s) (== (skip (pages (rows xs) s) s xs) (Nil)) true)))",
    );
    let text = why(&sandbox, &["skip"]).exits(0).out;
    assert!(text.contains("for (rows t)") && !text.contains("(rows xs) (rows xs)"), "{text}");
}
