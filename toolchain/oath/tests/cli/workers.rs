//! Workers behind a real NATS server: the same verdicts as a local run, whatever dies.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    process::Child,
    sync::Arc,
};

use oath_prover::SEARCH_VERSION;
use oath_remote::Server;
use oath_scheduler::{Config, Farm, workers::Task};
use serde_json::{Value, json};

use crate::{
    LISTS, SUBTLE,
    cluster::{Daemon, Nats},
    functions,
    sandbox::{Ran, Sandbox, eventually, signal, wait, z3},
};

/// Makes the file `busy` at its first real goal, and goes on only once there is a file `go`.
const GATED: &str = r#"[ "$1" = -version ] && exec "$OATH_Z3" -version
while IFS= read -r line; do
    case $line in *declare-datatype*) touch busy; until [ -e go ]; do sleep 0.1; done;; esac
    printf '%s\n' "$line"
done | "$OATH_Z3" "$@""#;

fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("all.oath", format!("{LISTS}{SUBTLE}{}", functions("f", 0, 12)));
    sandbox.script("gated", GATED);
    sandbox
}

fn prove_remotely(sandbox: &Sandbox, nats: &Nats, more: &[&str]) -> Child {
    sandbox.spawn(&[&["prove", "all.oath", "--json", "-j0", "--nats", &nats.url()], more].concat())
}

fn count(ran: &Ran, what: &str) -> u64 {
    ran.json()["solver"][what].as_u64().unwrap()
}

#[track_caller]
fn assert_as_local(sandbox: &Sandbox, remote: Child) -> Ran {
    let remote = wait(remote).exits(2);
    let local = ["prove", "all.oath", "--json", "--store=local", "--no-cache"];
    let local = sandbox.oath(&local).exits(2);
    assert_eq!(remote.json()["properties"], local.json()["properties"]);
    assert_eq!(local.out.matches("\"proven\"").count(), 15);
    assert!(count(&remote, "remote_answers") >= 16, "{}", remote.out);
    assert!(!remote.err.contains("warning"), "{}", remote.err);
    assert_eq!(count(&local, "remote_answers"), 0);
    remote
}

/// Stops a worker as an operator would, and gives one of its counts.
fn retire(worker: &mut Daemon, what: &str) -> u64 {
    signal(&worker.child, "-TERM");
    let mut tally = String::new();
    worker.child.stdout.take().unwrap().read_to_string(&mut tally).unwrap();
    assert!(worker.child.wait().unwrap().success());
    serde_json::from_str::<Value>(&tally).unwrap()[what].as_u64().unwrap()
}

#[test]
fn three_workers_give_the_local_verdicts_and_their_proofs_are_recorded() {
    let sandbox = project();
    let nats = Nats::start(&sandbox);
    let mut workers = [(); 3].map(|()| nats.worker(&["-j1"]));
    let first = assert_as_local(&sandbox, prove_remotely(&sandbox, &nats, &[]));
    let answered = workers.each_mut().map(|worker| retire(worker, "answered"));
    assert!(answered.iter().all(|tasks| *tasks > 0), "{answered:?}");
    assert_eq!(answered.iter().sum::<u64>(), count(&first, "remote_answers"));
    assert_eq!(sandbox.oath(&["ls"]).exits(0).out.matches("PROVEN").count(), 14);
    assert_eq!(count(&sandbox.oath(&["prove", "--all", "--json"]).exits(2), "calls"), 0);
}

#[test]
fn the_task_of_a_killed_worker_goes_to_another() {
    let sandbox = project();
    let nats = Nats::start(&sandbox);
    let mut doomed = nats.worker(&["-j1", "--solver=./gated"]);
    let run = prove_remotely(&sandbox, &nats, &[]);
    eventually("a task reaches the worker", || sandbox.path("busy").exists());
    let _others = [(); 2].map(|()| nats.worker(&["-j1"]));
    doomed.kill();
    assert_as_local(&sandbox, run);
}

#[test]
fn a_run_and_its_workers_outlive_a_restart_of_the_server() {
    let sandbox = project();
    let mut nats = Nats::start(&sandbox);
    let _workers = [(); 3].map(|()| nats.worker(&["-j1", "--solver=./gated"]));
    let run = prove_remotely(&sandbox, &nats, &[]);
    eventually("a task reaches a worker", || sandbox.path("busy").exists());
    nats.restart();
    sandbox.write("go", "");
    assert_as_local(&sandbox, run);
}

#[test]
fn with_no_worker_of_its_version_a_run_says_so_and_ends() {
    let sandbox = project();
    let nats = Nats::start(&sandbox);
    let with_lanes = sandbox.oath(&["prove", "all.oath", "--no-cache", "--nats", &nats.url()]);
    with_lanes.exits(2).complains("start one with `oath worker").prints("15 proven");

    let other = r#"[ "$1" = -version ] && echo 'Z3 version 4.99.1' || exec "$OATH_Z3" "$@""#;
    sandbox.script("other", other);
    let mut worker = nats.worker(&["-j1", "--solver=./other"]);
    let alone = prove_remotely(&sandbox, &nats, &["--store=other-store"]);
    wait(alone).exits(1).complains("workers with Z3 4.99.1");
    assert_eq!(retire(&mut worker, "answered"), 0);
    assert_eq!(sandbox.oath(&["ls"]).exits(0).out.matches("PROVEN").count(), 14);
    sandbox.oath(&["prove", "--all", "-j0"]).exits(1).complains("--nats");
}

#[test]
fn a_run_that_loses_the_server_for_good_gives_up() {
    let sandbox = project();
    let mut nats = Nats::start(&sandbox);
    let _worker = nats.worker(&["-j1"]);
    let farm = remote_farm(&nats);
    nats.server.kill();
    assert!(!is_answered(&farm, b"{}".to_vec()));
    assert!(farm.broken().unwrap().to_string().contains(&nats.port));
}

#[test]
fn a_worker_whose_solver_lies_makes_no_proof() {
    let sandbox = Sandbox::new();
    // False only where three conditions meet, which no test finds.
    let source = "(defn gap [] [(x Int) (y Int)] Int (- (* 7 x) y)
        (prop misses [(x Int) (y Int)] (or (< x 5000) (not (== (gap x y) (+ x 123457))))))";
    sandbox.write("all.oath", source);
    let liar = r#"[ "$1" = -version ] && exec "$OATH_Z3" -version
        sed -u '/canary/,/check-sat/!s/(check-sat/(assert false)(check-sat/' | "$OATH_Z3" "$@""#;
    sandbox.script("liar", liar);
    let nats = Nats::start(&sandbox);
    let _worker = nats.worker(&["-j1", "--solver=./liar"]);
    let run = sandbox.oath(&["prove", "all.oath", "-j0", "--nats", &nats.url()]);
    run.exits(2).prints("REFUTED").complains("did not pass this run's check");
}

#[test]
fn what_a_worker_withholds_is_kept_from_runs_without_it() {
    let sandbox = Sandbox::new();
    sandbox.write("all.oath", functions("f", 0, 1));
    let idler = r#"[ "$1" = -version ] && exec "$OATH_Z3" -version
        sed -u '/canary/,/check-sat/!s/(check-sat.*/(echo "unknown")/' | "$OATH_Z3" "$@""#;
    sandbox.script("idler", idler);
    let nats = Nats::start(&sandbox);
    let _worker = nats.worker(&["-j1", "--solver=./idler"]);
    let quick = ["prove", "all.oath", "--effort=quick"];
    let remote = sandbox.oath(&[&quick[..], &["-j0", "--nats", &nats.url()]].concat());
    remote.exits(0).prints("NO VERDICT");
    sandbox.oath(&quick).exits(0).prints("1 proven");
}

#[test]
fn check_writes_the_same_lock_with_workers_as_without() {
    let sandbox = Sandbox::new();
    sandbox.write("lists.oath", LISTS);
    let nats = Nats::start(&sandbox);
    let _worker = nats.worker(&["-j1"]);
    let remote = sandbox.oath(&["check", "--update", "--json", "-j0", "--nats", &nats.url()]);
    assert_eq!(remote.exits(0).json()["solver"]["remote"], true);
    let lock = sandbox.read("oath-proofs.lock");
    std::fs::remove_file(sandbox.path("oath-proofs.lock")).unwrap();
    let local = sandbox.oath(&["check", "--update", "--json", "--no-cache"]);
    assert_eq!(local.exits(0).json()["solver"]["remote"], false);
    assert_eq!(sandbox.read("oath-proofs.lock"), lock);
}

/// Sends a request to the test's own server, and gives the reply.
fn request(nats: &Nats, subject: &str, body: &Value) -> Value {
    let (mut stream, body) =
        (TcpStream::connect(format!("127.0.0.1:{}", nats.port)).unwrap(), body.to_string());
    let hello = "CONNECT {\"verbose\":false}\r\nSUB reply 1\r\n";
    write!(stream, "{hello}PUB {subject} reply {}\r\n{body}\r\n", body.len()).unwrap();
    let lines = BufReader::new(stream).lines().map(Result::unwrap);
    serde_json::from_str(&lines.skip_while(|line| !line.starts_with("MSG")).nth(1).unwrap())
        .unwrap()
}

#[test]
fn a_full_queue_ends_in_a_search_here_or_in_an_error() {
    let sandbox = project();
    let nats = Nats::start(&sandbox);
    let queue = json!({
        "name": "oath2-tasks", "subjects": ["oath2.task.*.*"], "retention": "workqueue",
        "max_msgs": 1, "max_msgs_per_subject": 1, "discard": "new", "discard_new_per_subject": true,
    });
    assert_eq!(request(&nats, "$JS.API.STREAM.CREATE.oath2-tasks", &queue)["did_create"], true);
    assert_eq!(request(&nats, "oath2.task.another-edition.1", &json!({}))["seq"], 1);
    let _worker = nats.worker(&["-j1"]);
    let with_a_job = sandbox.oath(&["prove", "all.oath", "-j1", "--nats", &nats.url()]);
    with_a_job.exits(2).prints("15 proven").complains("oath2-tasks is full");

    let farm = remote_farm(&nats);
    assert!(!is_answered(&farm, b"{}".to_vec()));
    assert!(farm.broken().unwrap().to_string().contains("oath2-tasks is full"));
}

fn remote_farm(nats: &Nats) -> Farm {
    let mut server = Server::from_environment(&nats.url(), SEARCH_VERSION).unwrap();
    server.patience /= 5;
    Farm::start(Config { jobs: 0, workers: Some(Arc::new(server)), ..Config::new(z3()) }).unwrap()
}

/// Whether a worker gives a result for a task whose parts never come.
fn is_answered(farm: &Farm, bytes: Vec<u8>) -> bool {
    let task = Task { bytes, answer: Box::new(|_, _| b"[]".to_vec()), deadline: None };
    farm.delegate(|| Some(task), |_| Ok(())).is_ok()
}

#[test]
fn a_worker_refuses_what_is_no_task_and_goes_on() {
    let sandbox = project();
    let nats = Nats::start(&sandbox);
    let mut worker = nats.worker(&["-j1"]);
    let farm = remote_farm(&nats);
    let task = |work: u64| {
        let claim = "0".repeat(64);
        json!({"claim": claim, "library": [], "hints": [], "suggested": [], "nearby": [],
               "path": [], "work": work})
    };
    for (task, why) in [
        ("(set-option :trace true)".to_owned(), "a message that is no task"),
        (" ".repeat(300_000), "a task of 300000 bytes"),
        (task(u64::MAX).to_string(), "more work than any effort gives"),
        (task(1000).to_string(), "a part that did not arrive"),
    ] {
        assert!(!is_answered(&farm, task.into_bytes()));
        assert!(sandbox.read(&worker.log).contains(why), "{}", sandbox.read(&worker.log));
    }
    assert_as_local(&sandbox, prove_remotely(&sandbox, &nats, &[]));
    assert_eq!(retire(&mut worker, "refused"), 4);
}

#[test]
fn a_task_past_its_time_is_stopped_and_searched_by_its_run() {
    let sandbox = project();
    sandbox.write("lists.oath", LISTS);
    let nats = Nats::start(&sandbox);
    let mut worker = nats.worker(&["-j1", "--solver=./gated", "--task-time=500ms"]);
    let run = sandbox.oath(&["prove", "lists.oath", "-j0", "--nats", &nats.url()]);
    run.exits(0).prints("3 proven").complains("went past --task-time");
    assert!(retire(&mut worker, "refused") >= 3);
}
