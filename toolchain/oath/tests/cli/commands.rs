//! `put`, `ls`, `get`, `eval`, `verify` and `log`.

use serde_json::{Value, json};

use crate::{
    LISTS, hash, names,
    sandbox::{OATH, Ran, Sandbox},
    with_lists,
};

#[test]
fn a_first_session_reads_like_this() {
    let sandbox = with_lists();
    let session: [&[&str]; 7] = [
        &["put", "lists.oath", "wrong.oath"],
        &["ls"],
        &["get", "append"],
        &["eval", "(append (list 1) (list 2))"],
        &["verify", "twice"],
        &["get", "apend"],
        &["eval", "(length 3)"],
    ];
    let run = |args: &[&str]| {
        let Ran { status, out, err } = sandbox.oath(args);
        format!("$ oath {}\n{out}{err}[{}]\n", args.join(" "), status.unwrap())
    };
    insta::assert_snapshot!(session.map(run).join("\n"));
}

#[test]
fn bad_usage_exits_with_1() {
    for args in [
        &[][..],
        &["put"],
        &["prove"],
        &["ls", "--colour"],
        &["prove", "--all", "--time-limit", "soon"],
    ] {
        assert_eq!(Sandbox::new().oath(args).exits(1).out, "");
    }
}

#[test]
fn a_folder_is_put_in_the_order_that_its_names_need() {
    let sandbox = Sandbox::new();
    sandbox.write("src/a.oath", "(defn two [] [] Int (length (list 7 8)))");
    sandbox.write("src/zählen/lists.oath", LISTS);
    sandbox.write("src/._a.oath", [0, 5, 0xff]);
    sandbox.write("src/notes.txt", "(");
    std::os::unix::fs::symlink("..", sandbox.path("src/zählen/loop")).unwrap();
    let put = sandbox.oath(&["put", "src", "src/a.oath", "--json"]).exits(0);
    assert_eq!(put.column("", "name"), ["List", "length", "append", "two"]);
    assert_eq!(sandbox.oath(&["eval", "two"]).exits(0).out, "2 : Int\n");
}

#[test]
fn a_rejected_form_is_journaled_and_earlier_ones_stay() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.oath",
        "(defn one [] [] Int 1)\n(defn bad [] [] Int true)\n(defn two [] [] Int 2)",
    );
    let put = sandbox
        .oath(&["put", "a.oath", "--json"])
        .exits(1)
        .complains("a.oath:2:21")
        .complains("^^^^");
    assert_eq!(put.column("", "status"), ["accepted", "rejected"]);
    assert_eq!(names(&sandbox), ["one"]);
    assert_eq!(
        sandbox.oath(&["log", "bad", "--json"]).exits(0).column("entries", "status"),
        ["rejected"]
    );
}

#[test]
fn unreadable_input_stores_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("good.oath", LISTS);
    sandbox.write("empty.oath", "");
    sandbox.write("docs/readme.txt", "");
    sandbox.oath(&["put", "good.oath", "empty.oath"]).exits(1).complains("holds no definitions");
    sandbox
        .oath(&["put", "good.oath", "absent.oath"])
        .exits(1)
        .complains("cannot read absent.oath");
    sandbox.oath(&["put", "docs"]).exits(1).complains("no .oath files in docs");
    sandbox.oath(&["ls"]).exits(0).complains("holds no definitions");
    sandbox.oath(&["prove", "--all"]).exits(1).complains("there is no store");
    assert!(!sandbox.path("codebase").exists());
}

#[test]
fn what_get_prints_has_the_same_hash() {
    let sandbox = with_lists();
    let before = hash(&sandbox, "append");
    sandbox.write("again.oath", sandbox.oath(&["get", "append"]).exits(0).out);
    let mut put = sandbox.command(OATH, &["put", "-"]);
    Ran::from(
        put.stdin(std::fs::File::open(sandbox.path("again.oath")).unwrap()).output().unwrap(),
    )
    .exits(0);
    assert_eq!(hash(&sandbox, "append"), before);
    sandbox.oath(&["get", "append"]).prints("; from: <stdin>:1");
}

#[test]
fn each_name_of_a_shared_hash_keeps_its_constructors() {
    let sandbox = Sandbox::new();
    sandbox.write("a.oath", "(data Switch [] (Off) (On)) (data Answer [] (No) (Yes))");
    sandbox.oath(&["put", "a.oath"]).exits(0);
    sandbox.oath(&["get", "Switch"]).prints("(Off)").prints("also named: Answer");
    assert_eq!(sandbox.oath(&["eval", "On"]).exits(0).out, "On : Switch\n");
}

#[test]
fn an_unchanged_specification_keeps_its_author() {
    let sandbox = Sandbox::new();
    for (author, body) in [("ann", "(+ n n)"), ("bob", "(* 2 n)")] {
        sandbox
            .write("a.oath", format!("(defn f [] [(n Int)] Int {body} (prop p [] (== (f 2) 4)))"));
        sandbox.oath(&["put", "a.oath", "--author", author]).exits(0);
    }
    let meta: Value =
        serde_json::from_str(&sandbox.read(&format!("codebase/meta/{}.json", hash(&sandbox, "f"))))
            .unwrap();
    assert_eq!([&meta["spec_author"], &meta["body_author"]], ["ann", "bob"]);
}

#[test]
fn an_error_in_a_test_is_not_a_counterexample() {
    let sandbox = Sandbox::new();
    sandbox.write("a.oath", "(defn f [] [] Int 1 (prop p [(n Int)] (== (/ n n) 1)))");
    let put = sandbox.oath(&["put", "a.oath", "--json"]).exits(0).json();
    assert_eq!(put[0]["guarantee"], "asserted (indeterminate: p)");
    assert_eq!(put[0]["props"][0]["error"], "division by zero");
    sandbox.oath(&["eval", "(/ 1 0)"]).exits(1).complains("division by zero");
}

#[test]
fn eval_takes_a_negative_number_and_needs_no_store() {
    let evaluated = Sandbox::new().oath(&["eval", "-7/4", "--json"]).exits(0).json();
    assert_eq!(evaluated, json!({"format": "oath-eval/1", "value": "-7/4", "type": "Rat"}));
}

#[test]
fn the_flag_names_the_store_before_the_variable_does() {
    let sandbox = with_lists();
    let put = |args| {
        Ran::from(sandbox.command(OATH, args).env("OATH_STORE", "variable").output().unwrap())
            .exits(0)
    };
    put(&["put", "subtle.oath", "--store", "flag"]);
    assert!(sandbox.path("flag/names.json").exists() && !sandbox.path("variable").exists());
    put(&["put", "subtle.oath"]);
    assert!(sandbox.path("variable/names.json").exists());
    assert_eq!(names(&sandbox), ["List", "append", "length"]);
}
