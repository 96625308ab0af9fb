//! A repeated `prove` over MCP, against the same command with a warm cache.
//! Argument: the number of functions, by default 1000.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    path::Path,
    process::{Command, Stdio},
    time::Instant,
};

use serde_json::{Value, json};

const RUNS: usize = 7;
/// The last of a chain of ten, so that its proof rests on the other nine.
const NAME: &str = "cost-9";

fn oath(folder: &Path, args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_oath"));
    command.args(args).current_dir(folder).env("OATH_STORE", "codebase").env("OATH_CACHE", "cache");
    command
}

fn succeed(folder: &Path, args: &[&str]) {
    assert!(oath(folder, args).output().unwrap().status.success(), "oath {args:?} failed");
}

/// The milliseconds of each run, in order.
fn times(mut work: impl FnMut()) -> Vec<f64> {
    let time = |_| {
        let started = Instant::now();
        work();
        started.elapsed().as_secs_f64() * 1000.0
    };
    (0..RUNS).map(time).collect()
}

fn median(times: &[f64]) -> f64 {
    let mut sorted = times.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[sorted.len() / 2]
}

fn over_mcp(folder: &Path) -> Vec<f64> {
    let mut server = oath(folder, &["serve"]);
    let mut server = server.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut requests = server.stdin.take().unwrap();
    let mut replies = BufReader::new(server.stdout.take().unwrap()).lines();
    let mut ask = |method: &str, params: Value| -> Value {
        let request = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        requests.write_all(format!("{request}\n").as_bytes()).unwrap();
        serde_json::from_str(&replies.next().unwrap().unwrap()).unwrap()
    };
    let client = json!({"name": "bench", "version": "1"});
    ask(
        "initialize",
        json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}),
    );
    let times = times(|| {
        let reply = ask("tools/call", json!({"name": "prove", "arguments": {"name": NAME}}));
        assert_eq!(reply["result"]["structuredContent"]["properties"][0]["verdict"], "proven");
    });
    drop(requests);
    assert!(server.wait().unwrap().success());
    times
}

fn measure(label: &str, folder: &Path) {
    succeed(folder, &["prove", NAME, "--require-proven"]);
    let command = median(&times(|| succeed(folder, &["prove", NAME, "--require-proven"])));
    let served = over_mcp(folder);
    let (first, repeated) = (served[0], median(&served[1..]));
    println!(
        "{label:8} command {command:7.1} ms; over MCP first {first:7.1} ms, repeated {repeated:6.1} ms, \
         which is {:.1}% of the command",
        100.0 * repeated / command
    );
}

fn main() {
    let size = std::env::args().find_map(|arg| arg.parse().ok()).unwrap_or(1000);
    let generator = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/bin/make-large");
    let source = Command::new(generator).arg(size.to_string()).output().unwrap().stdout;
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    fs::write(folder.join("large.oath"), source).unwrap();
    succeed(folder, &["put", "large.oath"]);
    measure("store", folder);
    fs::write(folder.join("oath.toml"), "format = 1\n").unwrap();
    measure("project", folder);
}
