//! Each rule of `policy.json`, and the worker that `require_proven` waits for.

use serde_json::{Value, json};

use crate::{
    DOUBLE, bindings, put, run,
    sandbox::{Sandbox, eventually, signal, wait},
    server::{Server, key, with_credentials},
    with,
};

const GROWS: &str = "(prop grows [(n Int)] (== (double (+ n 1)) (+ (double n) 2)))";

fn double(body: &str, props: &str) -> String {
    format!("(defn double [] [(n Int)] Int {body} {props})")
}

fn set_rule(sandbox: &Sandbox, store: &str, mut rule: Value) {
    rule["names"] = json!(["*"]);
    sandbox.write(&format!("{store}/policy.json"), json!({"rules": [rule]}).to_string());
}

/// Each rule, a version of `double` that it blocks if the first author sends it, and one that it
/// allows from key 2.
fn rules() -> [(&'static str, Value, String, String); 6] {
    let (fine, weak) =
        (double("(* 2 n)", GROWS), "(prop weak [(n Int)] (== (double n) (double n)))");
    let pinned = "(prop pinned [(n Int)] (== (double n) (- (* 3 n) n)))";
    [
        ("forbid_falsified", json!(true), double("n", GROWS), fine.clone()),
        (
            "require_total",
            json!(true),
            double("(if (== n 0) 0 (double (* n 2)))", ""),
            fine.clone(),
        ),
        ("min_mutation_score", json!(0.6), double("(* 2 n)", weak), double("(* 2 n)", pinned)),
        ("require_authorship_separation", json!(true), double("(* n 2)", GROWS), fine.clone()),
        ("owner_pubkey", json!(key(2).public()), fine.clone(), fine.clone()),
        ("require_proven", json!(true), double("(* 2 n)", ""), fine),
    ]
}

#[test]
fn each_rule_blocks_and_allows_a_publication() {
    for (rule, value, blocked, allowed) in rules() {
        let sandbox = with_credentials(2);
        let server = Server::start(&sandbox, &[]);
        let publish = |source: &str, by: u8| {
            sandbox.write("source.oath", source);
            server.run(&format!("publish source.oath --json --key {by}.key"))
        };
        let hash = |ran: crate::sandbox::Ran| ran.column("definitions", "hash").remove(0);
        let first = hash(publish(DOUBLE, 1).exits(0));
        set_rule(&sandbox, "served", json!({rule: value}));
        let stored = hash(publish(&blocked, 1).exits(2).prints(&format!("policy {rule}: ")));
        assert!(sandbox.path(&format!("served/objects/{stored}.bin")).exists());
        assert_eq!(bindings(&sandbox, "served")["double"], first, "{rule}");

        let second = hash(publish(&allowed, 2).exits(0));
        if rule == "require_proven" {
            publish(&allowed, 2).exits(0).prints("pending");
            assert_eq!(bindings(&sandbox, "served")["double"], first);
            run(&sandbox, "prove-worker --once --key 3.key --store served")
                .exits(0)
                .prints("bound: PROVEN");
            server
                .run("audit --key 1.key")
                .prints(&format!("1 verdict signed by {}", key(3).public()));
        }
        assert_eq!(bindings(&sandbox, "served")["double"], second, "{rule}");
        run(&sandbox, "audit --store served").exits(0).prints("2 signed publications");
    }
}

#[test]
fn each_rule_holds_for_a_local_put_a_proof_of_a_file_and_an_import() {
    for (rule, value, blocked, _) in rules() {
        let sandbox = with(DOUBLE);
        let before = bindings(&sandbox, "codebase");
        set_rule(&sandbox, "codebase", json!({rule: value}));
        let complaint = format!("policy {rule}: ");
        put(&sandbox, &blocked).exits(2).prints(&complaint);
        run(&sandbox, "prove source.oath").exits(2).complains(&complaint);
        run(&sandbox, "put source.oath --store other");
        run(&sandbox, "export double --store other").exits(0);
        let complaint = if rule == "forbid_falsified" { "it is falsified" } else { &complaint };
        run(&sandbox, "import double.oathpkg --as copy").exits(2).prints(complaint);
        assert_eq!(bindings(&sandbox, "codebase"), before, "{rule}");
    }
}

#[test]
fn a_second_author_can_finish_what_separation_blocked_and_a_bad_policy_stops_everything() {
    let sandbox = Sandbox::new();
    set_rule(&sandbox, "codebase", json!({"require_authorship_separation": true}));
    put(&sandbox, &format!("(data Unit [] (Unit)) {}", double("0", GROWS))).exits(2);
    sandbox.write("body.oath", DOUBLE);
    run(&sandbox, "put body.oath --author bob").exits(0);
    assert_eq!(bindings(&sandbox, "codebase").len(), 2);

    for rule in [
        json!({"require_prooven": true}),
        json!({"min_mutation_score": 80}),
        json!({"owner_pubkey": "ann"}),
    ] {
        set_rule(&sandbox, "codebase", rule);
        put(&sandbox, "(data Other [] (A) (B))").exits(1).complains("policy.json");
    }
}

/// `double` is bound, and later versions need a proof.
fn gated() -> Sandbox {
    let sandbox = with(DOUBLE);
    sandbox.write_secret("1.key", key(1).write());
    set_rule(&sandbox, "codebase", json!({"require_proven": true}));
    sandbox
}

const WORK: &str = "prove-worker --once --key 1.key";

#[test]
fn only_a_proof_moves_a_pending_name() {
    let sandbox = gated();
    let before = bindings(&sandbox, "codebase");
    put(&sandbox, &double("(if (== n 1000) 0 (+ n n))", GROWS)).exits(0).prints("PENDING");
    run(&sandbox, "prove source.oath").exits(1).complains("PENDING");
    run(&sandbox, WORK).exits(2).prints("BLOCKED: policy require_proven: grows is REFUTED");
    put(&sandbox, &double("(if (== n 1000) (/ n 0) (+ n n))", GROWS)).exits(0);
    run(&sandbox, WORK).exits(2).prints("grows has NO VERDICT");

    put(&sandbox, &double("(* n 2)", GROWS)).exits(0);
    set_rule(
        &sandbox,
        "codebase",
        json!({"require_proven": true, "owner_pubkey": key(2).public()}),
    );
    run(&sandbox, WORK).exits(2).prints("policy owner_pubkey");
    run(&sandbox, WORK).exits(0).prints("no submission");
    assert_eq!(bindings(&sandbox, "codebase"), before);
    run(&sandbox, "audit").exits(0).prints("3 verdicts");
}

/// Makes the file `busy` when it starts, and answers only once there is a file `go`.
const HELD_SOLVER: &str =
    r#"touch busy; until [ -e go ] || [ ! -e held ]; do sleep 0.05; done; exec "$OATH_Z3" "$@""#;

#[test]
fn the_queue_outlives_a_worker_and_a_late_verdict_moves_nothing() {
    let sandbox = gated();
    sandbox.script("held", HELD_SOLVER);
    let held_worker = || {
        let _ = std::fs::remove_file(sandbox.path("busy"));
        let worker = sandbox.spawn(&["prove-worker", "--once", "--key=1.key", "--solver=./held"]);
        eventually("the worker takes the job", || sandbox.path("busy").exists());
        worker
    };
    put(&sandbox, &double("(* n 2)", GROWS)).exits(0);
    let mut doomed = held_worker();
    run(&sandbox, WORK).exits(0).prints("no submission");
    doomed.kill().unwrap();
    doomed.wait().unwrap();

    let late = held_worker();
    put(&sandbox, &double("(* 2 n)", GROWS)).exits(0);
    let service = sandbox.spawn(&["prove-worker", "--key=1.key", "--interval=20ms"]);
    eventually("the newer one is bound", || run(&sandbox, "get double").out.contains("(* 2 n)"));
    signal(&service, "-TERM");
    wait(service).exits(0).prints("bound: PROVEN");
    sandbox.write("go", "");
    wait(late).exits(0).prints("superseded");
    run(&sandbox, "get double").prints("(* 2 n)").prints("source.oath");
    run(&sandbox, "audit").exits(0).prints("1 verdict");
}

#[test]
fn a_worker_starts_again_after_many_submissions() {
    let sandbox = gated();
    let version = |n: usize| format!("(defn c{n} [] [] Int {n} (prop same [] (== (c{n}) {n})))\n");
    let submit = |numbers: std::ops::Range<usize>| {
        let last = format!("c{}", numbers.end - 1);
        put(&sandbox, &numbers.map(version).collect::<String>()).exits(0).prints("PENDING");
        eventually("they are bound", || bindings(&sandbox, "codebase").contains_key(&last));
    };
    let service = sandbox.spawn(&["prove-worker", "--key=1.key", "--interval=20ms"]);
    submit(0..1);
    // It reads its key only when it starts.
    sandbox.write_secret("1.key", key(2).write());
    submit(1..100);
    submit(100..101);
    signal(&service, "-TERM");
    wait(service).exits(0);
    run(&sandbox, "audit").exits(0).prints(&format!("1 verdict signed by {}", key(2).public()));
}

#[cfg(feature = "nats")]
#[test]
fn the_worker_can_leave_the_solving_to_a_farm() {
    let sandbox = gated();
    let nats = crate::cluster::Nats::start(&sandbox);
    let mut solver = nats.worker(&["-j1"]);
    put(&sandbox, &double("(* n 2)", GROWS)).exits(0);
    run(&sandbox, &format!("{WORK} -j0 --nats {}", nats.url())).exits(0).prints("bound: PROVEN");
    signal(&solver.child, "-TERM");
    let tally: Value = serde_json::from_reader(solver.child.stdout.take().unwrap()).unwrap();
    assert_ne!(tally["answered"].as_u64().unwrap(), 0);
}
