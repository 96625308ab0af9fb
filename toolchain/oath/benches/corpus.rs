//! `prove --all` on the corpus: one core against two, a warm run, and what a goal costs outside Z3.

use std::{path::Path, process::Command, time::Instant};

use serde_json::Value;

const OATH: &str = env!("CARGO_BIN_EXE_oath");

fn run(folder: &Path, command: &[&str]) -> (f64, Vec<u8>) {
    let started = Instant::now();
    let output = Command::new(command[0])
        .args(&command[1..])
        .current_dir(folder)
        .env("OATH_STORE", "codebase")
        .env("OATH_CACHE", "cache")
        .output()
        .unwrap();
    // The corpus holds false properties.
    assert_eq!(output.status.code(), Some(2), "{}", String::from_utf8_lossy(&output.stderr));
    (started.elapsed().as_secs_f64(), output.stdout)
}

struct Proved {
    seconds: f64,
    calls: u64,
    cache_hits: u64,
    verdicts: Vec<[Value; 3]>,
}

fn prove(label: &str, folder: &Path, prefix: &[&str], jobs: &str) -> Proved {
    let (seconds, json) =
        run(folder, &[prefix, &[OATH, "prove", "--all", "--json", "-j", jobs]].concat());
    let json: Value = serde_json::from_slice(&json).unwrap();
    let [calls, cache_hits] =
        ["calls", "cache_hits"].map(|count| json["solver"][count].as_u64().unwrap());
    let rows = json["properties"].as_array().unwrap();
    let proven = rows.iter().filter(|row| row["verdict"] == "proven").count();
    println!(
        "{label:18} {seconds:7.2} s {calls:6} solver calls {cache_hits:6} cached {proven:4} proven"
    );
    let verdicts = rows
        .iter()
        .map(|row| ["definition", "property", "verdict"].map(|key| row[key].clone()))
        .collect();
    Proved { seconds, calls, cache_hits, verdicts }
}

fn main() {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/upstream/examples");
    let folders = [(); 2].map(|()| tempfile::tempdir().unwrap());
    for folder in &folders {
        run(folder.path(), &[OATH, "put", corpus.to_str().unwrap()]);
    }
    let pinned = ["taskset", "-c", "0"];
    let one = prove("cold, -j1 pinned", folders[0].path(), &pinned, "1");
    let two = prove("cold, -j2", folders[1].path(), &[], "2");
    let warm = prove("warm, -j2", folders[1].path(), &[], "2");
    let replay = prove("warm, -j1 pinned", folders[0].path(), &pinned, "1");
    for other in [&two, &warm, &replay] {
        assert_eq!(one.verdicts, other.verdicts);
    }
    assert_eq!(warm.calls + replay.calls, 0);
    println!(
        "-j2 is {:.2} times as fast as -j1, with identical verdicts",
        one.seconds / two.seconds
    );
    println!("a warm run takes {:.1}% of a cold one", 100.0 * warm.seconds / two.seconds);
    // A warm run emits, hashes and looks up every goal of every proof, and also opens the store.
    println!(
        "a goal costs at most {:.2} ms outside Z3",
        1e3 * replay.seconds / replay.cache_hits as f64
    );
}
