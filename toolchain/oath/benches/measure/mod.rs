//! Runs one `oath` in a folder, with that folder's store and cache, and says what it took.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    process::Command,
    thread,
    time::{Duration, Instant},
};

pub const OATH: &str = env!("CARGO_BIN_EXE_oath");

pub struct Measured {
    pub seconds: f64,
    /// CPU seconds, with the solvers', and the solvers' alone.
    pub cpu: f64,
    pub solver_cpu: f64,
    /// Of its own resident memory, without the solvers'.
    pub peak_mb: u64,
    pub json: serde_json::Value,
}

pub fn shared(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared").join(path)
}

/// A program of `size` functions.
pub fn large(size: usize) -> String {
    let output = Command::new(shared("bin/make-large")).arg(size.to_string()).output().unwrap();
    String::from_utf8(output.stdout).unwrap()
}

/// Fails unless `oath` ends with one of `statuses`.
pub fn measure(oath: impl AsRef<Path>, folder: &Path, args: &[&str], statuses: &[i32]) -> Measured {
    let output = folder.join("output.json");
    let mut command = Command::new(oath.as_ref());
    command.args(args).arg("--json").current_dir(folder);
    command.env("OATH_STORE", "codebase").env("OATH_CACHE", "cache");
    let started = Instant::now();
    let mut child = command.stdout(File::create(&output).unwrap()).spawn().unwrap();
    let read = |file: &str| fs::read_to_string(format!("/proc/{}/{file}", child.id())).unwrap();
    let mut peak_kb = 0;
    // Until it is waited for, a process that has ended keeps its own times apart from its children's.
    let ticks: Vec<f64> = loop {
        let (stat, status) = (read("stat"), read("status"));
        let mut fields = stat.rsplit(')').next().unwrap().split_whitespace();
        if fields.next() == Some("Z") {
            break fields.skip(10).take(4).map(|ticks| ticks.parse().unwrap()).collect();
        }
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
        peak_kb = peak.and_then(|it| it.split_whitespace().next()?.parse().ok()).unwrap_or(peak_kb);
        thread::sleep(
            (started.elapsed() / 100).clamp(Duration::from_micros(200), Duration::from_millis(5)),
        );
    };
    let (seconds, status) = (started.elapsed().as_secs_f64(), child.wait().unwrap());
    assert!(status.code().is_some_and(|code| statuses.contains(&code)), "oath {args:?}: {status}");
    Measured {
        seconds,
        cpu: ticks.iter().sum::<f64>() / 100.0,
        solver_cpu: (ticks[2] + ticks[3]) / 100.0,
        peak_mb: peak_kb / 1024,
        json: serde_json::from_slice(&fs::read(output).unwrap()).unwrap(),
    }
}
