//! Targets that a store holds, outside any project.

use serde_json::json;

use crate::{CAPPED_SHARE, SHOP, outcomes, play, sandbox::Sandbox, task};

fn stored() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("main.oath", SHOP);
    sandbox.oath(&["put", "main.oath", "--author", "ann"]);
    sandbox
}

fn names(sandbox: &Sandbox) -> String {
    sandbox.read("codebase/names.json")
}

#[test]
fn the_names_move_and_are_journaled() {
    let sandbox = stored();
    let before = names(&sandbox);
    let cheats = ["(defn limit [] [] Int 5)", "(defn share [] [(amount Cents)] Int -1)"];
    assert_eq!(outcomes(&play(&sandbox, "fee", &cheats, &[]).exits(2)), ["proposal", "rejected"]);
    assert_eq!(names(&sandbox), before);

    let report = play(&sandbox, "fee", &[CAPPED_SHARE], &["--author", "bot"]).exits(0).json();
    assert_eq!(report["moved"], json!(["bill", "fee", "share"]));
    assert_eq!(sandbox.read("main.oath"), SHOP);
    let log = sandbox.oath(&["log", "share", "--json"]).json();
    let (last, context) =
        (log["entries"].as_array().unwrap().last().unwrap(), &report["rounds"][0]["task"]);
    assert_eq!((&last["author"], &last["context"]), (&json!("bot"), context));
    let kept = format!("codebase/loop/{}.json", &context.as_str().unwrap()[..12]);
    assert_eq!(sandbox.read(&kept), sandbox.read("task-1.json"));
    sandbox.oath(&["get", "fee"]).prints("prop capped: proven");
    assert!(!sandbox.oath(&["ls"]).exits(0).out.contains("uses an old"));
    sandbox.oath(&["doctor"]).exits(0);
}

#[test]
fn write_rewrites_the_file_that_was_put() {
    let sandbox = stored();
    play(&sandbox, "fee", &[CAPPED_SHARE], &["--write"]).exits(0);
    let moved = names(&sandbox);
    sandbox.oath(&["prove", "main.oath", "--require-proven"]).exits(0);
    assert_eq!(names(&sandbox), moved);
}

#[test]
fn a_definition_whose_file_has_changed_is_printed_from_the_store() {
    let sandbox = stored();
    let edited = SHOP.replace("Int 100", "Int 5");
    sandbox.write("main.oath", &edited);
    let fix = CAPPED_SHARE.replace("Cents", "Int");
    play(&sandbox, "fee", &[&fix], &["--write"]).exits(1).complains("has no file to rewrite");
    let outside = format!("{fix} (defn greeting [] [] Int 666)");
    let lemma = format!("{fix} (lemma small [] [(n Int)] (<= (share n) 100))");
    let ran = play(&sandbox, "fee", &[&outside, &lemma], &[]).exits(0);
    assert_eq!(outcomes(&ran), ["proposal", "taken"]);
    assert_eq!(ran.json()["moved"], json!(["bill", "fee", "share", "small"]));
    assert!(task(&sandbox, 1)["source"][0]["text"].as_str().unwrap().contains("100"));
    assert_eq!(sandbox.read("main.oath"), edited);
}

#[test]
fn a_specification_of_an_unrelated_definition_is_safe() {
    let sandbox = stored();
    let audit =
        "(defn audit [] [(n Int)] Int (/ n 10) (prop agrees [(n Int)] (== (audit n) (share n))))";
    sandbox.write("audit.oath", audit);
    sandbox.oath(&["put", "audit.oath"]).exits(0);
    let ran = play(&sandbox, "fee", &[CAPPED_SHARE], &[]).exits(2).prints("audit.agrees is stated");
    assert_eq!(outcomes(&ran), ["proposal"]);
}

#[test]
fn if_the_policy_refuses_one_name_then_none_moves() {
    let sandbox = stored();
    let policy = json!({"rules": [{"names": ["fee"], "min_mutation_score": 1.0}]});
    sandbox.write("codebase/policy.json", policy.to_string());
    let before = names(&sandbox);
    let ran = play(&sandbox, "fee", &[CAPPED_SHARE], &["--write"]).exits(2);
    assert_eq!(outcomes(&ran.prints("the store refuses fee")), ["rejected"]);
    assert_eq!((names(&sandbox), sandbox.read("main.oath")), (before, SHOP.to_owned()));
}

#[test]
fn a_name_that_moves_meanwhile_is_left_alone() {
    let sandbox = stored();
    sandbox.write("fix.txt", CAPPED_SHARE);
    sandbox.write("rival.txt", "(defn share [] [(n Int)] Int 42)");
    let author = format!("{} put rival.txt > /dev/null; cat fix.txt", crate::sandbox::OATH);
    sandbox
        .oath(&["loop", "fee", "--with", &author])
        .exits(1)
        .complains("the stored `share` changed");
    sandbox.oath(&["eval", "(share 0)"]).prints("42");
}

#[test]
fn a_projects_file_is_not_rewritten_behind_its_rules() {
    let sandbox = Sandbox::new();
    sandbox.write("shop/main.oath", SHOP);
    sandbox.write("shop/oath.toml", "");
    sandbox.oath(&["put", "shop/main.oath"]);
    play(&sandbox, "fee", &[CAPPED_SHARE], &["--write"]).exits(1).complains("belongs to a project");
}
