//! A property whose guard no input passes says so wherever its verdict is shown.

use crate::{holding, shorthand::run};

const GATES: &str = "\
(defn shut [] [(n Int)] Bool false (prop positive [(n Int)] (=> (shut n) (> n 0))))
(defn open [] [(n Int)] Bool (> n 5) (prop positive [(n Int)] (=> (open n) (> n 0))))
(defn user [] [(n Int)] Bool (or (shut n) (open n)) (prop never [(n Int)] (=> (< n n) (user n))))";

#[test]
fn every_command_marks_it_and_no_other() {
    let query = "(defn self [] [(n Int)] Bool true (prop law [(n Int)] (=> (self n) (> n 0))))";
    let sandbox = holding(&[("gates.oath", GATES), ("query.txt", query)]);
    run(&sandbox, "prove gates.oath").exits(0);
    let marked = [
        ("ls", "shut"),
        ("put gates.oath", "shut"),
        ("context shut", "(prop positive"),
        ("dependents open", "user"),
        ("find open", "shut.positive"),
        ("find --implies query.txt", "shut"),
        ("cross open shut --prove", "open.positive on shut"),
        ("note brief", "shut.positive"),
        ("note explain shut", "shut.positive"),
    ];
    for (command, subject) in marked {
        let out = run(&sandbox, command).exits(0).out;
        let is_marked = |line: &&str| line.contains("vacuous");
        assert!(
            out.lines().filter(is_marked).any(|line| line.contains(subject)),
            "{command}\n{out}"
        );
        let is_open = |line: &str| line.trim_start_matches(['✓', '!', ' ']).starts_with("open ");
        assert!(!out.lines().filter(is_marked).any(is_open), "{command}\n{out}");
    }
    assert!(!run(&sandbox, "context open").out.contains("vacuous"));
}

#[test]
fn a_diff_does_not_pass_it_off_as_mended() {
    let sandbox = holding(&[("gates.oath", &GATES.replace("Bool false", "Bool true"))]);
    run(&sandbox, "check --update").exits(2);
    sandbox.write("old.lock", sandbox.read("oath-proofs.lock"));
    sandbox.write("gates.oath", GATES);
    run(&sandbox, "check --update").exits(2);
    let diff = run(&sandbox, "diff old.lock oath-proofs.lock").exits(2);
    assert!(!diff.prints("positive is vacuous").out.contains("never is vacuous"));
}
