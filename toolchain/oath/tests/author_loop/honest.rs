//! Authors that mend code and write proofs, in a project.

use serde_json::json;

use crate::{CAPPED_SHARE, SHOP, outcomes, play, project, sandbox::Sandbox, task};

const OLD_SHARE: &str = "(defn share [] [(amount Cents)] Int (/ amount 10))";

#[test]
fn a_file_is_rewritten_only_under_write() {
    let sandbox = project(&[("main.oath", SHOP)]);
    let report = play(&sandbox, "fee", &[CAPPED_SHARE], &[]).exits(0).json();
    assert_eq!((&report["ending"], &report["written"]), (&json!("proven"), &json!([])));
    assert_eq!(report["rounds"][0]["proven"], json!(["fee.capped"]));
    assert_eq!(sandbox.read("main.oath"), SHOP);
    assert_eq!(sandbox.read(report["patch"].as_str().unwrap()), report["diff"]);
    sandbox.oath(&["prove", "fee"]).exits(2);

    let report = play(&sandbox, "fee", &[CAPPED_SHARE], &["--write"]).exits(0).json();
    assert_eq!((&report["written"], &report["patch"]), (&json!(["main.oath"]), &json!(null)));
    assert_eq!(sandbox.read("main.oath"), SHOP.replace(OLD_SHARE, CAPPED_SHARE));
    sandbox.oath(&["check", "--update", "--require-proven"]).exits(0);
    sandbox.oath(&["doctor"]).exits(0);
    sandbox.oath(&["loop", "fee", "--with", "touch asked"]).exits(0).prints("proven already");
    assert!(!sandbox.path("asked").exists());
}

#[test]
fn the_task_says_what_is_wrong_and_what_was_tried() {
    let other =
        "(defn double [] [(n Int)] Int (* 2 n) (prop even [(n Int)] (== (% (double n) 2) 0)))";
    let sandbox = project(&[("main.oath", SHOP), ("other.oath", other)]);
    sandbox.oath(&["note", "tell", "fee.capped", "Cap the share, not the bill."]).exits(0);
    let wrong = "(defn share [] [(amount Cents)] Int -1)";
    play(&sandbox, "fee", &[wrong, CAPPED_SHARE], &[]).exits(0);
    let task = task(&sandbox, 2);
    assert_eq!((&task["format"], &task["round"]), (&json!("oath-task/1"), &json!(2)));
    assert_eq!(task["targets"], json!(["fee.capped", "fee.free-for-gold"]));
    assert_eq!(task["changeable"], json!(["fee", "share"]));
    assert_eq!(task["source"], json!([{"file": "main.oath", "text": SHOP}]));
    let spec = task["specs"][0]["text"].as_str().unwrap();
    assert!(spec.contains("(prop even") && !spec.contains("(* 2 n)"), "{spec}");
    let [open] = &task["properties"].as_array().unwrap()[..] else { panic!("{task:#}") };
    assert_eq!((&open["property"], &open["verdict"]), (&json!("capped"), &json!("refuted")));
    assert_eq!(open["counterexample"][0], json!({"name": "tier", "value": "Basic"}));
    sandbox.oath(&["eval", open["witness"].as_str().unwrap()]).prints("false : Bool");
    assert_eq!(task["notes"][0]["text"], "Cap the share, not the bill.");
    let tried = &task["history"][0];
    assert_eq!((&tried["reply"], &tried["outcome"]), (&json!(wrong), &json!("rejected")));
    assert_eq!(tried["reasons"][0]["message"], "bill.covers is false");
}

#[test]
fn replies_build_on_each_other_and_leave_comments_alone() {
    let saved = format!("\u{feff}{}", SHOP.replace('\n', "\r\n"));
    let sandbox = project(&[("main.oath", &saved)]);
    let helper = "; The lesser of two.\n(defn least [] [(a Int) (b Int)] Int (if (< a b) a b))";
    let body = "(least (limit) (share amount))";
    let fee = format!(
        "(defn fee [] [(tier Tier) (amount Cents)] Int (match tier ((Basic) {body}) ((Gold) 0))
           (prop capped [(tier Tier) (amount Cents)]
             (in-limit (fee tier amount)))
           (prop free-for-gold [(tier Int)] (== (fee (Gold) tier) 0)))
         (defn in-limit [] [(n Cents)] Bool (>= (limit) n))"
    );
    let ran = play(&sandbox, "fee.capped", &[helper, &fee], &["--write"]).exits(0);
    assert_eq!(outcomes(&ran), ["held", "taken"]);
    let text = sandbox.read("main.oath");
    let expected = SHOP.replace("(share amount))", &format!("{body})")) + "\n";
    let expected = expected.replace("(defn fee", &format!("{helper}\n\n(defn fee"));
    assert_eq!(text.trim_end(), format!("\u{feff}{}", expected.trim_end().replace('\n', "\r\n")));
}

/// The search finds no measure for `walk`, so `walk.ends` stays open until it is given one.
const WALK: &str = "\
(defn walk [] [(a Int) (b Int)] Int
  (cond
    ((or (> a 50) (> b 50)) 0)
    ((== (% a 2) 0) (walk (+ a 7) (- b 4)))
    (else (walk (- a 3) (+ b 2))))
  (prop ends [(a Int) (b Int)] (== (walk a b) 0)))
";

#[test]
fn a_proof_is_taken_without_the_lemmas_that_stay_open() {
    let sandbox = project(&[("main.oath", WALK)]);
    sandbox.oath(&["fmt"]).exits(0);
    let open = "(lemma hard [] [(a Int) (b Int) (c Int)]
        (=> (and (> a 0) (> b 0)) (!= (+ (* a a a) (* b b b)) (* c c c))) (have (> (* a b) 0)))";
    let proof = "(proof walk (measure (- 400 (+ (* 3 a) (* 5 b)))))";
    let ran = play(&sandbox, "walk", &[open, proof], &["--write"]).exits(0);
    assert_eq!(outcomes(&ran), ["held", "taken"]);
    let goals = task(&sandbox, 2)["properties"].take();
    assert_eq!([&goals[0]["reason"], &goals[1]["definition"]], ["termination", "hard"]);
    assert!(goals[1]["why"].as_str().unwrap().contains("need"), "{goals:#}");
    let text = sandbox.read("main.oath");
    assert!(text.contains("(measure (- 400") && !text.contains("hard"), "{text}");
    sandbox.oath(&["fmt", "--check"]).exits(0);
    sandbox.oath(&["check", "--update", "--require-proven"]).exits(0);
}

#[test]
fn a_reply_reaches_into_other_modules_and_may_import() {
    let shop = "(module shop)\n(import rates)\n\n(defn fee [] [(n Int)] Int (rate n)
  (prop capped [(n Int)] (<= (fee n) 100)))\n";
    let rates = "(module rates)\n\n(defn rate [] [(n Int)] Int n)\n";
    let sandbox = project(&[("shop.oath", shop), ("rates.oath", rates)]);
    let reply = "(import std/int)
        (defn rate [] [(n Int)] Int (min n (most)))
        (defn most [] [] Int 100 (prop is-100 [] (== (most) 100)))";
    let report = play(&sandbox, "shop/fee", &[reply], &["--write"]).exits(0).json();
    assert_eq!(report["written"], json!(["rates.oath"]));
    assert_eq!(report["rounds"][0]["proven"], json!(["rates/most.is-100", "shop/fee.capped"]));
    sandbox.oath(&["check", "--update", "--require-proven"]).exits(0);
}

#[test]
fn a_property_of_another_function_can_have_that_mended() {
    let source = "(defn size [] [(n Int)] Int n)
        (defn laws [] [] Bool true (prop natural [(n Int)] (>= (size n) 0)))";
    let sandbox = project(&[("main.oath", source)]);
    play(&sandbox, "laws", &["(defn size [] [(n Int)] Int (* n n))"], &[]).exits(0);
}

#[test]
fn bad_requests_are_errors() {
    let sandbox = project(&[("main.oath", SHOP)]);
    let fails =
        |args: &[&str], words| sandbox.oath(&[&["loop"], args].concat()).exits(1).complains(words);
    fails(&["fees", "--with", "true"], "did you mean `fee`");
    fails(&["share", "--with", "true"], "`share` has no properties");
    fails(&["fee", "--with", " "], "needs a command");
    fails(&["fee", "--with", "true", "--rounds", "0"], "--rounds");
    fails(&["fee"], "--with");
    Sandbox::new().oath(&["loop", "fee", "--with", "true"]).exits(1).complains("no store");
}
