//! Discovery and bundles on upstream's definitions.

use std::fs;

use crate::{sandbox::Ran, with_upstream_store};

const COMMUTES: &str = "(defn self [] [(a Int) (b Int)] Int a
  (prop commutes [(a Int) (b Int)] (== (self b a) (self a b))))";

#[test]
fn commutativity_is_found_by_hash_and_by_proof() {
    let sandbox = with_upstream_store();
    sandbox.oath(&["find", "rat-add"]).exits(0).prints("rat-mul.");

    sandbox.write("query.oath", COMMUTES);
    assert!(!sandbox.oath(&["find", "--spec", "query.oath"]).exits(0).out.contains("rat-add"));
    let found = sandbox.oath(&["find", "--implies", "query.oath", "--json"]).exits(0);
    let has = |list, name: &str| found.column(list, "name").contains(&name.to_owned());
    assert!(has("proven", "rat-add"), "{}", found.out);
    assert!(has("refuted", "pow") && has("refuted", "e-mod"), "{}", found.out);
    for candidate in found.json()["refuted"].as_array().unwrap() {
        let witness = candidate["properties"][0]["witness"].as_str().unwrap();
        sandbox.oath(&["eval", witness]).exits(0).prints("false : Bool");
    }
}

#[test]
fn sort_keeps_its_hashes_and_verdicts_in_a_bundle() {
    let sandbox = with_upstream_store();
    sandbox.oath(&["prove", "sort"]).exits(0);
    sandbox.oath(&["export", "sort"]).exits(0);

    let mut flipped = fs::read(sandbox.path("sort.oathpkg")).unwrap();
    flipped[520] ^= 1;
    sandbox.write("flipped.oathpkg", flipped);
    sandbox.oath(&["import", "flipped.oathpkg", "--store", "new"]).exits(1).complains("refused");
    assert!(!sandbox.path("new").exists());

    sandbox.oath(&["import", "sort.oathpkg", "--store", "new"]).exits(0);
    let theirs = sandbox.oath(&["prove", "--all", "--store", "new", "--no-cache", "--json"]);
    let names = theirs.column("properties", "definition");
    assert!(names.contains(&"sort".to_owned()) && names.contains(&"insert".to_owned()));
    let names = names.iter().map(String::as_str).collect();
    let ours = sandbox.oath(&[vec!["prove", "--json"], names].concat());
    let rows = |ran: Ran| {
        let ran = ran.exits(0);
        ["definition", "hash", "property", "verdict"].map(|member| ran.column("properties", member))
    };
    assert_eq!(rows(theirs), rows(ours));
}
