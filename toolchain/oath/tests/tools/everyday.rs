//! `fmt`, `eval --text`, and the errors of a run.

use crate::{LISTS, Sandbox, bindings, put, run, with};

#[test]
fn fmt_changes_no_hash_and_keeps_how_a_file_was_saved() {
    let sandbox = with(LISTS);
    let before = bindings(&sandbox, "codebase");
    sandbox.write("windows.oath", "\u{FEFF}(defn one [] [] Int 1) ; why\r\n");
    run(&sandbox, "fmt --check").exits(2).prints("not formatted: source.oath");
    assert_eq!(sandbox.read("source.oath"), LISTS);

    run(&sandbox, "fmt").exits(0).prints("2 files, 2 changed");
    assert_eq!(sandbox.read("windows.oath"), "\u{FEFF}(defn one [] [] Int\r\n  1) ; why\r\n");
    run(&sandbox, "fmt --check").exits(0);
    run(&sandbox, "put source.oath --store after").exits(0);
    assert_eq!(bindings(&sandbox, "after"), before);
}

#[test]
fn fmt_changes_nothing_if_a_file_cannot_be_read() {
    let sandbox = Sandbox::new();
    sandbox.write("a.oath", LISTS);
    sandbox.write("b.oath", "(defn");
    sandbox.write("c.oath", ")");
    run(&sandbox, "fmt .").exits(1).complains("error: b.oath:1:1").complains("error: c.oath:1:1");
    assert_eq!(sandbox.read("a.oath"), LISTS);
}

#[test]
fn people_see_lists_and_strings_as_they_are_typed() {
    let sandbox = with(&format!("{LISTS} (data Str [] (SNil) (SCons Int Str))"));
    let expression = r#"(reverse (list "a" ""))"#;
    sandbox.oath(&["eval", "--text", expression]).exits(0).prints(r#"(list "" "a") : (List Str)"#);
    sandbox.oath(&["eval", expression]).exits(0).prints("(Cons SNil (Cons (SCons 97 SNil) Nil))");

    let wrong = "(defn f [] [] Int 0 (prop p [(xs (List Int))] (!= xs (list 0))))";
    put(&sandbox, &wrong.replace("(list 0)", "(Nil)")).exits(2).prints("counterexample: (list)");
    sandbox.write("wrong.oath", wrong);
    run(&sandbox, "prove wrong.oath").exits(2).prints("xs = (list 0)");
    let row = &run(&sandbox, "prove wrong.oath --json").json()["properties"][0];
    assert_eq!(row["inputs"][0]["value"], "(Cons 0 Nil)");
}

#[test]
fn one_run_reports_every_independent_error() {
    let sandbox = Sandbox::new();
    sandbox.write("a.oath", "(defn f [] [] Int true)\n(defn g [] [] Bool (+ f nothing))");
    sandbox.write("b.oath", "(defn h [] [] Int (+ f 1)");
    for command in ["put .", "prove .", "check --update"] {
        let errors = run(&sandbox, command).exits(1).err;
        let places =
            errors.lines().filter_map(|line| line.strip_prefix("error: ")?.split(": ").next());
        let places = Vec::from_iter(places.map(|place| place.trim_start_matches("./")));
        assert_eq!(
            places,
            ["b.oath:1:1", "a.oath:1:19", "a.oath:2:20", "a.oath:2:25"],
            "{command}"
        );
    }
    assert!(!sandbox.path("codebase").exists());
}
