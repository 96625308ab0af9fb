//! No run reports on a mixture of old and new definitions.

use crate::{sandbox::Sandbox, shorthand::run, with_files};

fn proven_chain() -> Sandbox {
    let sandbox = with_files(&[
        ("rate.oath", "(defn rate [] [] Int 5) (defn five [] [] Int 5)"),
        ("fee.oath", "(defn fee [] [(n Int)] Int (+ n rate))"),
        (
            "total.oath",
            "(defn total [] [(n Int)] Int (fee n) (prop grows [(n Int)] (< n (total n))))",
        ),
    ]);
    run(&sandbox, "prove .").exits(0);
    sandbox
}

#[test]
fn sources_may_not_reach_a_replaced_callee() {
    let sandbox = proven_chain();
    sandbox.write("rate.oath", "(defn rate [] [] Int -5)");
    for line in ["prove total.oath rate.oath", "prove rate.oath total.oath", "put total.oath"] {
        run(&sandbox, line).exits(1).complains("an old `rate`").complains("fee.oath too");
    }
    run(&sandbox, "prove .").exits(2).prints("REFUTED");
}

#[test]
fn a_stored_name_says_that_it_uses_an_old_callee() {
    let sandbox = proven_chain();
    sandbox.write("rate.oath", "(defn rate [] [] Int -5)");
    run(&sandbox, "put rate.oath").exits(0);
    for line in ["prove total", "ls", "get total"] {
        run(&sandbox, line).exits(0).prints("uses an old `rate`");
    }
    assert_eq!(
        run(&sandbox, "prove total --json").json()["old_callees"]["total"]["used_by"],
        "fee"
    );
    run(&sandbox, "put .").exits(2);
    assert!(!run(&sandbox, "ls").out.contains("old"));
}

#[test]
fn a_new_property_or_another_name_for_the_same_code_outdates_nothing() {
    let sandbox = proven_chain();
    sandbox.write(
        "rate.oath",
        "(defn rate [] [] Int 5 (prop is [] (== rate 5))) (defn five [] [] Int 6)",
    );
    run(&sandbox, "prove rate.oath total.oath").exits(0);
}

#[test]
fn reordered_constructors_outdate_their_users_though_no_hash_moves() {
    let mode = |order, value| format!("(data Mode [] {order}) (defn mode [] [] Mode {value})");
    let sandbox = with_files(&[
        ("mode.oath", &mode("(Safe) (Fast)", "Safe")),
        ("safe.oath", "(defn is-safe [] [] Bool (== mode Safe))"),
        ("top.oath", "(defn top [] [] Bool is-safe (prop holds [] top))"),
    ]);
    run(&sandbox, "prove .").exits(0);
    sandbox.write("mode.oath", mode("(Fast) (Safe)", "Fast"));
    run(&sandbox, "prove mode.oath top.oath").exits(1).complains("safe.oath");
}

#[test]
fn a_cycle_is_not_closed_with_a_stored_version() {
    let sandbox =
        with_files(&[("a.oath", "(defn a [] [] Int b)"), ("b.oath", "(defn b [] [] Int 1)")]);
    run(&sandbox, "put .").exits(0);
    sandbox.write("b.oath", "(defn b [] [] Int (+ a 1))");
    run(&sandbox, "prove .").exits(1).complains("would use the stored `b`");
}

#[test]
fn an_imported_helper_of_the_same_name_is_not_an_old_one() {
    let sandbox = with_files(&[
        ("lib.oath", "(defn helper [] [] Int 1) (defn lib [] [] Int helper)"),
        ("helper.oath", "(defn helper [] [] Int 2)"),
        ("mine.oath", "(defn mine [] [] Int (+ lib helper) (prop three [] (== mine 3)))"),
    ]);
    for line in ["put lib.oath --store theirs", "export lib --store theirs", "put helper.oath"] {
        run(&sandbox, line).exits(0);
    }
    run(&sandbox, "import lib.oathpkg").exits(0);
    run(&sandbox, "prove helper.oath mine.oath --require-proven").exits(0);
}
