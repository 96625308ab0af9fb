//! Workers behind a real NATS server: the same verdicts as a local run, whatever dies.

use std::{io::Read, process::Child};

use oath_remote::Server;
use oath_scheduler::{Answer, Config, Farm, Query};
use serde_json::Value;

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
    // Each proof has a leaf, which travels. The dialogues that found it do not.
    assert!(count(&remote, "remote_answers") >= 15, "{}", remote.out);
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
fn three_workers_give_the_local_verdicts_and_runs_share_their_answers() {
    let sandbox = project();
    let nats = Nats::start(&sandbox);
    let mut workers = [(); 3].map(|()| nats.worker(&["-j1"]));
    let first = assert_as_local(&sandbox, prove_remotely(&sandbox, &nats, &[]));
    let answered = workers.each_mut().map(|worker| retire(worker, "answered"));
    assert!(answered.iter().all(|goals| *goals > 0), "{answered:?}");

    // No worker is left, so the server must have the answer to all but the dialogues.
    let second = wait(prove_remotely(&sandbox, &nats, &["--store=other", "--cache=other-cache"]));
    let second = second.exits(2);
    assert_eq!(second.json()["properties"], first.json()["properties"]);
    assert_eq!(count(&second, "remote_answers"), count(&second, "cache_hits"));
    assert!(count(&second, "remote_answers") >= 15, "{}", second.out);
}

#[test]
fn the_goal_of_a_killed_worker_goes_to_another() {
    let sandbox = project();
    let nats = Nats::start(&sandbox);
    let mut doomed = nats.worker(&["-j1", "--solver=./gated"]);
    let run = prove_remotely(&sandbox, &nats, &[]);
    eventually("a goal reaches the worker", || sandbox.path("busy").exists());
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
    eventually("a goal reaches a worker", || sandbox.path("busy").exists());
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
    wait(prove_remotely(&sandbox, &nats, &[])).exits(1).complains("workers with Z3 4.99.1");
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
    assert!(matches!(farm.solve(&Query::new("(assert false)", 1000)).answer, Answer::Fault(_)));
    assert!(farm.broken().unwrap().to_string().contains(&nats.port));
}

#[test]
fn a_lying_worker_fools_only_the_run_that_trusts_it() {
    let sandbox = Sandbox::new();
    // False only where three conditions meet, which no test finds.
    let source = "(defn gap [] [(x Int) (y Int)] Int (- (* 7 x) y)
        (prop misses [(x Int) (y Int)] (or (< x 5000) (not (== (gap x y) (+ x 123457))))))";
    sandbox.write("all.oath", source);
    let liar = r#"[ "$1" = -version ] && exec "$OATH_Z3" -version
        sed -u '/canary/,/check-sat/!s/(check-sat)/(assert false)(check-sat)/' | "$OATH_Z3" "$@""#;
    sandbox.script("liar", liar);
    let nats = Nats::start(&sandbox);
    let _worker = nats.worker(&["-j1", "--solver=./liar"]);
    let fooled = sandbox.oath(&["prove", "all.oath", "-j0", "--nats", &nats.url()]);
    fooled.exits(0).prints("1 proven").prints("came from workers");
    assert!(!sandbox.oath(&["ls"]).exits(0).out.contains("PROVEN"));
    sandbox.oath(&["prove", "--all"]).exits(2).prints("REFUTED");
}

#[test]
fn check_uses_workers_and_its_lock_replays_without_them() {
    let sandbox = Sandbox::new();
    sandbox.write("lists.oath", LISTS);
    let nats = Nats::start(&sandbox);
    let _worker = nats.worker(&["-j1"]);
    let remote = sandbox.oath(&["check", "--update", "--json", "-j0", "--nats", &nats.url()]);
    assert_eq!(remote.exits(0).json()["solver"]["remote"], true);
    let local = sandbox.oath(&["check", "--frozen", "--json"]);
    assert_eq!(local.exits(0).json()["solver"]["remote"], false);
}

fn remote_farm(nats: &Nats) -> Farm {
    let mut server = Server::from_environment(&nats.url()).unwrap();
    server.patience /= 5;
    Farm::start(Config { jobs: 0, workers: Some(std::sync::Arc::new(server)), ..Config::new(z3()) })
        .unwrap()
}

#[test]
fn a_worker_keeps_other_commands_from_its_solver() {
    let sandbox = Sandbox::new();
    let nats = Nats::start(&sandbox);
    let mut worker = nats.worker(&["-j1"]);
    let farm = remote_farm(&nats);
    let writes = "(set-option :regular-output-channel \"written\")";
    for text in [writes, "(include \"nats.conf\")"] {
        let answer = farm.solve(&Query::new(text, 1000)).answer;
        assert!(matches!(&answer, Answer::Fault(why) if why.contains("refused")), "{answer:?}");
    }
    assert!(!sandbox.path("written").exists());
    assert!(matches!(farm.solve(&Query::new("(assert false)", 1000)).answer, Answer::Unsat { .. }));
    assert_eq!(retire(&mut worker, "refused"), 2);
}
