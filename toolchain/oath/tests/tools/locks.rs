//! `resolve`, `hydrate`, `put --lock` and `clone`.

use serde_json::{Value, json};

use crate::{LISTS, NEW_LENGTH, bindings, contents, put, run, sandbox::Sandbox, with};

const APP: &str = "\
(defn twice [] [(n Int)] Int (+ n n))
(defn app [] [(n Int)] Bool (== (reverse (list n (twice n))) (list n n))
  (prop at-zero [] (app 0)))";

fn resolved(app: &str) -> Sandbox {
    let sandbox = with(LISTS);
    sandbox.write("app.oath", app);
    run(&sandbox, "resolve app.oath").exits(0);
    sandbox
}

fn lock(sandbox: &Sandbox) -> Value {
    serde_json::from_str(&sandbox.read("app.oath.lock")).unwrap()
}

fn pinned(sandbox: &Sandbox) -> Vec<String> {
    lock(sandbox)["dependencies"].as_object().unwrap().keys().cloned().collect()
}

#[test]
fn a_lock_pins_the_names_used_and_their_closure() {
    let sandbox = resolved(APP);
    let stored = bindings(&sandbox, "codebase");
    let mut closure: Vec<_> = stored.values().collect();
    closure.sort();
    let dependencies = json!({"List": stored["List"], "reverse": stored["reverse"]});
    let expected = json!({"format": "oath-lock/1", "file": "app.oath", "dependencies": dependencies, "closure": closure});
    assert_eq!(
        sandbox.read("app.oath.lock"),
        serde_json::to_string_pretty(&expected).unwrap() + "\n"
    );
    run(&sandbox, "resolve app.oath -o app.oath").exits(1).complains("name of a source file");

    assert_eq!(pinned(&resolved(LISTS)), [""; 0]);
    assert_eq!(
        pinned(&resolved("(type Row (List Int)) (defn f [] [(r Row) (length Int)] Int length)")),
        ["List"]
    );
    assert_eq!(pinned(&resolved("(defn f [] [] Int (length (list 1)))")), ["List", "length"]);
}

#[test]
fn a_program_rebuilds_hash_for_hash_after_the_names_have_moved() {
    let sandbox = resolved(APP);
    run(&sandbox, "put app.oath --lock app.oath.lock").exits(0);
    let mut expected = bindings(&sandbox, "codebase");
    expected.retain(|name, _| name != "append" && name != "length");
    put(&sandbox, "(defn reverse [a] [(xs (List a))] (List a) xs)").exits(0);
    let before = contents(sandbox.path("codebase"));
    run(&sandbox, "put app.oath --lock app.oath.lock").exits(1).complains("reverse is ");
    assert_eq!(contents(sandbox.path("codebase")), before);

    run(&sandbox, "clone app.oath --from codebase --store deep/cloned")
        .exits(0)
        .prints("created deep/cloned");
    assert_eq!(bindings(&sandbox, "deep/cloned"), expected);
    run(&sandbox, "prove --all --require-proven --store deep/cloned").exits(0);
    run(&sandbox, "clone app.oath --from codebase --store deep/cloned")
        .exits(1)
        .complains("not empty");

    run(&sandbox, "put app.oath --lock app.oath.lock --store steps")
        .exits(1)
        .complains("not in the store");
    run(&sandbox, "hydrate app.oath.lock --from codebase --store steps").exits(0);
    assert!(!sandbox.path("steps/log.jsonl").exists());
    run(&sandbox, "hydrate app.oath.lock --from codebase --store steps").exits(0).prints("0 new");
    run(&sandbox, "put app.oath --lock app.oath.lock --store steps").exits(0);
    assert_eq!(bindings(&sandbox, "steps"), expected);

    sandbox.write("steps/names.json", "damaged");
    run(&sandbox, "doctor --repair --store steps").exits(0);
    run(&sandbox, "hydrate app.oath.lock --from codebase --store steps").exits(0);
    assert_eq!(bindings(&sandbox, "steps"), expected);
}

#[test]
fn an_edit_that_changes_the_names_used_needs_a_new_lock() {
    let sandbox = resolved(APP);
    sandbox.write("app.oath", format!("{APP} (defn one [] [] Int (length (list 1)))"));
    run(&sandbox, "put app.oath --lock app.oath.lock")
        .exits(1)
        .complains("length is used, but not in the lock");
    sandbox.write("app.oath", "(defn one [] [] (List Int) (list 1))");
    run(&sandbox, "put app.oath --lock app.oath.lock")
        .exits(1)
        .complains("reverse is in the lock, but not used");
}

#[test]
fn hydrate_takes_no_proof_and_moves_no_name() {
    let sandbox = resolved("(defn one [] [] Int (length (list 1)))");
    run(&sandbox, "prove --all").exits(0);
    run(&sandbox, "hydrate app.oath.lock --from codebase --store new").exits(0);
    assert!(
        !run(&sandbox, "ls --store new").prints("tested").out.to_lowercase().contains("proven")
    );

    put(&sandbox, NEW_LENGTH).exits(0);
    let before = contents(sandbox.path("codebase"));
    run(&sandbox, "hydrate app.oath.lock --from new").exits(1).complains("moves no name");
    assert_eq!(contents(sandbox.path("codebase")), before);
    sandbox.write("ruled/policy.json", r#"{"rules":[]}"#);
    run(&sandbox, "hydrate app.oath.lock --from new --store ruled").exits(1).complains("policy");
}

#[test]
fn any_failure_leaves_nothing() {
    let sandbox = resolved(APP);
    let (good, length) = (lock(&sandbox), bindings(&sandbox, "codebase")["length"].clone());
    let fails = |status, complaint: &str| {
        run(&sandbox, "clone app.oath --from codebase --store out/new")
            .exits(status)
            .complains(complaint);
        assert_eq!(sandbox.path("out").read_dir().into_iter().flatten().count(), 0, "{complaint}");
    };
    sandbox.write("app.oath", APP.replace("(app 0)", "(app 1)"));
    fails(2, "");
    sandbox.write("app.oath", format!("{APP} (defn bad [] [] Int true)"));
    fails(1, "app.oath:3");
    sandbox.write("app.oath", APP);

    let mut short = good.clone();
    short["closure"].as_array_mut().unwrap().retain(|hash| *hash != length);
    sandbox.write("app.oath.lock", short.to_string());
    fails(1, "incomplete");
    sandbox.write("app.oath.lock", good.to_string().replace("lock/1", "lock/2"));
    fails(1, "upgrade oath");
    sandbox.write("app.oath.lock", format!("\u{feff}{good}\r\n"));
    sandbox.write(&format!("codebase/objects/{length}.bin"), "O1");
    fails(1, "does not match its hash");
    run(&sandbox, "hydrate app.oath.lock --from codebase --store new").exits(1);
    assert!(!sandbox.path("new").exists());
}
