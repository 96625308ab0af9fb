//! The CPU that `check` takes on the corpus, beside the cold runs that find its proofs.

mod clock;

use std::{path::Path, process::Command};

use clock::children_cpu;

fn cpu(folder: &Path, args: &[&str], status: i32) -> f64 {
    let before = children_cpu();
    let mut command = Command::new(env!("CARGO_BIN_EXE_oath"));
    command.args(args).current_dir(folder).env("OATH_STORE", "codebase").env("OATH_CACHE", "cache");
    let output = command.output().unwrap();
    assert_eq!(output.status.code(), Some(status), "{}", String::from_utf8_lossy(&output.stderr));
    let (seconds, text) = (children_cpu() - before, String::from_utf8_lossy(&output.stdout));
    println!("{seconds:8.2} s  {}", text.lines().last().unwrap_or_default());
    seconds
}

fn main() {
    let shared = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared");
    let corpus = shared.join("upstream/examples");
    let (corpus, folder) = (corpus.to_str().unwrap(), tempfile::tempdir().unwrap());
    let prove = cpu(folder.path(), &["prove", corpus], 2);
    cpu(folder.path(), &["check", corpus, "--update", "--accept=false on purpose"], 0);
    let check = cpu(folder.path(), &["check", corpus, "--frozen", "--no-cache"], 0);
    println!("check with no cache takes {:.1}% of a cold prove", 100.0 * check / prove);
}
