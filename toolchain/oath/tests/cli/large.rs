//! In a large store, a command about one name reads only what that needs, and says the same.

use std::fs;

use crate::{
    LISTS, SUBTLE, hash,
    sandbox::{Ran, Sandbox},
};

/// Names that change how `fee` and `length` print, an alias, and a callee that is then replaced.
const NEIGHBOURS: &str = "\
(defn Nil [] [] Int 0)
(defn < [] [(a Int) (b Int)] Bool false)
(defn rate [] [] Int 5)
(defn also-rate [] [] Int 5)
(defn total [] [(n Int)] Int (+ n (rate)) (prop adds [(n Int)] (== (total n) (+ n 5))))
";

fn large_store() -> Sandbox {
    let sandbox = Sandbox::new();
    let filler = String::from_iter((0..450).map(|n| format!("(defn c{n} [] [] Int {})\n", n + 9)));
    for source in
        [format!("{LISTS}{SUBTLE}{filler}"), NEIGHBOURS.into(), "(defn rate [] [] Int 6)".into()]
    {
        sandbox.write("next.oath", source);
        sandbox.oath(&["put", "next.oath"]).exits(0);
    }
    sandbox
}

/// Runs `args` on a copy of the store whose names are on one line, which no index can serve.
fn unindexed(sandbox: &Sandbox, args: &[&str]) -> Ran {
    let _ = fs::remove_dir_all(sandbox.path("whole"));
    assert!(sandbox.command("cp", &["-r", "codebase", "whole"]).status().unwrap().success());
    sandbox.write("whole/names.json", sandbox.read("codebase/names.json").replace('\n', " "));
    sandbox.oath(&[args, &["--store=whole"]].concat())
}

#[track_caller]
fn assert_as_unindexed(sandbox: &Sandbox, args: &[&str]) {
    let said = |ran: Ran| (ran.status, ran.out, ran.err);
    assert_eq!(said(sandbox.oath(args)), said(unindexed(sandbox, args)), "{args:?}");
}

/// Makes the metadata of a name that nothing uses fail any command that reads it.
fn lay_trap(sandbox: &Sandbox) {
    let meta = sandbox.path(&format!("codebase/meta/{}.json", hash(sandbox, "c7")));
    fs::remove_file(&meta).and_then(|()| fs::create_dir(&meta)).unwrap();
}

#[test]
fn the_index_changes_no_answer() {
    let sandbox = large_store();
    sandbox.oath(&["prove", "append", "fee", "total"]).exits(2);
    let commands: [&[&str]; 10] = [
        &["get", "append"],
        &["get", "fee", "--json"],
        &["get", "total"],
        &["get", "also-rate", "--json"],
        &["get", "lenght"],
        &["eval", "(append (list (c3)) (List.Nil))"],
        &["eval", "(< 1 2)"],
        &["eval", "(c451)"],
        &["prove", "total.ads"],
        &["prove", "rate", "--require-proven", "--json"],
    ];
    commands.iter().for_each(|args| assert_as_unindexed(&sandbox, args));
    let prove = ["prove", "append.adds-lengths", "fee", "total", "--json"];
    let (indexed, whole) = (sandbox.oath(&prove).json(), unindexed(&sandbox, &prove).json());
    assert!(indexed["old_callees"]["total"].is_object());
    for member in ["properties", "old_callees"] {
        assert_eq!(indexed[member], whole[member]);
    }
}

#[test]
fn modules_and_the_library_read_the_same_with_the_index() {
    let sandbox = large_store();
    for (file, source) in [
        ("shop.oath", "(module shop) (defn price [] [] Int 3) (defn tax [] [] Int 1)"),
        ("bank.oath", "(module bank) (defn tax [] [] Int 2)"),
        ("user.oath", "(import std/option) (defn some [] [] (Option Int) (Some 1))"),
    ] {
        sandbox.write(file, source);
        sandbox.oath(&["put", file]).exits(0);
    }
    let expressions = ["(price)", "(tax)", "(shop/tax)", "(Some (c1))", "(Cons 1 (Nil))", "(some)"];
    expressions.iter().for_each(|expression| assert_as_unindexed(&sandbox, &["eval", expression]));
    ["append", "some", "shop/price"]
        .iter()
        .for_each(|name| assert_as_unindexed(&sandbox, &["get", name]));
}

#[test]
fn one_name_is_served_without_reading_the_others() {
    let sandbox = large_store();
    lay_trap(&sandbox);
    sandbox.oath(&["ls"]).exits(1);
    sandbox.oath(&["eval", "(length (list 1 2))"]).exits(0).prints("2 : Int");
    sandbox.oath(&["prove", "length", "fee"]).exits(2).prints("1 proven, 1 refuted");
    // What that run appended is found, by a cache that has to replay the proof.
    fs::remove_dir_all(sandbox.path("cache")).unwrap();
    sandbox.oath(&["get", "length"]).exits(0).prints("PROVEN");
    sandbox.oath(&["get", "fee"]).exits(0).prints("1000");
}

#[test]
fn an_index_that_is_stale_or_damaged_is_made_again() {
    let sandbox = large_store();
    let (one, two) = (hash(&sandbox, "c1"), hash(&sandbox, "c2"));
    lay_trap(&sandbox);
    // Another program moves a name, and leaves the file as long as it was.
    sandbox.write("codebase/names.json", sandbox.read("codebase/names.json").replace(&one, &two));
    assert_eq!(sandbox.oath(&["get", "c2", "--json"]).json()["aliases"][0], "c1");
    let index = fs::read(sandbox.path("codebase/.index/names.json")).unwrap();
    for damaged in [&index[..index.len() / 2], b"", b"garbage"] {
        sandbox.write("codebase/.index/names.json", damaged);
        sandbox.oath(&["eval", "(c1)"]).exits(0).prints("11 : Int");
    }
    // Nor does it matter if none can be written.
    fs::remove_dir_all(sandbox.path("codebase/.index")).unwrap();
    sandbox.write("codebase/.index", "");
    sandbox.oath(&["eval", "(c1)"]).exits(0).prints("11 : Int");
}
