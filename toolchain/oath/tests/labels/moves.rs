//! Every way of moving a definition takes its counterexample along.

use serde_json::json;

use crate::{
    APP, TOLL, put, refuted, run,
    sandbox::Sandbox,
    server::{Server, with_credentials},
    set_rules, shown, with,
};

#[track_caller]
fn assert_refuted_in(sandbox: &Sandbox, store: &str) {
    let toll = shown(sandbox, store, "toll");
    assert_eq!(toll["level"], "falsified", "{store}");
    assert!(toll["properties"][0]["witness"].as_str().unwrap().contains("109739365"));
}

fn with_lock(sandbox: &Sandbox) {
    sandbox.write("app.oath", APP);
    run(sandbox, "resolve app.oath").exits(0);
}

#[test]
fn into_a_new_store_and_into_one_that_had_it_as_tested() {
    let sandbox = refuted();
    with_lock(&sandbox);
    run(&sandbox, "export toll").exits(0);
    run(&sandbox, "clone app.oath --from codebase --store cloned").exits(2);
    assert_refuted_in(&sandbox, "cloned");
    run(&sandbox, "run app --store cloned").exits(2).complains("FALSIFIED");

    sandbox.write("toll.oath", TOLL);
    for (store, line) in
        [("a", "hydrate app.oath.lock --from codebase"), ("b", "import toll.oathpkg")]
    {
        run(&sandbox, &format!("put toll.oath --store {store}")).exits(0);
        run(&sandbox, &format!("{line} --store {store}")).exits(2).prints("FALSIFIED");
        assert_refuted_in(&sandbox, store);
    }
}

#[test]
fn into_a_clone_of_its_own_source() {
    let sandbox = refuted();
    sandbox.write("toll.oath", TOLL);
    run(&sandbox, "resolve toll.oath").exits(0);
    run(&sandbox, "clone toll.oath --from codebase --store cloned").exits(2).prints("FALSIFIED");
}

#[test]
fn through_a_registry_even_after_it_was_published() {
    let sandbox = with_credentials(1);
    let server = Server::start(&sandbox, &[]);
    put(&sandbox, &format!("{TOLL}\n{APP}")).exits(0);
    server.run("publish source.oath --key 1.key").exits(0);
    run(&sandbox, "prove toll").exits(2);
    server.run("publish app --key 1.key").exits(0);
    assert_refuted_in(&sandbox, "served");
    server.run("publish app --key 1.key").exits(0).prints("already published");

    with_lock(&sandbox);
    server.run("clone app.oath --key 1.key --store cloned").exits(2);
    assert_refuted_in(&sandbox, "cloned");
}

#[test]
fn to_a_registry_that_forbids_it() {
    let sandbox = with_credentials(1);
    set_rules(&sandbox, "served", json!([{"names": ["*"], "forbid_falsified": true}]));
    let server = Server::start(&sandbox, &[]);
    put(&sandbox, TOLL).exits(0);
    run(&sandbox, "prove toll").exits(2);
    for target in ["toll", "source.oath"] {
        server.run(&format!("publish {target} --key 1.key")).exits(2).prints("forbid_falsified");
    }
}

#[test]
fn to_the_next_version_until_the_fault_is_mended() {
    let sandbox = refuted();
    let more = TOLL.replace("(prop misses", "(prop same [(n Int)] (== n n)) (prop misses");
    put(&sandbox, &more).exits(2).prints("FALSIFIED: misses");
    put(&sandbox, &more.replace("987654321", "987654322")).exits(0);
}

#[test]
fn one_that_does_not_refute_is_ignored() {
    let source = refuted();
    let mended = with(&TOLL.replace("987654321", "987654322"));
    let verdicts = source.read("codebase/notes/verdicts.jsonl");
    let forged = verdicts.replace(&crate::hash(&source, "toll"), &crate::hash(&mended, "toll"));
    mended.write("codebase/notes/verdicts.jsonl", forged);
    with_lock(&mended);
    run(&mended, "clone app.oath --from codebase --store cloned").exits(0);
    assert_eq!(shown(&mended, "cloned", "toll")["level"], "tested");
}
