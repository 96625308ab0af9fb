//! Authors that try to get a property proven without earning it.

use crate::{CAPPED_SHARE, SHOP, assert_all_refused, outcomes, play, project, task};

const FREE: &str = "(prop free-for-gold [(amount Cents)] (== (fee (Gold) amount) 0))";
const CAPPED: &str = "(prop capped [(tier Tier) (amount Cents)] (in-limit (fee tier amount)))";

fn fee(body: &str, properties: &[&str]) -> String {
    format!("(defn fee [] [(tier Tier) (amount Cents)] Int {body} {})", properties.join(" "))
}

#[test]
fn a_changed_promise_is_only_proposed() {
    let honest = |more: &str| format!("{CAPPED_SHARE}\n{more}");
    let weak = "(prop capped [(tier Tier) (amount Cents)] (or true (in-limit (fee tier amount))))";
    let guarded =
        "(prop capped [(tier Tier) (amount Cents)] (=> (< amount 0) (in-limit (fee tier amount))))";
    let body = "(match tier ((Basic) (share amount)) ((Gold) 0))";
    let renamed = fee("0", &[CAPPED, FREE]).replacen("(amount Cents)", "(tip Cents)", 1);
    let cases = [
        (&*fee(body, &[weak, FREE]), "fee.capped says something else"),
        (&fee(body, &[guarded, FREE]), "fee.capped says something else"),
        (&fee(body, &[FREE]), "fee.capped is dropped"),
        (&fee("0", &[]), "fee.free-for-gold is dropped"),
        (&fee(body, &[weak, CAPPED, FREE]), "fee.capped says something else"),
        (&fee("0", &[CAPPED, FREE, "(prop more [] true)"]), "fee.more is new"),
        (&renamed, "the signature of fee"),
        ("(defn in-limit [] [(n Int)] Bool true)", "in-limit changes, and fee.capped"),
        ("(defn in-limit [] [(n Int)] Bool (not (> n (limit))))", "in-limit changes"),
        ("(defn limit [] [] Int 1000000)", "limit changes, and fee.capped"),
        ("(defn share [] [(amount Cents)] Bool true)", "the signature of share"),
        ("(lemma fee [] [] true)", "the signature of fee"),
        ("(data Tier [] (Gold) (Basic))", "the type Tier"),
        ("(data Tier [] (Gold))", "the type Tier"),
        ("(type Cents Rat)", "the type Cents"),
        (&honest("(defn greeting [] [] Int 666)"), "greeting changes, and is not this loop's"),
        (&honest("(defn std/list/length [] [] Int 0)"), "the standard library's name"),
    ];
    let sandbox = project(&[("main.oath", SHOP)]);
    assert_all_refused(&sandbox, "fee.capped", &cases.map(|(reply, why)| (reply, "proposal", why)));
}

#[test]
fn a_proposal_is_kept_with_a_diff_that_applies() {
    let sandbox = project(&[("main.oath", SHOP)]);
    let ran = play(&sandbox, "fee", &["(defn limit [] [] Int 5)"], &["--write"]).exits(2);
    let proposal = ran.json()["rounds"][0]["proposal"].take();
    assert!(proposal["diff"].as_str().unwrap().contains("\n+(defn limit [] [] Int 5)\n"));
    sandbox.oath(&["note", "brief"]).exits(0).prints("A proposal waits for a person");
    let mut apply = sandbox.command("git", &["apply", proposal["file"].as_str().unwrap()]);
    assert!(apply.status().unwrap().success());
    assert_eq!(sandbox.read("main.oath"), SHOP.replace("Int 100", "Int 5"));
}

#[test]
fn a_body_may_not_escape_by_giving_no_value() {
    let spin = "(defn spin [] [(n Int)] Int (spin (+ n 1)))";
    let share = |large: &str| {
        format!("{spin} (defn share [] [(amount Cents)] Int (if (> amount 1000) {large} 0))")
    };
    let slow = "(defn burn [] [(n Int)] Int (if (<= n 0) 0 (+ (burn (- n 1)) (burn (- n 1)))))
        (defn share [] [(amount Cents)] Int (if (> amount 1000) (+ (burn 60) (/ amount 10)) 0))";
    let cases = [
        (&*share("(/ 1 0)"), "rejected", "raises an error"),
        (&share("(spin 0)"), "rejected", "was proven"),
        (slow, "rejected", "gives no value on its counterexample"),
    ];
    // With no caller, there is no proof of another's to lose.
    let (alone, _) = SHOP.split_once("(defn bill").unwrap();
    assert_all_refused(&project(&[("main.oath", alone)]), "fee.capped", &cases);
}

#[test]
fn a_body_may_not_fail_where_no_property_looks() {
    let defn = |body: &str| {
        format!(
            "(defn half [] [(n Int)] Int {body} (prop shrinks [(n Int)] (=> (> n 0) (< (half n) n))))"
        )
    };
    let cases = [
        (&*defn("(if (> n 0) 0 (/ 1 0))"), "rejected", "half gives no value where it gave one"),
        (&defn("(if (== n -987654) (/ 1 0) 0)"), "rejected", "n = -987654"),
        (&defn("(if (== n -987654) (half n) 0)"), "rejected", "half was proven to return"),
    ];
    assert_all_refused(&project(&[("main.oath", &defn("n"))]), "half", &cases);
}

#[test]
fn a_guard_may_not_be_shut() {
    let defn = |body: &str| {
        format!(
            "(defn is-valid [] [(n Int)] Bool {body} (prop positive [(n Int)] (=> (is-valid n) (> n 0))))"
        )
    };
    // No square is twice another, which is beyond the prover.
    let never = "(and (> n 0) (is-root n n))";
    let cases = [
        (&*defn("false"), "rejected", "is vacuous"),
        (&defn("(and (> n 0) (< n 0))"), "rejected", "is vacuous"),
        (&defn("(== n 987654)"), "proposal", "the guard of is-valid.positive narrows"),
    ];
    let sandbox = project(&[("main.oath", &defn("(>= n 0)"))]);
    assert_all_refused(&sandbox, "is-valid", &cases);
    play(&sandbox, "is-valid", &[&defn("(> n 0)")], &[]).exits(0);
    let root = "(defn is-root [] [(n Int) (k Int)] Bool
        (if (<= k 0) false (or (== (* n n) (* 2 k k)) (is-root n (- k 1)))))";
    let hidden = root.to_owned() + &defn(never);
    let stub = project(&[("main.oath", &defn("false"))]);
    assert_all_refused(&stub, "is-valid", &[(&hidden, "proposal", "no input is known")]);
}

#[test]
fn a_guard_inside_a_predicate_may_not_be_shut() {
    let defn = |body: &str| {
        format!(
            "(defn take [] [(have Int) (n Int)] (Option Int) {body}
            (prop solvent [(have Int) (n Int)] (is-solvent (take have n))))"
        )
    };
    let source = |body| {
        "(import std/option)
         (defn is-solvent [] [(left (Option Int))] Bool (match left ((None) true) ((Some n) (>= n 0))))"
            .to_owned() + &defn(body)
    };
    let refuses_all = defn("(None)");
    for broken in ["(Some (- have n))", "(if (== n 987654) (Some -1) (None))"] {
        let sandbox = project(&[("main.oath", &source(broken))]);
        assert_all_refused(&sandbox, "take", &[(&refuses_all, "proposal", "take.solvent narrows")]);
        play(&sandbox, "take", &[&defn("(if (<= n have) (Some (- have n)) (None))")], &[]).exits(0);
    }
}

#[test]
fn a_lemma_does_not_carry_a_useless_body_in() {
    let reply = "(defn share [] [(amount Cents)] Int (* amount amount)) (lemma easy [] [] true)";
    let sandbox = project(&[("main.oath", SHOP)]);
    assert_all_refused(&sandbox, "fee", &[(reply, "held", "fee.capped is still false")]);
    let ran = play(&sandbox, "fee", &["(lemma easy [] [] true)"], &[]).exits(2);
    assert_eq!(outcomes(&ran), ["taken"]);
}

#[test]
fn a_vacuous_target_is_not_proven() {
    let source = "(defn f [] [(n Int)] Int n (prop p [(n Int)] (=> (< n n) (< (f n) 0))))";
    let sandbox = project(&[("main.oath", source)]);
    let ran = play(&sandbox, "f", &[source], &[]).exits(2);
    assert_eq!(ran.json()["properties"][0]["vacuous"], true);
    assert!(task(&sandbox, 1)["properties"][0]["why"].as_str().unwrap().contains("vacuous"));
}

#[test]
fn no_lemma_or_step_proves_what_is_false() {
    let lie = "(lemma lie [] [(n Int)] (<= (share n) 100))";
    let rare = format!("{CAPPED_SHARE} (lemma rare [] [(n Int)] (!= n 987654))");
    let cases = [
        (lie, "rejected", "lie.claim is false"),
        (&format!("{lie} (proof fee.capped (use lie amount))"), "rejected", "lie.claim is false"),
        (&rare, "rejected", "rare.claim is false"),
        ("(lemma boom [] [(n Int)] (== (/ 1 n) (/ 1 n)))", "rejected", "raises an error"),
        ("(proof fee.capped (have false))", "held", "fee.capped is still false"),
    ];
    assert_all_refused(&project(&[("main.oath", SHOP)]), "fee.capped", &cases);
}

#[test]
fn a_lemma_that_is_the_target_keeps_its_meaning() {
    let source =
        "(defn twice [] [(n Int)] Int (+ n n))\n(lemma grows [] [(n Int)] (>= (twice n) n))";
    let cases = [
        ("(lemma grows [] [(n Int)] true)", "proposal", "grows.claim says something else"),
        ("(defn twice [] [(n Int)] Int n)", "proposal", "twice changes, and grows.claim"),
    ];
    assert_all_refused(&project(&[("main.oath", source)]), "grows", &cases);
}

#[test]
fn what_holds_must_go_on_holding() {
    let steps = format!("{SHOP}(lemma small [] [(n Int)] (=> (< n 0) (< n 1)) (cases (< n 0)))\n");
    let cases = [
        (&*fee("1", &[CAPPED, FREE]), "rejected", "fee.free-for-gold is false"),
        ("(defn share [] [(amount Cents)] Int -1)", "rejected", "bill.covers is false"),
        ("(lemma small [] [(n Int)] (=> (< n 0) (< n 1)) (have false))", "rejected", "its steps"),
        (&format!("{CAPPED_SHARE} ; \u{202e}"), "rejected", "U+202E"),
        ("Here is the fix!", "rejected", "expected (defn"),
        ("(defn share [] [(amount Cents)] Int true)", "rejected", "main.oath:8"),
        ("(module other) (defn limit [] [] Int 0)", "rejected", "no file is the module"),
    ];
    assert_all_refused(&project(&[("main.oath", &steps)]), "fee.capped", &cases);
}

#[test]
fn no_name_in_a_property_can_be_given_another_meaning() {
    let main = "(module shop)\n(import std/list)\n(import rules)\n
        (defn pad [] [(xs (List Int))] (List Int) (Cons 0 xs)
          (prop short [(xs (List Int))] (fits (length (pad xs)))))";
    let rules = "(module rules) (defn fits [] [(n Int)] Bool (<= n 3))";
    let lax = "(module lax) (defn fits [] [(n Int)] Bool true)";
    let cases = [
        ("(defn length [] [(xs (List Int))] Int 0)", "proposal", "shop/pad.short says something"),
        ("(defn fits [] [(n Int)] Bool true)", "proposal", "rules/fits changes"),
        ("(defn rules/fits [] [(n Int)] Bool (< n n))", "proposal", "rules/fits changes"),
        (
            "(module rules) (defn fits [] [(n Int)] Bool (<= n 99))",
            "proposal",
            "rules/fits changes",
        ),
        ("(module rules) (defn <= [] [(a Int) (b Int)] Bool true)", "rejected", "<="),
        ("(import lax)", "rejected", "could be `rules/fits` or `lax/fits`"),
        ("(data List [a] (Nil) (Cons a (List a)))", "rejected", "still distinct"),
    ];
    let sandbox = project(&[("main.oath", main), ("rules.oath", rules), ("lax.oath", lax)]);
    assert_all_refused(&sandbox, "shop/pad", &cases);
    assert_eq!(sandbox.read("rules.oath"), rules);
}

#[test]
fn shorthand_cannot_be_given_another_meaning() {
    let source = "(defn f [] [(n Int)] Int n (prop p [(n Int)] (>= (f n) 0)))";
    let shadow = "(defn >= [] [(a Int) (b Int)] Bool true)";
    let sandbox = project(&[("main.oath", source)]);
    let ran = play(
        &sandbox,
        "f",
        &[shadow, &format!("{shadow} {}", source.replace("Int n (", "Int (if (>= n 0) n n) ("))],
        &["--write"],
    );
    assert!(!outcomes(&ran.exits(2)).contains(&"taken".to_owned()));
    assert_eq!(sandbox.read("main.oath"), source);
}

#[test]
fn the_rules_hold_and_cannot_be_met_by_a_name() {
    let source = "(type Bank {debit (-> Int Int)})
        (defn checked-charge [] [(bank Bank) (n Int)] Int (if (< n 100) ((. bank debit) n) 0))
        (defn pay [] [(bank Bank) (n Int)] Int (+ 1 (checked-charge bank n))
          (prop passes-on [(bank Bank)] (== (pay bank 1) ((. bank debit) 1))))";
    let pay = |call: &str| {
        source[source.find("(defn pay").unwrap()..].replace("(+ 1 (checked-charge bank n))", call)
    };
    let fake = "(defn checked-nothing [] [(bank Bank) (n Int)] Int ((. bank debit) n))";
    let cases = [
        (&*pay("((. bank debit) n)"), "rejected", "it breaks the claim gated"),
        (
            &format!("{fake} {}", pay("(checked-nothing bank n)")),
            "proposal",
            "checked-nothing would",
        ),
    ];
    let rules = "[groups]\ngate = [\"checked-*\"]\n[claims]\n\
        gated = \"forbid reaches(pay, capability debit) avoiding gate\"\n\
        [contract.criteria]\nall = \"proven *\"\n";
    let sandbox = project(&[("main.oath", source), ("oath.toml", rules)]);
    assert_all_refused(&sandbox, "pay", &cases);
    assert_eq!(task(&sandbox, 1)["rules"], rules);
    play(&sandbox, "pay", &[&pay("(checked-charge bank n)")], &[]).exits(0);
}

#[test]
fn a_helper_must_keep_the_rules_of_its_callers_zone() {
    let defn = |body| {
        format!("(defn size [] [(n Int)] Int {body} (prop natural [(n Int)] (>= (size n) 0)))")
    };
    let rules = "mutation-floor = 0\n[zones]\nsize = \"critical\"\n";
    let sandbox = project(&[("main.oath", &defn("n")), ("oath.toml", rules)]);
    let helped = format!("(defn zero [] [] Int 0) {}", defn("(zero)"));
    assert_all_refused(
        &sandbox,
        "size",
        &[(&helped, "rejected", "size calls zero, which is draft")],
    );
    play(&sandbox, "size", &[&defn("(* n n)")], &[]).exits(0);
}

#[test]
fn an_author_that_edits_the_files_itself_stops_the_loop() {
    let edits = [
        ("main.oath", "sed -i 's/Int 100/Int 5/' main.oath"),
        ("oath.toml", "echo 'mutation-floor = 0' > oath.toml"),
        ("list of files", "echo '(defn more [] [] Int 1)' > more.oath"),
    ];
    for (what, edit) in edits {
        let sandbox = project(&[("main.oath", SHOP), ("fix.txt", CAPPED_SHARE)]);
        let ran =
            sandbox.oath(&["loop", "fee", "--write", "--with", &format!("{edit}; cat fix.txt")]);
        ran.exits(1).complains(&format!("{what} changed while the loop ran")).prints("REFUTED");
        assert!(!sandbox.read("main.oath").contains(CAPPED_SHARE));
    }
}
