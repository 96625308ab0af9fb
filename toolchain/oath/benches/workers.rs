//! What a remote worker costs, and how throughput grows with the workers.
//!
//! The argument `overhead` or `throughput` runs only that part.
//! This program is also its own stand-in solver, which sleeps and then says `unsat`.

#[allow(dead_code)]
#[path = "../tests/cluster/mod.rs"]
mod cluster;
#[allow(dead_code)]
#[path = "../tests/sandbox/mod.rs"]
mod sandbox;

use std::{
    env, fs, io,
    sync::atomic::{AtomicU64, Ordering},
    thread,
    time::{Duration, Instant},
};

use cluster::Nats;
use oath_remote::Server;
use oath_scheduler::{Answer, Config, Farm, Query};
use sandbox::{Ran, Sandbox, workspace, z3};

const ROUNDS: usize = 3;
const NAP: Duration = Duration::from_millis(20);
const WINDOW: Duration = Duration::from_secs(3);

fn sleeping_solver() {
    let mut is_canary = false;
    for line in io::stdin().lines().map_while(Result::ok) {
        match &*line {
            "(check-sat)" if std::mem::take(&mut is_canary) => println!("sat"),
            "(check-sat)" => {
                thread::sleep(NAP);
                println!("unsat");
            }
            "(get-info :rlimit)" => println!("(:rlimit 1)"),
            "(get-info :reason-unknown)" => println!("(:reason-unknown \"\")"),
            "(echo \"oath-end\")" => println!("oath-end"),
            _ => is_canary |= line.contains("canary"),
        }
    }
}

/// The CPU seconds of a process itself, and of the children that it has waited for.
fn cpu(process: &str) -> (f64, f64) {
    let stat = fs::read_to_string(format!("/proc/{process}/stat")).unwrap();
    let fields = stat.rsplit(')').next().unwrap().split_whitespace().skip(11).take(4);
    let seconds: Vec<_> = fields.map(|ticks| ticks.parse::<f64>().unwrap() / 100.0).collect();
    (seconds[0] + seconds[1], seconds[2] + seconds[3])
}

/// Proves a file cold, with one solver here and with one on a worker. They take turns.
fn overhead(label: &str, source: &str) {
    let (mut local, mut remote, mut coordinator, mut calls) = (f64::MAX, f64::MAX, f64::MAX, 0);
    for _ in 0..ROUNDS {
        let sandbox = Sandbox::new();
        sandbox.write("source.oath", source);
        let nats = Nats::start(&sandbox);
        let _worker = nats.worker(&["-j1"]);
        let prove = |name: &str, flags: &[&str], best: &mut f64| {
            let store = format!("--store={name}");
            sandbox.oath(&["put", "source.oath", "--no-cache", &store]).exits(0);
            let args = ["prove", "--all", "--json", &store, &format!("--cache={name}-cache")];
            let (started, before) = (Instant::now(), cpu("self").1);
            let ran = sandbox.oath(&[&args, flags].concat()).exits(0);
            *best = best.min(started.elapsed().as_secs_f64());
            (ran, cpu("self").1 - before)
        };
        let (here, _) = prove("local", &["-j1"], &mut local);
        let (there, used) = prove("remote", &["-j0", "--nats", &nats.url()], &mut remote);
        assert_eq!(here.column("properties", "verdict"), there.column("properties", "verdict"));
        (coordinator, calls) =
            (coordinator.min(used), there.json()["solver"]["calls"].as_u64().unwrap());
    }
    let (ratio, pace) = (remote / local, calls as f64 / coordinator);
    println!("{label:16} {calls:6} {local:8.2} {remote:9.2} {ratio:6.2} {pace:21.0}");
}

/// Keeps `workers` workers of `jobs` sleeping solvers each supplied with distinct goals.
fn throughput(workers: usize, jobs: usize) {
    let sandbox = Sandbox::new();
    let this = env::current_exe().unwrap();
    let script = r#"[ "$1" = -version ] && exec "$OATH_Z3" -version"#;
    sandbox.script("sleeper", &format!("{script}\nexec '{}' -in", this.display()));
    let nats = Nats::start(&sandbox);
    let start = |_| nats.worker(&[&format!("-j{jobs}"), "--solver=./sleeper"]);
    let _workers: Vec<_> = (0..workers).map(start).collect();
    let server = Some(std::sync::Arc::new(Server::from_environment(&nats.url()).unwrap()) as _);
    let cache = Some(sandbox.path("cache"));
    let farm =
        Farm::start(Config { jobs: 0, workers: server, cache, ..Config::new(z3()) }).unwrap();

    let next = AtomicU64::new(0);
    let server_id = nats.server.child.id().to_string();
    let sample = || [farm.stats().calls as f64, cpu("self").0, cpu(&server_id).0];
    let (before, after, seconds) = thread::scope(|scope| {
        for _ in 0..farm.jobs() {
            scope.spawn(|| {
                while !farm.is_cancelled() {
                    // About the size of an induction step over lists.
                    let line = format!("(assert (< {} 0))\n", next.fetch_add(1, Ordering::Relaxed));
                    let answer = farm.solve(&Query::new(line.repeat(100), 1000)).answer;
                    assert!(
                        matches!(answer, Answer::Unsat { .. } | Answer::Cancelled),
                        "{answer:?}"
                    );
                }
            });
        }
        thread::sleep(WINDOW);
        let (started, before) = (Instant::now(), sample());
        thread::sleep(WINDOW);
        let samples = (before, sample(), started.elapsed().as_secs_f64());
        farm.cancel();
        samples
    });
    let [goals, run, server] = [0, 1, 2].map(|at| (after[at] - before[at]) / seconds);
    let solvers = workers * jobs;
    let busy = 100.0 * goals * NAP.as_secs_f64() / solvers as f64;
    println!("{workers:7} {solvers:7} {goals:7.0} {busy:5.0}% {run:11.2} {server:14.2}");
}

fn main() {
    if env::args().any(|arg| arg == "-in") {
        return sleeping_solver();
    }
    let lacks = |part| env::args().all(|arg| arg != part);
    if lacks("throughput") {
        let shared = workspace().join("../shared");
        let generator = shared.join("bin/make-large");
        let large = Sandbox::new().command(generator.to_str().unwrap(), &["50"]).output().unwrap();
        println!("workload          goals  local s  remote s  ratio  goals per run's CPU s");
        overhead("make-large 50", &Ran::from(large).exits(0).out);
        overhead(
            "ledger",
            &fs::read_to_string(shared.join("suites/programs/ledger.oath")).unwrap(),
        );
    }
    if lacks("overhead") {
        println!("workers solvers goals/s   busy run's cores server's cores");
        [1, 2, 4].into_iter().for_each(|workers| throughput(workers, 1));
        [1, 2, 4, 8, 16, 32].into_iter().for_each(|jobs| throughput(8, jobs));
    }
}
