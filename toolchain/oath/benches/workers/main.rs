//! What one remote worker costs, and what 64 and 1,000 would gain.
//!
//! The argument `overhead` or `simulate` runs only that part. A number is the size of the large
//! program in the simulation, and `small` leaves out the corpus.

#[allow(dead_code)]
#[path = "../../tests/cluster/mod.rs"]
mod cluster;
#[allow(dead_code)]
#[path = "../measure/mod.rs"]
mod measure;
#[allow(dead_code)]
#[path = "../../tests/sandbox/mod.rs"]
mod sandbox;
mod simulation;
mod trace;

use std::{env, fs, thread};

use cluster::Nats;
use measure::{OATH, large, measure};
use oath_kernel::lang::STACK_BYTES;
use sandbox::Sandbox;
use simulation::{Machines, makespan};

const ROUNDS: usize = 3;

fn shared(file: &str) -> String {
    fs::read_to_string(measure::shared(file)).unwrap()
}

/// Proves a file cold, with one search at a time here, and with one on a worker. They take turns.
fn overhead(label: &str, source: &str) {
    let (mut local, mut remote, mut own_cpu, mut tasks) = (f64::MAX, f64::MAX, f64::MAX, 0);
    for _ in 0..ROUNDS {
        let sandbox = Sandbox::new();
        sandbox.write("source.oath", source);
        let nats = Nats::start(&sandbox);
        let _worker = nats.worker(&["-j1"]);
        let prove = |name: &str, flags: &[&str], best: &mut f64| {
            let folder = sandbox.path(name);
            fs::create_dir(&folder).unwrap();
            measure(OATH, &folder, &["put", "../source.oath", "--no-cache"], &[0]);
            let run = measure(OATH, &folder, &[&["prove", "--all"], flags].concat(), &[0]);
            *best = best.min(run.seconds);
            run
        };
        let here = prove("local", &["-j1"], &mut local);
        let there = prove("remote", &["-j0", "--nats", &nats.url()], &mut remote);
        assert_eq!(here.json["properties"], there.json["properties"]);
        own_cpu = own_cpu.min(there.cpu);
        tasks = there.json["solver"]["remote_answers"].as_u64().unwrap();
    }
    let ratio = remote / local;
    println!("{label:16} {tasks:6} {local:8.2} {remote:9.2} {ratio:6.2} {own_cpu:12.2}");
}

fn simulate(label: &str, sources: &[String]) {
    let turns = trace::record(sources);
    let steps = || turns.iter().flat_map(|turn| &turn.steps);
    let total: f64 = steps().map(|step| step.seconds).sum();
    let own: f64 = steps().filter(|step| !step.is_search).map(|step| step.seconds).sum();
    let tasks = steps().filter(|step| step.is_search).count();
    let critical = makespan(&turns, Machines { workers: tasks + 1, cores: turns.len() + 1 });
    println!("{label}: {} turns, {tasks} tasks, {total:.2} s on one core", turns.len());
    println!("  critical path {critical:.2} s, the run's own share {:.1}%", 100.0 * own / total);
    for workers in [64, 1000] {
        let speed_up = |cores| total / makespan(&turns, Machines { workers, cores });
        let row = [1, 8, 64].map(|cores| format!("×{:.1} with {cores}", speed_up(cores)));
        println!("  {workers:4} workers, by the run's cores: {}", row.join(", "));
    }
}

fn run() {
    let lacks = |part| env::args().all(|arg| arg != part);
    if lacks("simulate") {
        println!("workload          tasks  local s  remote s  ratio  run's CPU s");
        overhead("make-large 1", &large(1));
        overhead("make-large 50", &large(50));
        if lacks("small") {
            overhead("ledger", &shared("suites/programs/ledger.oath"));
        }
    }
    if lacks("overhead") {
        let size = env::args().find_map(|arg| arg.parse().ok()).unwrap_or(5000);
        simulate(&format!("make-large {size}"), &[large(size)]);
        if lacks("small") {
            let order = shared("upstream/order.txt");
            let files = order.lines().map(|file| shared(&format!("upstream/examples/{file}")));
            simulate("corpus", &Vec::from_iter(files));
        }
    }
}

fn main() {
    thread::Builder::new().stack_size(STACK_BYTES).spawn(run).unwrap().join().unwrap();
}
