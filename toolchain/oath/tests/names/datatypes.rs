//! Datatypes of one shape stay distinct however they travel.

use std::fs;

use serde_json::Value;

use crate::{sandbox::Sandbox, shorthand::run, with_files};

const REORDERED: &str = "expected Verdict, found Access; the two order the same constructors";

/// `lib` is in the store `theirs`. `gate` is false if `closed` is read as its author wrote it.
fn two_orders() -> Sandbox {
    let sandbox = with_files(&[
        ("lib.oath", "(data Access [] (Deny) (Allow)) (defn closed [] [(x Int)] Access (Deny))"),
        ("mine.oath", "(data Verdict [] (Allow) (Deny)) (defn decide [] [(x Int)] Verdict (Deny))"),
        ("user.oath", "(defn user [] [] Bool (== (closed 1) (closed 2)))"),
        ("gate.oath", "(defn gate [] [] Verdict (closed 1) (prop open [] (== gate (Allow))))"),
    ]);
    run(&sandbox, "put lib.oath --store theirs").exits(0);
    run(&sandbox, "put mine.oath").exits(0);
    sandbox
}

#[track_caller]
fn assert_kept_apart(sandbox: &Sandbox) {
    run(sandbox, "prove gate.oath").exits(1).complains(REORDERED);
    sandbox.oath(&["eval", "(closed 1)"]).exits(0).prints("Deny : Access");
    sandbox.oath(&["eval", "(decide 1)"]).exits(0).prints("Deny : Verdict");
}

/// Leaves the metadata of `store` as a program that keeps no references would.
fn forget_references(sandbox: &Sandbox, store: &str) {
    for entry in fs::read_dir(sandbox.path(store).join("meta")).unwrap() {
        let path = entry.unwrap().path();
        let mut meta: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
        meta.as_object_mut().unwrap().remove("references");
        fs::write(path, meta.to_string()).unwrap();
    }
}

#[test]
fn through_a_bundle() {
    let sandbox = two_orders();
    run(&sandbox, "export closed --store theirs").exits(0);
    run(&sandbox, "import closed.oathpkg").exits(0);
    assert_kept_apart(&sandbox);
}

#[test]
fn through_hydrate() {
    let sandbox = two_orders();
    run(&sandbox, "resolve user.oath --from theirs").exits(0);
    run(&sandbox, "hydrate user.oath.lock --from theirs").exits(0);
    assert_kept_apart(&sandbox);
}

#[test]
fn through_publication() {
    let sandbox = two_orders();
    run(&sandbox, "keygen --out me").exits(0);
    run(&sandbox, "publish lib.oath --key me.key").exits(0);
    assert_kept_apart(&sandbox);

    sandbox.write("lib.oath", "(data Access [] (Allow) (Deny))");
    run(&sandbox, "publish lib.oath --key me.key").exits(0);
    run(&sandbox, "get Access").prints("(Allow)\n  (Deny)");
}

#[test]
fn in_a_store_that_kept_no_references() {
    let sandbox = two_orders();
    fs::remove_dir_all(sandbox.path("codebase")).unwrap();
    run(&sandbox, "put lib.oath").exits(0);
    forget_references(&sandbox, "codebase");
    run(&sandbox, "put mine.oath").exits(0);
    assert_kept_apart(&sandbox);

    forget_references(&sandbox, "codebase");
    run(&sandbox, "prove gate.oath").exits(1).complains("put its source again");
    run(&sandbox, "put lib.oath mine.oath").exits(0);
    assert_kept_apart(&sandbox);
}

#[test]
fn when_both_have_one_name() {
    let sandbox = two_orders();
    sandbox.write("lib.oath", sandbox.read("lib.oath").replace("Access", "Verdict"));
    sandbox.write("typed.oath", "(defn typed [] [] Verdict (closed 1))");
    run(&sandbox, "put lib.oath --store other").exits(0);
    run(&sandbox, "resolve typed.oath --from other").exits(0);
    run(&sandbox, "hydrate typed.oath.lock --from other").exits(1).complains("named differently");

    run(&sandbox, "export Verdict --store other").exits(0);
    run(&sandbox, "import Verdict.oathpkg").exits(2).prints("the name is taken");
    run(&sandbox, "export closed --store other").exits(0);
    run(&sandbox, "import closed.oathpkg").exits(0);
    run(&sandbox, "prove gate.oath").exits(1).complains("another type of the same name");
    sandbox.oath(&["eval", "(closed 1)"]).exits(0).prints("Deny : Verdict");
}

#[test]
fn a_counterexample_is_in_its_declared_types_names_and_runs() {
    let sandbox = with_files(&[(
        "roles.oath",
        "(data Action [] (Read) (Write) (Admin)) (data Verdict [] (Allow) (Deny) (Ask))
         (data Maybe [a] (None) (Some a))
         (defn decide [] [(a Action)] Verdict
           (match a ((Read) (Allow)) ((Write) (Deny)) ((Admin) (Ask)))
           (prop never-asks [(a Action) (v (Maybe Verdict))]
             (not (and (== (Some (decide a)) v) (== (Some (Ask)) v)))))",
    )]);
    run(&sandbox, "put roles.oath").exits(2).prints("counterexample: Admin, (Some Ask)");
    run(&sandbox, "export decide").exits(0);
    run(&sandbox, "import decide.oathpkg --store copy").exits(2).prints("Admin, (Some Ask)");
    run(&sandbox, "get decide").prints("[(a Action)] Verdict").prints("((Admin) (Ask))");
    run(&sandbox, "prove roles.oath").exits(2).prints("a = Admin\n  v = (Some Ask)");
    let witness = run(&sandbox, "prove decide --json").column("properties", "witness").remove(0);
    sandbox.oath(&["eval", &witness]).exits(0).prints("false : Bool");
}

#[test]
fn a_lock_and_evidence_use_the_declared_names() {
    let sandbox = with_files(&[(
        "lights.oath",
        "(data Color [] (Black) (Red)) (data Light [] (Red) (Green))
         (defn shine [] [(c Color)] Light (match c ((Black) Red) ((Red) Green))
           (prop dark-stops [(c Color)] (== (== c Black) (== (shine c) Red))))
         (lemma red-goes [] [] (== (shine Red) Green))",
    )]);
    run(&sandbox, "check --update").exits(0);
    let lock = sandbox.read("oath-proofs.lock");
    assert!(lock.contains("type (-> Color Light)") && lock.contains("[(v Color)]"), "{lock}");
    run(&sandbox, "evidence export -o lights.evidence").exits(0);
    run(&sandbox, "evidence verify lights.evidence").exits(0);
}
