//! What a search by proof costs on the corpus, beside a cold `prove --all`. No run has a cache.

mod clock;

use std::{fs, path::Path, process::Command, time::Instant};

use clock::children_cpu;

use serde_json::Value;

const COMMUTES: &str = "(defn self [] [(a Int) (b Int)] Int a
  (prop commutes [(a Int) (b Int)] (== (self b a) (self a b))))";

struct Cost {
    cpu: f64,
    wall: f64,
}

fn oath(folder: &Path, args: &[&str], status: i32) -> (Cost, Value) {
    let (before, started) = (children_cpu(), Instant::now());
    let mut command = Command::new(env!("CARGO_BIN_EXE_oath"));
    command.args(args).args(["--no-cache", "--json", "--store", "codebase"]).current_dir(folder);
    let output = command.output().unwrap();
    assert_eq!(output.status.code(), Some(status), "{}", String::from_utf8_lossy(&output.stderr));
    let cost = Cost { cpu: children_cpu() - before, wall: started.elapsed().as_secs_f64() };
    (cost, serde_json::from_slice(&output.stdout).unwrap())
}

fn find(folder: &Path) -> (Cost, String) {
    let (cost, found) = oath(folder, &["find", "--implies", "query.oath"], 0);
    let [proven, refuted, open] =
        ["proven", "refuted", "no_verdict"].map(|list| found[list].as_array().unwrap().len());
    assert!(proven > 0 && refuted > 0, "{found}");
    (cost, format!("{proven} proven, {refuted} refuted, {open} with no verdict"))
}

fn main() {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/upstream/examples");
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    fs::write(folder.join("query.oath"), COMMUTES).unwrap();
    oath(folder, &["put", corpus.to_str().unwrap()], 2);

    let before = find(folder);
    let (prove, _) = oath(folder, &["prove", "--all"], 2);
    println!("cold prove --all: {:.2} s of CPU, {:.2} s elapsed", prove.cpu, prove.wall);
    for (when, (Cost { cpu, wall }, counts)) in [("before", before), ("after", find(folder))] {
        let (cpu_share, wall_share) = (100.0 * cpu / prove.cpu, 100.0 * wall / prove.wall);
        println!(
            "find --implies {when} it: {cpu:.2} s of CPU ({cpu_share:.1}%), \
             {wall:.2} s elapsed ({wall_share:.1}%); {counts}"
        );
    }
}
