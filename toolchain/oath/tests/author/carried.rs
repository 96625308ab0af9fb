//! Written proofs in bundles, and suggestions beside imports.

use crate::{holding, sandbox::Sandbox, shorthand::run};

/// `size.natural` is wrongly told to rest on a lemma that says nothing of it.
const TREE: &str = "(import std/list)
    (data Tree [] (Leaf) (Node Tree Tree))
    (defn size [] [(t Tree)] Int (match t ((Leaf) 0) ((Node l r) (+ 1 (size l) (size r))))
      (prop natural [(t Tree)] (>= (size t) 0)))
    (defn aside [] [(n Int)] Int (length (list n)))
    (lemma one [] [(n Int)] (== (aside n) 1))
    (proof size.natural (use one 0) (have (< (aside 0) 0)))";

#[test]
fn a_bundle_carries_steps_and_all_that_they_cite() {
    let sandbox = holding(&[("private/tree.oath", TREE)]);
    run(&sandbox, "put private/tree.oath").exits(0);
    run(&sandbox, "export size").exits(0);
    assert!(!sandbox.read("size.oathpkg").contains("private"));
    run(&sandbox, "import size.oathpkg --as weight --store theirs").exits(0);
    run(&sandbox, "prove weight --store theirs --effort quick").prints("(aside 0) 0)) is false");
    run(&sandbox, "prove one --store theirs --require-proven").exits(0);
    run(&sandbox, "doctor --store theirs").exits(0);
}

#[test]
fn imported_steps_replace_none_of_ones_own() {
    let (definitions, _) = TREE.split_once("(proof").unwrap();
    let own = format!("{definitions} (proof size.natural (induct t))");
    let other = "(defn size [] [(n Int)] Int (* n n) (prop natural [(n Int)] (>= (size n) 0)))";
    let sandbox = holding(&[("tree.oath", TREE), ("own.oath", &own), ("other.oath", other)]);
    run(&sandbox, "put tree.oath").exits(0);
    run(&sandbox, "export size").exits(0);
    for store in ["own", "other"] {
        run(&sandbox, &format!("put {store}.oath --store {store}-store")).exits(0);
        run(&sandbox, &format!("import size.oathpkg --store {store}-store"));
        let proved = run(&sandbox, &format!("prove size --store {store}-store --require-proven"));
        assert!(!proved.exits(0).out.contains("note:"));
    }
}

#[test]
fn a_made_up_function_hides_no_imported_one() {
    let source = "(module shop) (import std/list)
        (data Orders [] (Done) (Then Bool Orders))
        (defn twice [] [(xs (List Int))] (List Int) (append xs xs))
        (data Shelf [] (Shelf Int Int Bool))
        (defn take [] [(shelf Shelf) (up Bool)] Shelf
          (match shelf ((Shelf have due open)
            (if up (Shelf (+ have 2) (+ due 1) true) (Shelf (if open (- have 1) have) due false)))))
        (defn take-all [] [(shelf Shelf) (orders Orders)] Shelf
          (match orders ((Done) shelf) ((Then up rest) (take-all (take shelf up) rest))))
        (defn day [] [(orders Orders)] Shelf (take-all (Shelf 0 0 false) orders)
          (prop stocked [(orders Orders)] (match (day orders) ((Shelf have due open) (<= due have)))))\n";
    let sandbox = holding(&[("shop.oath", source)]);
    run(&sandbox, "put shop.oath").exits(0);
    let forms = discovered(&sandbox, "shop/day");
    assert!(forms.contains("(defn append-2 "), "{forms}");
    sandbox.write("shop.oath", source.to_owned() + &forms);
    run(&sandbox, "prove shop.oath --require-proven").exits(0);
}

#[test]
fn a_lemma_names_in_full_what_its_file_does_not_import() {
    let core = "(module core) (data Events [] (Done) (Then Int Events))
        (defn run [] [(events Events) (count Int)] Int
          (match events ((Done) count) ((Then n rest) (run rest (if (< n 0) count (+ count n))))))";
    let mid = "(module mid) (import core) (defn go [] [(events Events)] Int (run events 0))";
    let top = "(import mid) (defn day [] [(events core/Events)] Int (go events)
        (prop counts [(events core/Events)] (<= 0 (day events))))\n";
    let sandbox =
        holding(&[("oath.toml", ""), ("core.oath", core), ("mid.oath", mid), ("top.oath", top)]);
    let forms = discovered(&sandbox, "day");
    assert!(forms.contains("(core/run "), "{forms}");
    sandbox.write("top.oath", top.to_owned() + &forms);
    run(&sandbox, "prove --all --require-proven").exits(0);
}

/// The functions and lemmas that `why` gives for pasting.
fn discovered(sandbox: &Sandbox, name: &str) -> String {
    let why = run(sandbox, &format!("why {name} --json")).exits(0).json()["properties"][0].take();
    let forms = [("helpers", "says"), ("statements", "lemma")].map(|(list, member)| {
        let all = why[list].as_array().unwrap().iter().filter_map(|it| it[member].as_str());
        Vec::from_iter(all).join("\n")
    });
    forms.join("\n")
}
