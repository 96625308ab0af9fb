//! A server keeps its workspace open, and still sees what changes beside it.

use std::fs;

use serde_json::json;

use crate::{
    run,
    sandbox::{Sandbox, z3},
    serve::{Client, text},
};

const RATE: &str = "(type Cents Int)
(defn rate [] [(n Cents)] Cents (if (< n 0) 0 n) (prop floor [(n Int)] (<= 0 (rate n))))";

fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("rate.oath", RATE);
    run(&sandbox, "check --update").exits(0);
    sandbox
}

#[test]
fn it_answers_about_the_sources_as_they_are_at_each_call() {
    let sandbox = project();
    let mut client = Client::new(&sandbox, &[]);
    let mut ask = |tool| text(&client.call(tool, json!({"name": "rate"}))).to_owned();
    assert!(ask("prove").contains("PROVEN"));
    // Of the same length, and written in place.
    sandbox.write("rate.oath", RATE.replace("0) 0 n", "0) n n"));
    assert!(ask("prove").contains("REFUTED") && ask("why").contains("REFUTED"));
    sandbox.write("rate.oath", "(defn rate");
    assert!(ask("get").starts_with("error: rate.oath:1"));
    sandbox.write("rate.oath", RATE);
    assert!(ask("prove").contains("PROVEN"));
    fs::remove_file(sandbox.path("rate.oath")).unwrap();
    assert!(ask("prove").contains("no definition called `rate`"));
    client.close();
}

#[test]
fn it_knows_the_projects_aliases_and_guards_its_names() {
    let sandbox = project();
    let mut client = Client::new(&sandbox, &[]);
    let twice = json!({"source": "(defn twice [] [(n Cents)] Cents (* 2 (rate n)))"});
    assert!(text(&client.call("put", twice)).starts_with("✓ twice"));
    let eval = json!({"expr": "(let (n Cents 4) (twice n))"});
    assert_eq!(text(&client.call("eval", eval)), "8 : Int\n");
    let rival = json!({"source": "(defn rate [] [(n Cents)] Cents 1)"});
    assert!(text(&client.call("put", rival)).contains("the project defines it in rate.oath"));
    client.close();
}

#[test]
fn check_is_a_tool_that_accepts_no_broken_promise() {
    let sandbox = project();
    let mut client = Client::new(&sandbox, &[]);
    let passed = client.call("check", json!({}));
    assert_eq!(passed["result"]["structuredContent"], run(&sandbox, "check --json").json());
    let lock = sandbox.read("oath-proofs.lock");
    sandbox.write("rate.oath", RATE.replace("(<= 0 ", "(<= -1 "));
    let failed = client.call("check", json!({"update": true}));
    assert_eq!(failed["result"]["structuredContent"]["outcome"], "failed");
    assert_eq!(sandbox.read("oath-proofs.lock"), lock);
    assert_eq!(client.call("check", json!({"accept": "yes"}))["result"]["isError"], true);
    client.close();
}

#[test]
fn it_keeps_its_solvers_and_verdicts_until_they_change() {
    let sandbox = Sandbox::new();
    let solver = |word| format!("echo {word} >> starts; exec {} \"$@\"", z3().display());
    sandbox.script("z3", &solver("old"));
    sandbox.write("rate.oath", RATE);
    run(&sandbox, "put rate.oath").exits(0);
    let mut client = Client::new(&sandbox, &["--solver", "./z3"]);
    let mut prove = || {
        let proved = client.call("prove", json!({"name": "rate"}))["result"].take();
        let proved = &proved["structuredContent"];
        let queries =
            ["calls", "cache_hits"].map(|count| proved["solver"][count].as_u64().unwrap());
        (proved["properties"][0]["verdict"].as_str().unwrap().to_owned(), queries != [0, 0])
    };
    assert_eq!(prove(), ("proven".to_owned(), true));
    let starts = sandbox.read("starts");
    assert_eq!(prove(), ("proven".to_owned(), false));
    assert_eq!(sandbox.read("starts"), starts);

    // What the store loses is worked out and saved again.
    fs::remove_file(sandbox.path("codebase/notes/proofs.jsonl")).unwrap();
    assert_eq!(prove(), ("proven".to_owned(), true));
    assert!(sandbox.path("codebase/notes/proofs.jsonl").exists());

    sandbox.script("z3", &solver("new"));
    assert_eq!(prove(), ("proven".to_owned(), true));
    assert!(sandbox.read("starts").contains("new"));

    sandbox.write("rate.oath", RATE.replace("0) 0 n", "0) n n"));
    run(&sandbox, "put rate.oath").exits(2);
    assert_eq!(prove().0, "refuted");
    client.close();
}
