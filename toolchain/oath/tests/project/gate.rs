//! Changes that break a promise fail until they are accepted, and harmless ones need no acceptance.

use crate::{FALSE, LOCK, OPEN, SHOP, locked, sandbox::Sandbox};

pub const PAY: &str = "\
(defn limit [] [] Int 100)
(defn in-limit [] [(n Int)] Bool (<= n limit) (prop small [] (in-limit 1)))
(defn pay [] [(n Int)] Int (if (<= n 50) n 50) (prop capped [(n Int)] (in-limit (pay n))))
";

const DOOR: &str = "\
(data Colour [] (Red) (Green))
(data Door [] (Open) (Shut))
(defn door [] [(key Int)] Door (if (== key 7) (Open) (Shut))
  (prop keeps-out [(key Int)] (if (< key 0) (== (door key) (Shut)) true)))
";

/// A property that is about another function than its own.
const APART: &str = "\
(defn tax [] [(n Int)] Int (if (< n 0) 0 n))
(defn laws [] [] Bool true (prop never-negative [(n Int)] (<= 0 (tax n))))
";

const LENGTH: &str = "\
(data List [a] (Nil) (Cons a (List a)))
(defn length [a] [(xs (List a))] Int (match xs ((Nil) 0) ((Cons x rest) (+ 1 (length rest)))))
(defn bump [] [(xs (List Int))] (List Int)
  (match xs ((Nil) (Nil)) ((Cons x rest) (Cons (+ x 1) (bump rest))))
  (prop no-longer [(xs (List Int))] (<= (length (bump xs)) (length xs))))
";

type Edits<'a> = &'a [(&'a str, &'a str)];

fn edited(source: &str, edits: Edits) -> Sandbox {
    let sandbox = locked(source);
    edits.iter().for_each(|(from, to)| sandbox.edit("shop.oath", from, to));
    sandbox
}

/// Each run fails and says all of `said`, until the change is accepted.
#[track_caller]
pub fn fails_until_accepted(sandbox: &Sandbox, said: &[&str]) {
    for args in [&["check"][..], &["check", "--update"], &["check"]] {
        said.iter().fold(sandbox.oath(args).exits(2), |ran, text| ran.prints(text));
    }
    sandbox.oath(&["check", "--update", "--accept", "we mean it"]).exits(0).prints("we mean it");
    let lock = sandbox.read(LOCK);
    sandbox.oath(&["check", "--frozen"]).exits(0).prints("we mean it").omits("wants updating");
    sandbox.oath(&["check", "--update"]).exits(0);
    assert_eq!(sandbox.read(LOCK), lock);
}

#[track_caller]
fn passes(sandbox: &Sandbox) {
    sandbox.oath(&["check"]).exits(0);
    passes_once_updated(sandbox);
}

#[track_caller]
fn passes_once_updated(sandbox: &Sandbox) {
    sandbox.oath(&["check", "--update"]).exits(0);
    sandbox.oath(&["check", "--frozen"]).exits(0).omits("lock").omits("Accepted");
}

#[test]
fn a_false_or_raising_property_fails_every_run() {
    fails_until_accepted(&edited(PAY, &[("n 50)", "n 500)")]), &["pay.capped  REFUTED", "n = "]);
    for (source, said) in
        [(FALSE, ["fee.positive", "amount = 1000"]), (OPEN, ["ratio.one", "n = 0"])]
    {
        let sandbox = locked(PAY);
        sandbox.write("new.oath", source);
        sandbox.oath(&["check", "--update", "--junit=out.xml"]).exits(2);
        assert!(sandbox.read("out.xml").contains("<failure"));
        fails_until_accepted(&sandbox, &said);
        sandbox.oath(&["check", "--require-proven"]).exits(2);
    }
}

#[test]
fn a_false_property_does_not_take_its_neighbours_verdict() {
    let sandbox = Sandbox::new();
    sandbox.write("a.oath", "(defn a [] [] Int 1 (prop raises [(n Int)] (== (% n 0) 1)))");
    sandbox.write("b.oath", "(defn b [] [] Int 2 (prop absurd [(n Int)] (< 3 2)))");
    for _ in 0..2 {
        let ran = sandbox.oath(&["check", "--update", "--json", "-j1"]).exits(2);
        assert_eq!(ran.row("b.absurd")["verdict"], "refuted");
        assert_eq!(ran.row("a.raises")["breaches"][0], "raises");
    }
}

#[test]
fn a_property_that_never_passed_can_be_mended_freely() {
    let sandbox = Sandbox::new();
    sandbox.write("shop.oath", FALSE);
    sandbox.oath(&["check", "--update"]).exits(2);
    sandbox.edit("shop.oath", "(< 0 (fee", "(< -2 (fee");
    passes(&sandbox);
}

#[test]
fn an_acceptance_covers_nothing_else() {
    let sandbox = edited(PAY, &[("(<= n limit)", "(<= n (+ limit 1))")]);
    sandbox.write("false.oath", FALSE);
    sandbox.oath(&["check", "--update", "--accept", " "]).exits(1);
    sandbox.oath(&["check", "--accept", "why"]).exits(1);
    sandbox.oath(&["check", "--update", "--accept", "line one\nline two"]).exits(0);
    sandbox.edit("false.oath", "1000", "2000");
    sandbox.edit("shop.oath", "limit 1)", "limit 2)");
    let ran = sandbox.oath(&["check", "--json"]).exits(2);
    assert_eq!(ran.row("fee.positive")["breaches"][0], "refuted");
    assert_eq!(ran.row("pay.capped")["breaches"][0], "weakened");
}

#[test]
fn a_promise_includes_all_that_it_mentions() {
    let weaker = "pay.capped  may mean less";
    fails_until_accepted(
        &edited(PAY, &[("(<= n limit)", "true")]),
        &[weaker, "since in-limit changed"],
    );
    fails_until_accepted(&edited(PAY, &[("Int 100", "Int 101")]), &[weaker, "since limit changed"]);
}

#[test]
fn a_promise_about_another_function_cannot_shrink_either() {
    fails_until_accepted(
        &edited(APART, &[("(<= 0 (tax", "(<= -1 (tax")]),
        &["laws.never-negative"],
    );
    passes(&edited(APART, &[("(< n 0) 0 n", "(< n 5) 5 n")]));
    let both = APART.replace("(defn laws [] [] Bool true", "(defn ok [] [] Bool true");
    let both = both.replace("(<= 0 (tax n))", "(and ok (<= 0 (tax n)))");
    fails_until_accepted(
        &edited(&both, &[("(and ok (<= 0 (tax n)))", "ok")]),
        &["ok.never-negative"],
    );
}

#[test]
fn a_predicate_that_is_the_whole_statement_cannot_be_emptied() {
    let source = "(defn pay [] [(n Int)] Int (if (<= n 50) n 50))
        (defn pays-little [] [(n Int)] Bool (<= (pay n) 100))
        (defn laws [] [] Bool true (prop always [(n Int)] (pays-little n)))";
    for weaker in ["true", "(<= (pay n) 200)"] {
        let sandbox = edited(source, &[("(<= (pay n) 100)", weaker)]);
        fails_until_accepted(&sandbox, &["laws.always", "since pays-little changed"]);
    }
    passes(&edited(source, &[("(<= n 50)", "(< n 50)")]));
}

#[test]
fn a_name_that_is_taken_over_is_no_rename() {
    let usurper = ("(defn limit", "(defn pay [] [(n Int)] Int n) (defn limit");
    let sandbox = edited(PAY, &[("pay", "old-pay"), usurper]);
    fails_until_accepted(&sandbox, &["pay.capped  deleted", "pay lost this property"]);
    let usurper = ("(defn laws", "(defn tax [] [(n Int)] Int n) (defn laws");
    let sandbox = edited(APART, &[("tax", "old-tax"), usurper]);
    fails_until_accepted(&sandbox, &["speaks of old-tax now, and no longer of tax"]);
}

#[test]
fn a_guard_that_nothing_passes_fails_and_meets_no_contract() {
    let source = "(defn implies [] [(a Bool) (b Bool)] Bool (if a b true))
        (defn room [] [(n Int)] Int n (prop p [(n Int)] (implies (< 0 (room n)) (< 0 n))))";
    let sandbox = edited(source, &[("Int n (prop", "Int 0 (prop")]);
    fails_until_accepted(&sandbox, &["room.p  no input satisfies its guard any more"]);
    sandbox.oath(&["check", "--require-proven"]).exits(2);
    sandbox.under("contract.criteria.all = 'proven *'").exits(2).prints("room.p is vacuous");
}

#[test]
fn a_proof_is_lost_also_where_the_statement_changed() {
    let unknown = "(if (<= (to-float n) (to-float (+ n 1))) 50 500)";
    let edits = [("(if (<= n 50) n 50)", unknown), ("capped [(n Int)", "capped [(m Int) (n Int)")];
    let sandbox = edited(PAY, &edits);
    let check = |args: &[&str]| sandbox.oath(&[&["check", "--effort=quick"], args].concat());
    for args in [&[][..], &["--update"], &[]] {
        check(args).exits(2).prints("Lost proofs (1)\n✗ pay.capped");
    }
    check(&["--update", "--accept=floats"]).exits(0);
    check(&[]).exits(0).prints("accepted as no longer proven: floats");
}

#[test]
fn reordered_constructors_are_named_by_check_and_diff() {
    let swapped = [("Open", "Was"), ("Shut", "Open"), ("Was", "Shut")];
    for edits in [&swapped[..], &[("(Open) (Shut))\n(defn", "(Shut) (Open))\n(defn")]] {
        let sandbox = edited(DOOR, edits);
        sandbox.write("old.lock", sandbox.read(LOCK));
        fails_until_accepted(&sandbox, &["door.keeps-out", "constructors of Door were reordered"]);
        sandbox
            .oath(&["diff", "old.lock", LOCK])
            .exits(2)
            .prints("Door, whose constructors were reordered");
    }
    passes(&edited(DOOR, &[("(Red) (Green)", "(Green) (Red)"), ("Shut", "Closed")]));
}

#[test]
fn a_promise_that_code_never_raises_is_not_implied_for_free() {
    let source = "(defn f [] [(n Int)] Int 1 (prop p [(n Int)] (<= (f n) (f n))))";
    let edits = [("Int 1", "Int (/ n n)"), ("(<= (f n) (f n))", "(== (f 1) 1)")];
    fails_until_accepted(&edited(source, &edits), &["f.p  statement changed"]);
}

#[test]
fn new_bodies_renames_and_moves_pass() {
    passes(&edited(PAY, &[("(<= n limit)", "(not (< limit n))"), ("n 50", "n 60")]));
    passes(&edited(PAY, &[("pay", "spend"), ("in-limit", "allowed"), ("n 50", "n 60")]));
    passes(&edited(LENGTH, &[("(+ 1 (length rest))", "(+ (length rest) 1)")]));
    let sandbox = edited(PAY, &[("(defn limit [] [] Int 100)", "")]);
    sandbox.write("settings/limit.oath", "(defn limit [] [] Int 100)");
    passes(&sandbox);
}

#[test]
fn stronger_promises_pass() {
    passes(&edited(PAY, &[("Int 100", "Int 60")]));
    passes(&edited(PAY, &[("(in-limit (pay n))", "(<= (pay n) 50)")]));
    passes(&edited(LENGTH, &[("(<= (length", "(== (length")]));
    passes(&edited(
        SHOP,
        &[("(if (< 0 k) (< k", "(if (<= 0 k) (if (== k 0) true (< k"), ("k)) true)", "k))) true)")],
    ));
    let sandbox = edited(LENGTH, &[("no-longer", "as-long"), ("(<= (length", "(== (length")]);
    sandbox.oath(&["check"]).exits(2).prints("Properties that the lock lacks (1)");
    passes_once_updated(&sandbox);
}

const RULES: &str = "\
mutation-floor = 10
[zones]
'doub*' = 'critical'
[groups]
sums = ['total', 'clamp']
[claims]
apart = 'forbid reaches(sums, double)'
few = 'count * <= 9'
[contract.criteria]
all = 'proven *'
";

fn ruled() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("shop.oath", SHOP);
    sandbox.write("oath.toml", RULES);
    sandbox.oath(&["check", "--update"]).exits(0);
    sandbox
}

#[test]
fn a_rule_that_may_mean_less_fails() {
    let sandbox = ruled();
    sandbox.oath(&["keygen", "--out=eve"]).exits(0);
    let signer = format!("[contract.signers]\neve = '{}'\n[zones]", sandbox.read("eve.pub").trim());
    let exception = "[[exception]]\nfrom = 'double'\nto = 'clamp'\nreason = 'x'\n[zones]";
    for (from, to, rule) in [
        ("'critical'", "'hardened'", "zone double"),
        ("= 10", "= 9", "mutation-floor"),
        ("'total', ", "", "claim apart"),
        ("<= 9", "<= 10", "claim few"),
        ("proven *", "proven total", "criterion all"),
        ("[zones]", &signer, "signer eve"),
        ("[zones]", exception, "exception double clamp"),
    ] {
        sandbox
            .under(&RULES.replace(from, to))
            .exits(2)
            .prints(&format!("Broken rules (1)\n✗ rule {rule}"));
    }
    std::fs::remove_file(sandbox.path("oath.toml")).unwrap();
    fails_until_accepted(&sandbox, &["rule claim apart  it is gone", "rule zone double"]);
}

#[test]
fn stricter_and_renamed_rules_pass() {
    let sandbox = ruled();
    sandbox.edit("shop.oath", "double", "twice");
    let edits = [
        ("doub*", "tw*"),
        ("double", "twice"),
        ("sums", "adding"),
        ("<= 9", "<= 8"),
        ("few", "small"),
    ];
    edits.iter().for_each(|(from, to)| sandbox.edit("oath.toml", from, to));
    passes(&sandbox);
    sandbox.edit("shop.oath", "twice", "doubled");
    sandbox.edit(
        "shop.oath",
        "(defn clamp",
        "(defn two [] [] Int 2 (prop is [] (== two 2))) (defn clamp",
    );
    sandbox.edit("oath.toml", "twice", "doubled");
    sandbox.oath(&["check", "--update"]).exits(2).prints("doubled is draft now");
}

#[test]
fn a_part_leaves_the_rest_of_the_lock_alone() {
    let sandbox = edited(SHOP, &[("(<= 0 (total", "(<= -1 (total"), ("(+ k k)", "(* 2 k)")]);
    sandbox.write("pay.oath", PAY);
    sandbox.oath(&["check", "--only=double"]).exits(0).prints("2 proven");
    sandbox.oath(&["check", "--only=pay.oath"]).exits(2).prints("lock lacks (2)");
    sandbox.oath(&["check", "--only=doubel"]).exits(1).complains("did you mean `double`");
    sandbox.oath(&["check", "--update", "--only=pay.oath", "--only=double.grows"]).exits(0);
    sandbox
        .oath(&["check", "--frozen", "--only=pay.oath", "--only=double.grows"])
        .exits(0)
        .omits("lock");
    sandbox.oath(&["check", "--only=total.non-negative"]).exits(2).prints("statement changed");
    sandbox.edit("shop.oath", "(prop of-two [] (== (double 2) 4))", "");
    sandbox.oath(&["check", "--only=double"]).exits(2).prints("double.of-two  deleted");
}

#[test]
fn a_proof_that_why_found_reaches_the_lock() {
    let source = "(data List [a] (Nil) (Cons a (List a)))
        (defn sum [] [(xs (List Int))] Int
          (match xs ((Nil) 0) ((Cons x rest) (+ (if (< x 0) (* x 28130000000000000000) (* x 35890000000000000000)) (sum rest))))
          (prop misses [(xs (List Int))] (not (== (sum xs) 5))))";
    let sandbox = Sandbox::new();
    sandbox.write("shop.oath", source);
    sandbox.oath(&["check", "--update", "--effort=quick"]).exits(0).prints("1 with no verdict");
    sandbox.oath(&["put", "shop.oath"]).exits(0);
    let lemma = "(prop factor [(xs (List Int))] (== (% (sum xs) 97) 0))";
    sandbox
        .oath(&["why", "sum.misses", "--effort=quick", "--try", lemma])
        .exits(0)
        .prints("PROVEN");
    sandbox.oath(&["check", "--update", "--effort=quick"]).exits(0).prints("New proofs (1)");
    sandbox.oath(&["check", "--frozen", "--require-proven", "--store=none"]).exits(0).omits("lock");
}

#[test]
fn a_nonlinear_cost_neither_fails_nor_changes_the_lock() {
    let sandbox = locked(
        "(defn f [] [(a Int) (b Int)] Int (* a b) (prop p [(a Int) (b Int)]
        (if (and (< 1 a) (< 1 b)) (<= (+ a b) (f a b)) true)))",
    );
    let cost = sandbox.oath(&["check", "--json"]).row("f.p")["cost"].clone();
    sandbox.edit(LOCK, &format!("cost {cost}\n"), "cost 1\n");
    let lock = sandbox.read(LOCK);
    sandbox.oath(&["check", "--max-cost-growth=1"]).exits(0).omits("lock");
    sandbox.oath(&["check", "--update"]).exits(0);
    assert_eq!(sandbox.read(LOCK), lock);
}

#[test]
fn shards_of_other_sources_or_hints_do_not_merge() {
    let sandbox = locked(SHOP);
    let shard = |which: &str, file| {
        sandbox.write(file, sandbox.oath(&["check", "--json", "--shard", which]).exits(0).out)
    };
    shard("1/2", "1");
    shard("2/2", "2");
    let merge = || sandbox.oath(&["check", "--merge", "1", "2"]);
    merge().exits(0);
    sandbox.edit("shop.oath", "(+ k k)", "k");
    merge().exits(1).complains("other sources");
    sandbox.write("shop.oath", SHOP);
    sandbox.oath(&["put", "shop.oath"]).exits(0);
    sandbox
        .oath(&["hint", "total", "non-negative", "(prop h [(n Int)] (<= 0 (clamp n)))"])
        .exits(0);
    shard("2/2", "2");
    merge().exits(1).complains("different sources, hints");
}

#[test]
fn no_green_report_outlives_an_error() {
    let sandbox = locked(SHOP);
    let files = ["--junit=out.xml", "--markdown", "out.md", "--html=out.html"];
    sandbox.write("broken.txt", "(defn");
    for trouble in
        ["broken.txt", "--lock=absent", "--solver=./absent", "--shard=0/1", "--base=nowhere"]
    {
        sandbox.oath(&[&["check"], &files[..]].concat()).exits(0);
        sandbox.oath(&[&["check", trouble], &files[..]].concat()).exits(1);
        assert!(sandbox.read("out.xml").contains("<error"), "{trouble}");
        assert!(
            ["out.md", "out.html"].iter().all(|file| sandbox.read(file).contains("INCOMPLETE"))
        );
    }
}
