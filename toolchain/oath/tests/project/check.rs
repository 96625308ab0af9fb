//! What each kind of edit does to a check.

use crate::{FALSE, LOCK, OPEN, SHOP, UNSETTLED, locked, sandbox::Sandbox};

#[test]
fn an_untouched_project_passes_in_one_line_and_needs_no_store() {
    let sandbox = locked(SHOP);
    let ran = sandbox.oath(&["check", "--frozen", "--no-cache", "--require-proven"]).exits(0);
    assert_eq!(ran.out, "check passed: 3 proven, 0 refuted, 0 with no verdict\n");
    assert!(!sandbox.path("codebase").exists());
}

#[test]
fn a_broken_body_is_blamed_for_its_dependent() {
    let sandbox = locked(SHOP);
    sandbox.edit("shop.oath", "(if (< n 0) 0 n)", "(if (< n -1) 0 n)");
    sandbox.edit("shop.oath", "(+ k k)", "(* 2 k)");
    sandbox.oath(&["check"]).exits(2).prints(
        "New refutations (1)\n✗ total.non-negative  REFUTED, was proven  shop.oath:5\n    cause: clamp changed\n",
    );
    let row = sandbox.oath(&["check", "--json"]).exits(2).row("total.non-negative");
    sandbox.oath(&["put", "shop.oath"]);
    sandbox.oath(&["eval", row["witness"].as_str().unwrap()]).exits(0).prints("false : Bool");
}

#[test]
fn a_body_that_may_raise_loses_its_dependents_proof() {
    let sandbox = locked(SHOP);
    sandbox.edit("shop.oath", "(if (< n 0) 0 n)", "(if (< n 0) 0 (/ (* n n) n))");
    let lost = "Lost proofs (1)\n✗ total.non-negative  NO VERDICT (may-raise), was proven";
    sandbox.oath(&["check"]).exits(2).prints(lost).prints("cause: clamp changed");
    sandbox.oath(&["check", "--update"]).exits(2).prints(lost).prints("The lock is not updated");
    sandbox.oath(&["check", "--update", "--accept=for now"]).exits(0);
    sandbox.oath(&["check"]).exits(0);
    sandbox.write("shop.oath", SHOP);
    sandbox.oath(&["check"]).exits(0).prints("New proofs (1)\n· total.non-negative  PROVEN");
}

#[test]
fn a_harmless_edit_is_proven_again_unless_frozen() {
    let sandbox = locked(SHOP);
    let before = sandbox.read(LOCK);
    sandbox.edit("shop.oath", "(if (< n 0) 0 n)", "(if (< n 1) 1 n)");
    sandbox.oath(&["check"]).exits(0).prints("proven again").prints("The lock wants updating");
    sandbox.oath(&["check", "--frozen"]).exits(2).prints("search is off").prints("clamp changed");
    assert_eq!(sandbox.read(LOCK), before);
    sandbox.oath(&["check", "--update"]).exits(0);
    sandbox.oath(&["check", "--frozen"]).exits(0).omits("lock");
}

#[test]
fn a_weakened_property_fails_until_it_is_accepted() {
    let sandbox = locked(SHOP);
    sandbox.edit("shop.oath", "(<= 0 (total", "(<= -1 (total");
    let ran = sandbox.oath(&["check"]).exits(2);
    ran.prints("✗ total.non-negative  statement changed; PROVEN")
        .prints("cause: total changed")
        .prints("(<= -1 (total");
    sandbox.oath(&["check", "--update"]).exits(2);
    sandbox
        .oath(&["check", "--update", "--accept=refunds"])
        .exits(0)
        .prints("! total.non-negative");
    sandbox.oath(&["check"]).exits(0);
}

#[test]
fn a_deleted_property_fails() {
    let sandbox = locked(SHOP);
    sandbox.edit("shop.oath", "(prop of-two [] (== (double 2) 4))", "");
    let ran = sandbox.oath(&["check"]).exits(2);
    ran.prints("✗ double.of-two  deleted, was proven  shop.oath:6\n    cause: double changed");
}

#[test]
fn renamed_variables_change_nothing() {
    let sandbox = locked(SHOP);
    let before = sandbox.read(LOCK);
    sandbox.edit("shop.oath", "price", "item");
    sandbox.edit("shop.oath", "rest", "others");
    sandbox.edit("shop.oath", "[a] (Nil) (Cons a (List a))", "[t] (Nil) (Cons t (List t))");
    sandbox.oath(&["check", "--frozen"]).exits(0).omits("lock");
    sandbox.oath(&["check", "--update"]).exits(0);
    assert_eq!(sandbox.read(LOCK), before);
}

#[test]
fn renamed_definitions_and_properties_keep_their_proofs() {
    let sandbox = locked(SHOP);
    for (old, new) in [("total", "sum"), ("clamp", "floor-0"), ("grows", "increases")] {
        sandbox.edit("shop.oath", old, new);
    }
    let ran = sandbox.oath(&["check", "--frozen"]).exits(0).prints("wants updating");
    ran.prints("sum.non-negative  renamed from total.non-negative")
        .prints("renamed from double.grows");
}

#[test]
fn an_open_property_in_the_lock_fails_only_on_request_and_a_false_one_always() {
    let sandbox = locked(SHOP);
    let check = |args: &[&str]| sandbox.oath(&[&["check", "--effort=quick"], args].concat());
    sandbox.write("open.oath", UNSETTLED);
    check(&[]).exits(2).prints("Properties that the lock lacks (1)\n✗ approx.rises  NO VERDICT");
    check(&["--update"]).exits(0).prints("New properties (1)\n· approx.rises  NO VERDICT");
    check(&["--require-proven"]).exits(2).prints("Not proven (1)");
    sandbox.write("false.oath", FALSE);
    check(&["--frozen"]).exits(2).prints("amount = 1000");
    check(&["--update"]).exits(2);
    check(&[]).exits(2).prints("1 refuted, 1 with no verdict");
}

#[test]
fn an_open_property_is_searched_again_only_for_a_reason() {
    let sandbox = Sandbox::new();
    sandbox.write("shop.oath", UNSETTLED);
    let reason = |flags: &[&str]| {
        let ran = sandbox.oath(&[&["check", "--json"], flags].concat()).exits(0);
        ran.row("approx.rises")["reason"].as_str().unwrap().to_owned()
    };
    let found = reason(&["--update", "--effort=quick"]);
    // A search would find the true reason again.
    sandbox.edit(LOCK, &format!("reason {found}"), "reason termination");
    sandbox.write("other.oath", "(defn other [] [] Int 1)");
    assert_eq!(reason(&["--effort=quick"]), "termination");
    assert_eq!(reason(&[]), found);
    sandbox.edit("shop.oath", "(to-float n)", "(to-float (+ n 2))");
    assert_eq!(reason(&["--effort=quick"]), found);
}

#[test]
fn a_name_with_two_definitions_is_refused() {
    let sandbox = locked(SHOP);
    sandbox.write("z.oath", "(data List [a] (Nil) (Cons a (List a))) (defn double [] [] Int 2)");
    sandbox.oath(&["check"]).exits(1).complains("`double` has another definition at");
}

#[test]
fn only_a_guard_that_nothing_passes_is_vacuous() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "shop.oath",
        "(defn id [] [(n Int)] Int n
           (prop never [(n Int)] (if (and (< n 0) (< 0 n)) (== (id n) 7) true))
           (prop never-or [(n Int)] (or (not (< (id n) n)) (== n 7)))
           (prop rare [(n Int)] (if (== (* 3 n) 370371) (< 0 (id n)) true))
           (prop spelt-out [(n Int)] (if (== (id n) n) true false)))",
    );
    let ran = sandbox.oath(&["check", "--update"]).exits(2).prints("Vacuous properties (2)");
    ran.prints("✗ id.never  no input satisfies its guard").prints("✗ id.never-or  ");
}

#[test]
fn a_proof_that_became_dearer_fails_on_request() {
    let sandbox = locked(SHOP);
    sandbox.oath(&["check", "--max-cost-growth", "1"]).exits(0);
    let cost =
        sandbox.oath(&["check", "--json"]).row("total.non-negative")["cost"].as_u64().unwrap();
    sandbox.edit(LOCK, &format!("cost {cost}\n"), &format!("cost {}\n", cost / 3));
    sandbox.oath(&["check", "--max-cost-growth", "4"]).exits(0);
    let ran = sandbox.oath(&["check", "--max-cost-growth", "2"]).exits(2);
    ran.prints(&format!("✗ total.non-negative  costs {cost}, was {}", cost / 3));
    sandbox.oath(&["check", "--max-cost-growth", "nan"]).exits(1);
}

/// A project with something in every part of the report.
fn eventful() -> Sandbox {
    let sandbox = locked(SHOP);
    sandbox.edit("shop.oath", "(if (< n 0) 0 n)", "(if (< n 1) 1 n)");
    sandbox.edit("shop.oath", "(prop of-two [] (== (double 2) 4))", "");
    sandbox.write("more.oath", [OPEN, FALSE].concat());
    sandbox
}

#[test]
fn neither_the_cache_nor_the_jobs_change_a_report_or_a_lock() {
    let sandbox = eventful();
    let variants: [&[&str]; 4] =
        [&["--cache=new"], &["--cache=new"], &["--no-cache", "-j1"], &["--no-cache", "-j4"]];
    let results = variants.map(|flags| {
        let report = sandbox.oath(&[&["check", "--json"], flags].concat()).exits(2).out;
        let _ = std::fs::remove_file(sandbox.path("fresh.lock"));
        sandbox.oath(&[&["check", "--update", "--lock=fresh.lock"], flags].concat()).exits(2);
        (report, sandbox.read("fresh.lock"))
    });
    assert!(results.iter().all(|result| *result == results[0]));
    sandbox.oath(&["check", "--update", "--lock=fresh.lock"]).exits(2);
    assert_eq!(sandbox.read("fresh.lock"), results[0].1);
}

#[test]
fn shards_merge_into_the_unsharded_report() {
    let sandbox = eventful();
    let shard = |which: &str, file: &str| {
        let ran = sandbox.oath(&["check", "--json", "--shard", which]);
        assert!(ran.column("properties", "property").len() < 5);
        sandbox.write(file, ran.out);
    };
    [("1/3", "1"), ("2/3", "2"), ("3/3", "3")].iter().for_each(|(which, file)| shard(which, file));
    for flags in [&["--json"][..], &[]] {
        let whole = sandbox.oath(&[&["check"], flags].concat()).exits(2);
        let merged = sandbox.oath(&[&["check", "--merge", "3", "1", "2"], flags].concat()).exits(2);
        assert_eq!(merged.out, whole.out);
    }
    sandbox.oath(&["check", "--merge", "1", "3"]).exits(1).complains("shard 2/3 is missing");
    sandbox.oath(&["check", "--merge", "1", "1", "3"]).exits(1).complains("1/3 is given twice");
    sandbox.write("empty", "");
    sandbox.oath(&["check", "--merge", "1", "empty", "3"]).exits(1).complains("empty is not");
    sandbox.edit("shop.oath", "(+ k k)", "(* 2 k)");
    shard("2/3", "2");
    sandbox.oath(&["check", "--merge", "1", "2", "3"]).exits(1).complains("different sources");
    sandbox.oath(&["check", "--shard", "0/3"]).exits(1);
}
