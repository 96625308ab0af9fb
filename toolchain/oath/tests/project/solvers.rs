//! A solver that is missing, broken, slow or another one.

use crate::{LOCK, SHOP, locked, sandbox::Sandbox};

/// Makes `./solver`, which tells `version` and passes each line through the shell's `filter` to Z3.
fn stand_in(sandbox: &Sandbox, version: &str, filter: &str) {
    let script = format!(
        r#"#!/bin/sh
        [ "$1" = -version ] && echo 'Z3 version {version} - 64 bit' && exit
        while IFS= read -r line; do {filter}; printf '%s\n' "$line"; done | "$OATH_Z3" "$@""#
    );
    // Another process writes the executable: a fork in this one could hold it open, and busy.
    sandbox.write("solver.txt", script);
    assert!(sandbox.command("install", &["solver.txt", "solver"]).status().unwrap().success());
}

/// Starves the goals that are about lists while `condition` holds.
fn starving(condition: &str) -> String {
    format!(
        r#"case $line in *random_seed\ 2*) second=yes;; *declare-datatype*) lists=yes;; esac
        case {condition}$line in yesyes*check-sat*) lists=; line='(echo "(error resource limit)")';; esac"#
    )
}

fn version(sandbox: &Sandbox) -> String {
    sandbox.oath(&["check", "--json"]).json()["solver"]["version"].as_str().unwrap().to_owned()
}

#[test]
fn a_missing_or_lying_solver_is_no_verdict_on_the_code() {
    let sandbox = locked(SHOP);
    let lock = sandbox.read(LOCK);
    sandbox.oath(&["check", "--solver=./absent"]).exits(1).complains("not an executable");
    stand_in(
        &sandbox,
        "4.16.0",
        r#"case $line in *check-sat*) line="(assert false) $line";; esac"#,
    );
    sandbox.oath(&["check", "--update", "--solver=./solver"]).exits(1).complains("does not work");
    assert_eq!(sandbox.read(LOCK), lock);
}

#[test]
fn a_solver_that_hangs_on_one_goal_leaves_the_check_incomplete() {
    let sandbox = locked(&SHOP.replace("(if (< 0 k)", "(if (< 424242 k)"));
    let lock = sandbox.read(LOCK);
    stand_in(&sandbox, &version(&sandbox), "case $line in *424242*) sleep 600;; esac");
    let ran = sandbox.oath(&["check", "--update", "--solver=./solver", "--junit=out.xml"]).exits(1);
    ran.prints("Not checked (1)\n✗ double.grows").prints("INCOMPLETE: 2 proven").omits("Lost");
    assert!(sandbox.read("out.xml").contains(r#"failures="0" errors="1""#));
    assert_eq!(sandbox.read(LOCK), lock);
}

#[test]
fn another_version_is_named_and_is_no_regression() {
    let sandbox = locked(SHOP);
    let said = format!("written with Z3 {}, and this is Z3 4.99.1", version(&sandbox));
    stand_in(&sandbox, "4.99.1", ":");
    sandbox.oath(&["check", "--solver=./solver"]).exits(0).prints(&said).prints("wants updating");
    stand_in(&sandbox, "4.99.1", &starving("yes$lists"));
    let ran = sandbox.oath(&["check", "--frozen", "--solver=./solver"]).exits(1);
    ran.prints(&said).prints("does not replay under Z3 4.99.1").omits("Lost");
}

#[test]
fn a_proof_that_depends_on_the_seed_is_brittle() {
    let sandbox = locked(SHOP);
    sandbox.oath(&["check", "--stability=2"]).exits(0).omits("Brittle");
    stand_in(&sandbox, &version(&sandbox), &starving("$second$lists"));
    let ran = sandbox.oath(&["check", "--stability=3", "--solver=./solver"]).exits(0);
    ran.prints("Brittle proofs (1)\n! total.non-negative  does not replay under seed 2 ");
}
