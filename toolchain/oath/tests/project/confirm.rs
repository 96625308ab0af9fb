//! A second solver, the real cvc5, answers every goal that Z3 has closed.

use crate::{LOCK, SHOP, locked, sandbox::Sandbox};

/// False only where three conditions meet, which no test finds.
const SUBTLY_FALSE: &str = "\
(defn gap [] [(x Int) (y Int)] Int (- (* 7 x) y)
  (prop misses [(x Int) (y Int)] (or (< x 5000) (not (== (gap x y) (+ x 123457))))))";

/// Only the proof of `total.non-negative` has a goal with 777 in it. `user.follows` rests on that.
const LEMMA_AND_USER: &str = "\
(data List [a] (Nil) (Cons a (List a)))
(defn total [] [(xs (List Int))] Int (match xs ((Nil) 0) ((Cons x rest) (+ 777 (total rest))))
  (prop non-negative [(xs (List Int))] (<= 0 (total xs))))
(defn user [] [(k Int)] Int (+ k 1)
  (prop follows [(xs (List Int))] (< 0 (user (total xs))))
  (prop grows [(k Int)] (< k (user k))))";

/// Passes the canary, and answers `unsat` to all else.
const LYING_Z3: &str = r#"[ "$1" = -version ] && exec "$OATH_Z3" -version
sed -u '/canary/,/check-sat/!s/(check-sat/(assert false)(check-sat/' | "$OATH_Z3" "$@""#;

/// A cvc5 that does `instead` of the check of any goal with 777 in it.
fn shy_cvc5(sandbox: &Sandbox, instead: &str) {
    let script = format!(
        r#"[ "$1" = --version ] && exec cvc5 --version
        sed -u '/777/,/check-sat/s/(check-sat)/{instead}/' | cvc5 "$@" | sed -u '/oath-end/!s/"//g'"#
    );
    sandbox.script("shy", &script);
}

#[test]
fn each_proven_row_says_whether_it_is_confirmed() {
    let sandbox = locked(SHOP);
    for command in [&["prove", "--all"][..], &["check"]] {
        let ran = sandbox.oath(&[command, &["--confirm", "--json"]].concat()).exits(0);
        for name in ["total.non-negative", "double.grows", "double.of-two"] {
            assert_eq!(ran.row(name)["confirmed"], true, "{name}");
        }
        sandbox.oath(&[command, &["--json"]].concat()).exits(0).omits("confirmed");
        sandbox.oath(&[command, &["--confirm"]].concat()).prints("confirmed 3 of the 3 proven");
    }
    let warm = sandbox.oath(&["prove", "--all", "--confirm", "--json"]).exits(0);
    assert_eq!(warm.json()["solver"]["calls"], 0);
}

#[test]
fn a_lying_z3_is_caught_and_its_proof_leaves_the_store() {
    let sandbox = Sandbox::new();
    sandbox.write("gap.oath", SUBTLY_FALSE);
    sandbox.script("liar", LYING_Z3);
    let prove = ["prove", "gap.oath", "--solver=./liar", "--json"];
    let fooled = sandbox.oath(&prove).exits(0);
    assert_eq!(fooled.column("properties", "verdict"), ["proven"]);
    sandbox.oath(&["ls"]).prints("claimed");

    let caught = sandbox.oath(&[&prove[..], &["--confirm"]].concat()).exits(1);
    assert_eq!(caught.column("properties", "verdict"), ["no-verdict"]);
    let detail = caught.row("gap.misses")["detail"].as_str().unwrap().to_owned();
    assert!(detail.contains("Z3 4.") && detail.contains("cvc5 1."), "{detail}");
    let files = Vec::from_iter(detail.split(' ').filter(|word| word.starts_with("disputes/")));
    for (file, answer) in files.iter().zip(["; unsat\n", "; sat\n"]) {
        assert!(sandbox.read(&format!("cache/{file}")).contains(answer), "{file}");
    }
    assert_eq!(files.len(), 2);
    sandbox.oath(&["ls"]).exits(0).omits("claimed");

    let check = sandbox.oath(&["check", "--update", "--confirm", "--solver=./liar"]);
    check.exits(1).prints("disagree").complains("transcripts are in");
    assert!(!sandbox.path(LOCK).exists());
}

#[test]
fn a_dispute_takes_the_verdict_from_all_that_rests_on_the_goal() {
    let sandbox = locked(LEMMA_AND_USER);
    shy_cvc5(&sandbox, r#"(echo "sat")"#);
    let ran = sandbox.oath(&["check", "--confirm", "--second-solver=./shy", "--json"]).exits(1);
    assert_eq!(ran.column("properties", "verdict"), ["no-verdict", "no-verdict", "proven"]);
}

#[test]
fn a_second_solver_that_gives_up_or_fails_only_leaves_a_proof_unconfirmed() {
    let sandbox = locked(LEMMA_AND_USER);
    for instead in [r#"(echo "unknown")"#, "(no-such-command)"] {
        shy_cvc5(&sandbox, instead);
        let ran = sandbox.oath(&["check", "--confirm", "--second-solver=./shy", "--json"]).exits(0);
        assert_eq!(ran.column("properties", "verdict"), ["proven"; 3]);
        assert_eq!(ran.row("total.non-negative")["confirmed"], false);
        assert_eq!(ran.row("user.follows")["confirmed"], false);
        assert_eq!(ran.row("user.grows")["confirmed"], true);
    }
    // Its answers have keys of their own.
    sandbox.oath(&["check", "--confirm"]).exits(0).prints("confirmed 3 of the 3 proven");
}

#[test]
fn a_second_solver_that_is_missing_or_agrees_to_anything_is_an_error() {
    let sandbox = locked(SHOP);
    let confirm =
        |solver| sandbox.oath(&["prove", "--all", "--confirm", "--second-solver", solver]);
    confirm("./absent").exits(1).complains("apt install cvc5");
    let agreeable = r#"[ "$1" = --version ] && exec cvc5 --version
        sed -u 's/(check-sat)/(assert false)(check-sat)/' | cvc5 "$@""#;
    sandbox.script("agreeable", agreeable);
    confirm("./agreeable").exits(1).complains("`unsat` to a goal that has a model");
}

#[test]
fn a_zone_or_a_contract_can_require_confirmation() {
    let zone = "confirm = 'critical'\nmutation-floor = 0\nzones.'*' = 'critical'\n";
    let sandbox = locked(LEMMA_AND_USER);
    shy_cvc5(&sandbox, r#"(echo "unknown")"#);
    let with_shy = |args: &[&str]| sandbox.oath(&[args, &["--second-solver=./shy"]].concat());
    for rules in [zone, "contract.criteria.twice = 'confirmed *'"] {
        sandbox.under(rules).exits(0).prints("confirmed 3 of the 3 proven");
        with_shy(&["check"]).exits(2).prints("total.non-negative is not confirmed by cvc5");
        sandbox.oath(&["evidence", "export", "-o", "release.evidence"]).exits(0);
        sandbox.oath(&["evidence", "verify", "release.evidence"]).exits(0);
        with_shy(&["evidence", "verify", "release.evidence"]).exits(2);
    }
    sandbox.under("confirm = 'draft'").exits(1).complains("hardened or critical");

    sandbox.write("oath.toml", format!("{zone}contract.criteria.twice = 'confirmed *'"));
    sandbox.oath(&["check", "--update"]).exits(0);
    sandbox.edit("oath.toml", "confirm = 'critical'", "");
    sandbox.edit("oath.toml", "confirmed *", "proven *");
    sandbox.oath(&["check"]).exits(2).prints("rule confirm").prints("rule criterion twice");
}
