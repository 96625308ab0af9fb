//! A second solver, the real cvc5, answers every goal that Z3 has closed.

use crate::{LOCK, SHOP, locked, sandbox::Sandbox};

/// False only where three conditions meet, which no test finds. `user` follows from `gap.misses`.
const FALSE_LEMMA: &str = "\
(defn gap [] [(x Int) (y Int)] Int (- (* 7 x) y)
  (prop misses [(x Int) (y Int)] (or (< x 5000) (not (== (gap x y) (+ x 123457))))))
(defn user [] [] Int 0
  (prop same [(x Int) (y Int)] (or (< x 5000) (not (== (gap x y) (+ x 123457))))))
";

/// Passes the canary, and answers `unsat` to all else.
const LYING_Z3: &str = r#"[ "$1" = -version ] && exec "$OATH_Z3" -version
sed -u '/canary/,/check-sat/!s/(check-sat/(assert false)(check-sat/' | "$OATH_Z3" "$@""#;

/// A cvc5 that does `instead` of the check of any goal about a datatype.
fn shy_cvc5(sandbox: &Sandbox, instead: &str) {
    let script = format!(
        r#"[ "$1" = --version ] && exec cvc5 --version
        sed -u '/declare-datatypes/,/check-sat/s/(check-sat)/{instead}/' | cvc5 "$@" | sed -u 's/"unknown"/unknown/'"#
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
fn a_lying_z3_is_caught_with_all_that_rests_on_its_word() {
    let sandbox = Sandbox::new();
    sandbox.write("gap.oath", FALSE_LEMMA);
    sandbox.script("liar", LYING_Z3);
    let prove = ["prove", "gap.oath", "--solver=./liar", "--json"];
    let fooled = sandbox.oath(&prove).exits(0);
    assert_eq!(fooled.column("properties", "verdict"), ["proven"; 2]);

    let caught = sandbox.oath(&[&prove[..], &["--confirm"]].concat()).exits(1);
    assert_eq!(caught.column("properties", "verdict"), ["no-verdict"; 2]);
    let detail = caught.row("gap.misses")["detail"].as_str().unwrap().to_owned();
    assert!(detail.contains("Z3 4.") && detail.contains("cvc5 1."), "{detail}");
    let files = Vec::from_iter(detail.split(' ').filter(|word| word.starts_with("disputes/")));
    for (file, answer) in files.iter().zip(["; unsat\n", "; sat\n"]) {
        assert!(sandbox.read(&format!("cache/{file}")).contains(answer), "{file}");
    }
    assert_eq!(files.len(), 2);
    let mut ls = sandbox.command(crate::sandbox::OATH, &["ls"]);
    crate::sandbox::Ran::from(ls.env("OATH_Z3", "./liar").output().unwrap()).omits("PROVEN");

    let check = sandbox.oath(&["check", "--update", "--confirm", "--solver=./liar"]);
    check.exits(1).prints("disagree").complains("transcripts are in");
    assert!(!sandbox.path(LOCK).exists());
}

#[test]
fn a_second_solver_that_gives_up_or_fails_only_leaves_a_proof_unconfirmed() {
    let source =
        format!("{SHOP}(defn again [] [] Int 0 (prop same [(xs (List Int))] (<= -1 (total xs))))");
    let sandbox = locked(&source);
    for instead in [r#"(echo "unknown")"#, "(no-such-command)"] {
        shy_cvc5(&sandbox, instead);
        let ran = sandbox.oath(&["check", "--confirm", "--second-solver=./shy", "--json"]).exits(0);
        assert_eq!(ran.row("total.non-negative")["verdict"], "proven");
        assert_eq!(ran.row("total.non-negative")["confirmed"], false);
        assert_eq!(ran.row("double.grows")["confirmed"], true);
    }
    // Its answers have keys of their own.
    sandbox.oath(&["check", "--confirm"]).exits(0).prints("confirmed 4 of the 4 proven");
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
    let sandbox = locked(
        &SHOP
            .replace("(if (< n 0) 0 n))", "(if (< n 0) 0 n) (prop up [(n Int)] (<= n (clamp n))))"),
    );
    shy_cvc5(&sandbox, r#"(echo "unknown")"#);
    let with_shy = |args: &[&str]| sandbox.oath(&[args, &["--second-solver=./shy"]].concat());
    for rules in [zone, "contract.criteria.twice = 'confirmed *'"] {
        sandbox.under(rules).exits(0).prints("confirmed 4 of the 4 proven");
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
