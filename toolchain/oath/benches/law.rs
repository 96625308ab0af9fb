//! What zones and claims add to a warm `check`. Argument: the number of functions, by default 10000.

mod clock;

use std::{fs, path::Path, process::Command, time::Instant};

use clock::children_cpu;

/// Every function is in a zone, and each claim form is over thousands of them.
const RULES: &str = r#"
mutation-floor = 1
[zones]
"cost-*" = "hardened"
"cost-*0" = "critical"
[groups]
first = ["cost-*0"]
rest = ["cost-*", "!cost-*0"]
[claims]
layered = "forbid reaches(first, rest)"
gated = "forbid reaches(cost-*9, first) avoiding cost-*5"
silent = "forbid reaches(cost-*, capability log)"
stepwise = "only edges cost-*2 -> first"
grounded = "require reaches(rest, first)"
assigned = "cover cost-* by first, rest"
some = "count first >= 1"
quiet = "bound uses(*, capability log) <= 1"
"#;

const LOGGER: &str =
    "(defn report [] [(io {log (-> Int Int)})] Int ((. io log) (cost-9 (list 1))))";

/// The wall and CPU seconds of a check that passes.
fn check(folder: &Path, label: &str, args: &[&str]) -> [f64; 2] {
    let mut command = Command::new(env!("CARGO_BIN_EXE_oath"));
    command.arg("check").args(args).current_dir(folder).env("OATH_CACHE", "cache");
    let (started, before) = (Instant::now(), children_cpu());
    let output = command.env("OATH_STORE", "codebase").output().unwrap();
    let [wall, cpu] = [started.elapsed().as_secs_f64(), children_cpu() - before];
    let text = String::from_utf8_lossy(&output.stdout);
    let last = text.lines().last().unwrap_or_default();
    assert!(output.status.success(), "{last}\n{}", String::from_utf8_lossy(&output.stderr));
    println!("{label:12} {wall:8.2} s {cpu:8.2} CPU-s  {last}");
    [wall, cpu]
}

fn main() {
    let size = std::env::args().find_map(|arg| arg.parse().ok()).unwrap_or(10_000usize);
    let folder = tempfile::tempdir().unwrap();
    let (folder, rules) = (folder.path(), folder.path().join("oath.toml"));
    let generator = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/bin/make-large");
    let source = Command::new(generator).arg(size.to_string()).output().unwrap().stdout;
    fs::write(folder.join("large.oath"), [&source, LOGGER.as_bytes()].concat()).unwrap();

    check(folder, "cold, plain", &["--update"]);
    fs::write(&rules, RULES).unwrap();
    check(folder, "cold, rules", &[]);
    let (mut plain, mut ruled) = ([f64::MAX; 2], [f64::MAX; 2]);
    let least = |a: [f64; 2], b: [f64; 2]| [a[0].min(b[0]), a[1].min(b[1])];
    for _ in 0..5 {
        fs::remove_file(&rules).unwrap();
        plain = least(plain, check(folder, "warm, plain", &[]));
        fs::write(&rules, RULES).unwrap();
        ruled = least(ruled, check(folder, "warm, rules", &[]));
    }
    let [wall, cpu] = [0, 1].map(|kind| 100.0 * (ruled[kind] / plain[kind] - 1.0));
    println!(
        "zones and claims add {wall:.1}% to a warm check, and {cpu:.1}% to its CPU (best of 5)"
    );
}
