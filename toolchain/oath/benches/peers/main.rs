//! oath, its last release, cvc5 and Z3 on the TIP suites, each with the same CPU limit for a problem.
//!
//! Arguments: the limit in seconds, by default 5, and the suites. It writes `cactus.svg`.

#[path = "../baseline/mod.rs"]
mod baseline;
mod cactus;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::{fs, thread};

const OATH: &str = env!("CARGO_BIN_EXE_oath");
const SUITES: [&str; 5] = ["tip-isaplanner", "tip-prod", "tip-lemmas", "tip-2015", "tip-false"];
const TOOLS: [&str; 4] = ["oath", baseline::RELEASE, "cvc5", "Z3"];

/// One tool on one problem.
#[derive(Clone, Copy)]
struct Try {
    cpu: f64,
    settled: bool,
}

/// The command's output and its CPU seconds, those of its children included.
fn timed(folder: &Path, limit: u32, command: &[&str]) -> (String, f64) {
    let output = Command::new("sh")
        .args(["-c", &format!("ulimit -t {limit}; ulimit -v 8000000; \"$@\"; times >&2"), "sh"])
        .args(command)
        .current_dir(folder)
        .env("OATH_STORE", "codebase")
        .env("OATH_CACHE", "cache")
        .output()
        .unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    let seconds = |time: &str| {
        let (minutes, seconds) = time.trim_end_matches('s').split_once('m').unwrap();
        60.0 * minutes.parse::<f64>().unwrap() + seconds.parse::<f64>().unwrap()
    };
    let cpu = errors.lines().last().unwrap().split(' ').map(seconds).sum();
    (String::from_utf8_lossy(&output.stdout).into_owned(), cpu)
}

fn contest(problem: &Path, limit: u32, z3: &str, released: &str) -> [Try; 4] {
    let folder = tempfile::tempdir().unwrap();
    let run = |command: &[&str]| timed(folder.path(), limit, command);
    // The limit binds each process alone, so oath is judged on the sum with its solvers.
    let judged = |cpu: f64, answered: bool| Try {
        cpu: cpu.min(limit.into()),
        settled: answered && cpu <= limit.into(),
    };
    let prove = |oath: &str, folder: &Path| {
        let command = [oath, "prove", problem.to_str().unwrap(), "--json", "-j", "1"];
        let (json, cpu) = timed(folder, limit, &command);
        let json: serde_json::Value = serde_json::from_str(&json).unwrap_or_default();
        judged(cpu, matches!(json["properties"][0]["verdict"].as_str(), Some("proven" | "refuted")))
    };
    let (ours, released) =
        (prove(OATH, folder.path()), prove(released, tempfile::tempdir().unwrap().path()));

    // Where there is no SMT-LIB form, the script is empty and the peers spend nothing.
    fs::write(folder.path().join("goal.smt2"), run(&[OATH, "smt", "goal.holds"]).0).unwrap();
    let peer = |command: &[&str]| {
        let (answer, cpu) = run(command);
        assert!(
            !answer.contains("Parse Error") && !answer.contains("(error \"line"),
            "{}: {answer}",
            problem.display()
        );
        judged(cpu, matches!(answer.trim(), "unsat" | "sat"))
    };
    [
        ours,
        released,
        peer(&["cvc5", "--quant-ind", "--conjecture-gen", "goal.smt2"]),
        peer(&[z3, "goal.smt2"]),
    ]
}

fn suite(folder: PathBuf, limit: u32, z3: &str, released: &str) -> Vec<[Try; 4]> {
    let files = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let problems =
        Mutex::new(files.filter(|file| file.extension().is_some_and(|kind| kind == "oath")));
    let next = || problems.lock().unwrap().next();
    thread::scope(|scope| {
        let work = || {
            std::iter::from_fn(next)
                .map(|problem| contest(&problem, limit, z3, released))
                .collect::<Vec<_>>()
        };
        let workers: Vec<_> = (0..thread::available_parallelism().unwrap().get())
            .map(|_| scope.spawn(work))
            .collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    })
}

fn print_row(name: &str, results: &[[Try; 4]]) {
    print!("| {name} | {} |", results.len());
    for tool in 0..TOOLS.len() {
        let tries = || results.iter().map(|tries| tries[tool]);
        let cpu: f64 = tries().map(|one| one.cpu).sum();
        print!(" {} in {cpu:.0} s |", tries().filter(|one| one.settled).count());
    }
    println!();
}

fn main() {
    let args: Vec<String> = std::env::args().collect();
    let limit = args.iter().find_map(|arg| arg.parse().ok()).unwrap_or(5);
    let is_named = |suite: &str| args.iter().any(|arg| arg == suite);
    let chosen =
        SUITES.into_iter().filter(|suite| is_named(suite) || !SUITES.into_iter().any(is_named));
    Command::new("cvc5").arg("--version").output().expect("this needs cvc5: apt install cvc5");
    let z3 =
        oath_scheduler::find_solver(std::env::var_os("OATH_Z3").as_deref().map(Path::new)).unwrap();

    let released = baseline::executable();
    println!("| Suite | Problems | {} |\n|---|---|---|---|---|---|", TOOLS.join(" | "));
    let mut all = Vec::new();
    for name in chosen {
        let folder =
            Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/suites").join(name);
        let results = suite(folder, limit, z3.to_str().unwrap(), released.to_str().unwrap());
        print_row(name, &results);
        all.extend(results);
    }
    print_row("All", &all);

    let times = |tool: usize| {
        all.iter().map(|tries| tries[tool]).filter(|one| one.settled).map(|one| one.cpu).collect()
    };
    let series: Vec<_> = TOOLS.into_iter().zip((0..).map(times)).collect();
    let plot = Path::new(env!("CARGO_TARGET_TMPDIR")).join("cactus.svg");
    fs::write(&plot, cactus::draw(&series, all.len(), limit.into())).unwrap();
    println!("wrote {}", plot.display());
}
