//! `oath why` and `oath hint`.
//!
//! The logic knows nothing of `to-float`, so true claims about it stay open under any search.

use std::fs;

use crate::{
    LISTS, SUBTLE,
    sandbox::{Ran, Sandbox, z3},
};

pub const FLOATS: &str = "\
(data List [a] (Nil) (Cons a (List a)))
(defn approx [] [(n Int)] Float (to-float n)
  (prop rises [(n Int)] (<= (approx n) (approx (+ n 1)))))
(defn price [] [(items Int)] Float (approx (* 2 items))
  (prop rises [(items Int)] (<= (price items) (approx (+ (* 2 items) 1)))))
(defn ordered [] [(xs (List Int))] Bool
  (match xs ((Nil) true) ((Cons x rest) (and (<= (to-float (- x 1)) (to-float x)) (ordered rest)))))
(defn sheet [] [(rows (List (List Int)))] Bool
  (match rows ((Nil) true) ((Cons row below) (and (ordered row) (sheet below))))
  (prop always [(rows (List (List Int)))] (sheet rows)))
";
const ONE_ROW: &str = "(prop one-row [(xs (List Int))] (ordered xs))";

/// Only a factor that the program never mentions shows the property.
/// Its numbers are too large for the search's tests to show their common factor.
pub const TARIFF: &str = "\
(data List [a] (Nil) (Cons a (List a)))
(defn tariff [] [(xs (List Int))] Int
  (match xs ((Nil) 0) ((Cons x rest) (+ (if (< x 0) (* x 28130000000000000000) (* x 35890000000000000000)) (tariff rest))))
  (prop misses [(xs (List Int))] (not (== (tariff xs) 5))))
";
const FACTOR: &str = "(prop factor [(xs (List Int))] (== (% (tariff xs) 97) 0))";

fn with(source: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a.oath", source);
    assert_ne!(sandbox.oath(&["put", "a.oath"]).status, Some(1));
    sandbox
}

fn why(sandbox: &Sandbox, args: &[&str]) -> Ran {
    sandbox.oath(&[&["why", "--effort=quick"], args].concat())
}

/// The text, less the sections whose content is the search's own choice.
fn stable(ran: Ran) -> String {
    let sections = ran.out.split("\n\n");
    let chosen = ["Attempts", "The prover's own", "Proof"];
    let kept = sections.filter(|section| !chosen.iter().any(|title| section.starts_with(title)));
    let kept = kept.map(|section| section.split("\n  No counterexample").next().unwrap());
    kept.collect::<Vec<_>>().join("\n\n")
}

/// Makes `./solver`, which passes each line through the shell's `filter` on its way to Z3.
pub fn stand_in(sandbox: &Sandbox, filter: &str) {
    let script = format!(
        r#"#!/bin/sh
        [ "$1" = -version ] && exec "$OATH_Z3" -version
        while IFS= read -r line; do {filter}; printf '%s\n' "$line"; done | "$OATH_Z3" "$@""#
    );
    // Another process writes the executable: a fork in this one could hold it open, and busy.
    sandbox.write("solver.txt", script);
    assert!(sandbox.command("install", &["solver.txt", "solver"]).status().unwrap().success());
}

pub const SHIFT: &str =
    "(defn shift [] [(n Int)] Int (+ n 424242) (prop grows [(n Int)] (< n (shift n))))";

#[test]
fn more_budget_may_help() {
    let sandbox = with(SHIFT);
    // Under any smaller limit, this solver reports that the goal has used it up.
    stand_in(
        &sandbox,
        r#"case $line in *:rlimit\ *) limit=${line##*:rlimit }; limit=${limit%%)*};; esac
        case $line in *424242*) [ $limit -lt 4000000 ] &&
            line="$line (echo \"(error resource limit)\")";; esac"#,
    );
    insta::assert_snapshot!(stable(why(&sandbox, &["shift", "--solver=./solver"]).exits(0)));
    why(&sandbox, &["shift", "--solver=./solver", "--budget=4000000"]).exits(0).prints("PROVEN");
    sandbox
        .oath(&["prove", "shift", "--solver=./solver", "--effort=quick", "--require-proven"])
        .exits(0);
}

#[test]
fn a_lemma_is_missing() {
    let sandbox = with(FLOATS);
    insta::assert_snapshot!(stable(why(&sandbox, &["sheet.always", "--try", ONE_ROW]).exits(0)));
}

#[test]
fn a_suggestion_pastes_back_and_is_never_the_property_again() {
    let sandbox = with(FLOATS);
    let suggested = |name| {
        let row = &why(&sandbox, &[name, "--json"]).exits(0).json()["properties"][0];
        assert_eq!(row["diagnosis"]["kind"], "missing-lemma");
        assert!(row["counterexample_search"]["tests"].as_u64().unwrap() > 200);
        let closing =
            row["suggestions"].as_array().unwrap().iter().find(|it| it["effect"] == "closes")?;
        let statement = &row["statements"][closing["statement"].as_u64().unwrap() as usize];
        statement["says"].as_str().map(str::to_owned)
    };
    assert_eq!(suggested("approx"), None);
    let lemma = suggested("sheet").unwrap();
    assert!(lemma.contains("(ordered "), "{lemma}");
    let tried = why(&sandbox, &["sheet", "--try", &lemma, "--json"]).exits(0).json();
    assert_eq!(tried["properties"][0]["hints"][0]["effect"], "closes");
    assert_eq!(tried["properties"][0]["verdict"], "no-verdict");
}

#[test]
fn a_dependency_is_open() {
    insta::assert_snapshot!(stable(why(&with(FLOATS), &["price"]).exits(0)));
}

#[test]
fn termination_is_unknown() {
    let sandbox = with(
        "(defn steps [] [(n Int)] Int
           (if (<= n 1) 0 (+ 1 (if (== (% n 2) 0) (steps (/ n 2)) (steps (+ (* 3 n) 1)))))
           (prop counts [(n Int)] (<= 0 (steps n))))",
    );
    insta::assert_snapshot!(stable(why(&sandbox, &["steps"]).exits(0)));
}

#[test]
fn the_property_may_raise() {
    let sandbox =
        with("(defn ratio [] [(n Int)] Int (/ n n) (prop one [(n Int)] (== (ratio n) 1)))");
    sandbox.oath(&["prove", "ratio"]).exits(0).prints("  n = 0\n  next: oath why ratio.one\n");
    insta::assert_snapshot!(stable(why(&sandbox, &["ratio.one"]).exits(0)));
}

#[test]
fn a_construct_is_unsupported() {
    let sandbox = with(
        "(data Stream [] (Stop) (More (-> Int Stream)))
         (defn ended [] [(n Int)] Bool (match (More (fn [(k Int)] (Stop))) ((Stop) true) ((More next) false)))
         (defn poll [] [(n Int)] Bool (not (ended n)) (prop goes-on [(n Int)] (poll n)))",
    );
    insta::assert_snapshot!(stable(why(&sandbox, &["poll"]).exits(0)));
}

#[test]
fn the_solver_failed() {
    let sandbox = with(SHIFT);
    stand_in(&sandbox, r#"case $line in *424242*) line='(echo "(error gremlins)")';; esac"#);
    let ran = why(&sandbox, &["shift", "--solver=./solver", "--transcripts=goals"]).exits(0);
    assert!(sandbox.read("goals/shift.grows.001.out").contains("gremlins"));
    insta::assert_snapshot!(stable(ran).split("\n\nWrote").next().unwrap());
}

#[test]
fn a_refutation_shows_both_sides() {
    let guarded = "(defn bill [] [(n Int)] Int (fee n)
        (prop rises [(n Int)] (if (< 0 n) (let (d Int (* 2 n)) (< (bill d) (* 2 (bill d)))) true)))";
    let sandbox = with(&[SUBTLE, guarded].concat());
    insta::assert_snapshot!(stable(why(&sandbox, &["fee", "bill"]).exits(2)));
}

#[test]
fn a_hint_is_proven_first_and_honoured_by_prove_and_check() {
    let sandbox = with(TARIFF);
    let prove = |target| sandbox.oath(&["prove", target, "--effort=quick", "--require-proven"]);
    let check = |flag| sandbox.oath(&["check", flag, "--effort=quick", "--require-proven"]);
    prove("tariff").exits(2);
    check("--update").exits(2);
    let hash = crate::hash(&sandbox, "tariff");
    sandbox.oath(&["hint", "tariff", "misses", FACTOR]).exits(0).prints("kept 1 hint");
    sandbox.oath(&["hint", "tariff", "misses", FACTOR]).exits(0);
    assert_eq!(sandbox.oath(&["hint", "--json"]).exits(0).column("hints", "lemma"), [FACTOR]);
    prove("tariff").exits(0);
    assert_eq!(crate::hash(&sandbox, "tariff"), hash);
    why(&sandbox, &["tariff"]).exits(0).prints("    factor: induction").prints("the proof uses it");
    check("--update").exits(0);
    assert!(sandbox.read("oath-proofs.lock").contains(&format!("hint {FACTOR}")));

    // The lock's own copy of the hint would be offered too.
    std::fs::remove_file(sandbox.path("oath-proofs.lock")).unwrap();

    // It outlives an edit, until it is cleared. An edit to the body alone would need no hint,
    // since the old proof's lemmas are then tried again.
    sandbox.write("a.oath", TARIFF.replace("3589", "3977").replace(" 5)", " 6)"));
    prove("a.oath").exits(0);
    sandbox.oath(&["hint", "--clear", "tariff"]).exits(0).prints("cleared 1 hint");
    sandbox.write("a.oath", TARIFF.replace("3589", "4171").replace(" 5)", " 7)"));
    prove("a.oath").exits(2);
    sandbox.oath(&["doctor"]).exits(0);
}

#[test]
fn a_tried_lemma_gives_a_proof_that_is_saved() {
    let sandbox = with(TARIFF);
    let ran = why(&sandbox, &["tariff", "--try", FACTOR]).exits(0);
    ran.prints("PROVEN").prints(&format!("next: oath hint tariff misses '{FACTOR}'"));
    sandbox.oath(&["hint"]).exits(0).prints("0 hints");
    sandbox.oath(&["prove", "tariff", "--effort=quick", "--require-proven"]).exits(0);
}

#[test]
fn a_hint_may_name_a_property_from_outside_the_closure() {
    let elsewhere = format!("(defn laws [] [] Int 0 {FACTOR})");
    let sandbox = with(&[TARIFF, &elsewhere].concat());
    sandbox.oath(&["prove", "laws"]).exits(0);
    sandbox.oath(&["hint", "tariff", "misses", "laws.factor"]).exits(0).prints(FACTOR);
    sandbox.oath(&["prove", "tariff", "--effort=quick", "--require-proven"]).exits(0);
}

#[test]
fn upstreams_hints_are_listed_used_and_cleared() {
    let sandbox = with(&[TARIFF, &format!("(defn laws [] [] Int 0 {FACTOR})")].concat());
    let file = format!("codebase/meta/{}.json", crate::hash(&sandbox, "tariff"));
    let mut meta: serde_json::Value = serde_json::from_str(&sandbox.read(&file)).unwrap();
    meta["hints"] = serde_json::json!({"0": [{"def": crate::hash(&sandbox, "laws"), "prop": 0}]});
    sandbox.write(&file, meta.to_string());
    sandbox.oath(&["hint", "tariff", "misses"]).exits(0).prints(FACTOR);
    sandbox.oath(&["prove", "tariff", "--effort=quick", "--require-proven"]).exits(0);
    sandbox.oath(&["hint", "--clear", "tariff", "misses"]).exits(0);
    assert!(!sandbox.read(&file).contains("hints"));
}

#[test]
fn a_hint_is_never_assumed() {
    let sandbox = with(&[FLOATS, SUBTLE].concat());
    sandbox.oath(&["hint", "sheet", "always", ONE_ROW]).exits(0);
    sandbox.oath(&["prove", "sheet", "--effort=quick", "--require-proven"]).exits(2);
    // This one passes its tests, is false, and implies anything.
    sandbox.oath(&["hint", "approx", "rises", "fee.positive"]).exits(0);
    why(&sandbox, &["approx"])
        .exits(0)
        .prints("NO VERDICT")
        .prints("it is false with amount = 1000");
    let refused = sandbox.oath(&["hint", "price", "rises", "(prop no [(n Int)] (< n n))"]);
    refused.exits(2).prints("it is false with n = ");
    sandbox.oath(&["hint", "price"]).exits(0).prints("0 hints");
}

#[test]
fn bad_requests_are_refused_clearly() {
    let sandbox = with(LISTS);
    let refused = |args: &[&str], words| drop(sandbox.oath(args).exits(1).complains(words));
    refused(&["why", "apend"], "did you mean `append`?");
    refused(&["why", "List"], "has no properties");
    refused(&["why", "append", "--induct=xs"], "name one property");
    refused(&["why", "length", "--induct=ys"], "no variable `ys`; it has xs");
    refused(&["why", "length", "--try=(prop p [] 1)"], "Bool");
    refused(&["why", "length", "--try=length"], "a lemma for itself");
    refused(&["why", "length", "--budget=0"], "--budget");
    refused(&["why", "length", "--transcripts=a.oath"], "cannot write");
    refused(&["why", "length", "--store=absent"], "there is no store");
    refused(&["hint", "append", "right-unti", "length"], "did you mean `right-unit`?");
    refused(&["hint", "--clear", "apend"], "did you mean `append`?");
}

#[test]
fn an_induction_can_be_chosen() {
    let sandbox = with(&FLOATS.replace("always [", "always [(k Int) "));
    let ran = why(&sandbox, &["sheet", "--induct=k"]).exits(0);
    assert!(ran.out.contains("induction on an integer measure"), "{}", ran.out);
}

#[test]
fn transcripts_replay_under_bare_z3_even_after_a_cached_run() {
    let sandbox = with(&[LISTS, FLOATS].concat());
    sandbox.oath(&["prove", "--all", "--effort=quick"]).exits(0);
    let ran = why(&sandbox, &["append", "sheet", "--transcripts=goals", "--json"]).exits(0);
    let (document, mut answers, mut axioms) = (ran.json(), Vec::new(), Vec::new());
    let rows = document["properties"].as_array().unwrap();
    for attempt in rows.iter().flat_map(|row| row["attempts"].as_array().unwrap()) {
        let (file, answer) = (attempt["transcript"].as_str().unwrap(), &attempt["answer"]);
        let answer = answer.as_str().unwrap().split(' ').next().unwrap();
        let bare = Ran::from(sandbox.command(z3().to_str().unwrap(), &[file]).output().unwrap());
        assert_eq!(bare.out.lines().next(), Some(answer), "{file}");
        assert!(sandbox.read(&file.replace(".smt2", ".out")).contains(":rlimit-count"));
        answers.push(answer);
        axioms
            .extend(attempt["instances"].as_array().unwrap().iter().map(|it| it["axiom"].clone()));
    }
    assert!(answers.contains(&"unsat") && answers.contains(&"sat"), "{answers:?}");
    assert!(axioms.contains(&"definition of append".into()), "{axioms:?}");
    assert_eq!(fs::read_dir(sandbox.path("goals")).unwrap().count(), 2 * answers.len());
    let script = sandbox.read("goals/append.right-unit.001.smt2");
    assert!(script.contains("(List Int), D0c0 is Nil, D0c1 is Cons"), "{script}");
}

#[test]
fn a_name_cannot_lead_a_transcript_out_of_its_folder() {
    let sandbox = with(&SHIFT.replace("shift", "../shift"));
    let ran = why(&sandbox, &["../shift", "--transcripts=goals", "--json"]).exits(0).json();
    let file = ran["properties"][0]["attempts"][0]["transcript"].as_str().unwrap();
    assert_eq!(sandbox.path(file).parent().unwrap(), sandbox.path("goals"));
}

#[test]
fn a_lemma_that_raises_on_a_rare_input_is_never_offered() {
    let sandbox = with(
        "(defn spread [] [(n Int)] Int (if (<= (to-float n) (to-float (+ n 1))) (/ 1 (- n 7919)) 5)
           (prop small [(n Int)] (<= (spread n) 1))
           (prop mostly [(n Int)] (if (== n 7919) true (<= (spread n) 2))))",
    );
    let ran = why(&sandbox, &["spread.mostly", "--try=spread.small", "--json"]).exits(0).json();
    let row = &ran["properties"][0];
    assert_eq!(row["diagnosis"]["kind"], "missing-lemma");
    assert_eq!(row["suggestions"], serde_json::json!([]));
    assert_eq!(row["hints"][0]["problem"], "division by zero");
}

/// A run from a constant, with `step` for the next count.
fn counter(step: &str) -> String {
    format!(
        "(data List [a] (Nil) (Cons a (List a)))
(defn step [] [(count Int) (event Int)] Int {step})
(defn run [] [(events (List Int)) (count Int)] Int
  (match events ((Nil) count) ((Cons event rest) (run rest (step count event))))
  (prop counts [(events (List Int))] (<= 0 (run events 0))))\n"
    )
}

#[test]
fn a_run_is_stuck_at_its_last_step() {
    let sandbox = with(crate::story::SHOP);
    sandbox.oath(&["prove", "day", "--effort=quick"]).exits(0).prints(
        "  induction on orders, case (append earlier (list order)):
    know  (<= 0 (. (day earlier) shelf))
    need  (<= 0 (. (take (day earlier) order) shelf))\n",
    );
    why(&sandbox, &["day"])
        .exits(0)
        .prints("Functions that the prover made up\n")
        .prints("(defn append ");
}

#[test]
fn discovered_lemmas_and_their_helpers_paste_back_as_source() {
    // The name of a helper is taken, by a function that means something else.
    let source = counter("(if (< event 0) count (+ count event))") + "(defn append [] [] Int 0)\n";
    let sandbox = with(&source);
    why(&sandbox, &["run"]).exits(0).prints("  (lemma lemma-1 [] [");
    let row = &why(&sandbox, &["run", "--json"]).exits(0).json()["properties"][0];
    let forms = |list: &str, member| {
        let all = row[list].as_array().unwrap().iter();
        Vec::from_iter(all.filter_map(|it| it[member].as_str())).join("\n")
    };
    let (helpers, lemmas) = (forms("helpers", "says"), forms("statements", "lemma"));
    assert!(!lemmas.is_empty() && !helpers.contains("(defn append "), "{row}");
    sandbox.write("a.oath", [source, helpers, lemmas].join("\n"));
    sandbox.oath(&["prove", "a.oath", "--store=fresh", "--require-proven"]).exits(0);
}

#[test]
fn a_helper_is_shown_whole_though_the_library_has_one_that_it_calls() {
    let sandbox = with(
        "(import std/list)
        (type Hold {number Int seats Int price Int row-in-the-stalls Int booked-by-customer Int})
        (type Desk {next Int holds (List Hold)})
        (data Order [] (Book Int) (Drop Int))
        (defn serve [] [(desk Desk) (order Order)] Desk
          (match order
            ((Book seats)
              {next (+ 1 (. desk next))
               holds (Cons {number (. desk next) seats seats price 0 row-in-the-stalls 0 booked-by-customer 0}
                           (. desk holds))})
            ((Drop n) (with desk holds (filter (fn [(h Hold)] (!= (. h number) n)) (. desk holds))))))
        (defn day [] [(desk Desk) (orders (List Order))] Desk
          (match orders ((Nil) desk) ((Cons order rest) (day (serve desk order) rest)))
          (prop drops-one [(orders (List Order)) (n Int)]
            (let [(desk (day {next 0 holds (Nil)} orders))]
              (and (all (fn [(h Hold)] (<= 0 (. h number))) (. desk holds))
                   (<= (length (. desk holds)) (+ 1 (length (. (serve desk (Drop n)) holds))))))))",
    );
    // Only the default effort proves it.
    let shown =
        sandbox.oath(&["why", "day"]).exits(0).prints("(defn every ").prints("(defn pairwise ");
    assert!(!shown.out.contains("(#"), "{}", shown.out);
    assert!(shown.out.lines().all(|line| line.len() <= 120), "{}", shown.out);
}

#[test]
fn the_lemmas_of_several_properties_paste_into_one_file() {
    let source = "(import std/list)
        (defn onto [] [(xs (List Int)) (n Int)] Int
          (match xs ((Nil) n) ((Cons x rest) (onto rest (+ n x))))
          (prop sums [(xs (List Int))] (== (onto xs 0) (sum xs))))
        (defn steps [] [(xs (List Int)) (n Int)] Int
          (match xs ((Nil) n) ((Cons x rest) (steps rest (+ n 1))))
          (prop counts [(xs (List Int))] (== (steps xs 0) (length xs))))";
    let sandbox = with(source);
    let found = why(&sandbox, &["--all", "--json"]).exits(0).json();
    let mut pasted = source.to_owned();
    for row in found["properties"].as_array().unwrap() {
        let statements = row["statements"].as_array().unwrap().iter();
        let lemmas = Vec::from_iter(statements.filter_map(|it| it["lemma"].as_str()));
        assert!(!lemmas.is_empty(), "{row}");
        pasted += &lemmas.join("\n");
    }
    sandbox.write("a.oath", pasted);
    sandbox.write("oath.toml", "");
    sandbox.oath(&["prove", "--all", "--store=fresh", "--require-proven"]).exits(0);
}

#[test]
fn a_text_in_a_false_comparison_is_not_said_to_give_itself() {
    let sandbox =
        with(r#"(import std/string) (defn hi [] [] Str "hi" (prop p [] (== (hi) "ho")))"#);
    let ran = why(&sandbox, &["hi"]).exits(2).prints(r#" gives "hi""#);
    assert!(!ran.out.contains(r#""ho" gives"#), "{}", ran.out);
}

#[test]
fn no_clock_chooses_the_method_for_a_goal_about_fractions() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.oath",
        "(defn square [] [(r Rat)] Rat (* r r) (prop p [(r Rat)] (<= 0.0 (square r))))",
    );
    sandbox.oath(&["prove", "a.oath", "--require-proven"]).exits(0);
    sandbox.oath(&["why", "square", "--transcripts", "goals"]).exits(0);
    let goal = sandbox.read("goals/square.p.001.smt2");
    assert!(goal.contains("(set-option :tactic.default_tactic smt)"), "{goal}");
}
