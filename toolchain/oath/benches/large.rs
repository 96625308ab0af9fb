//! How `put` and `prove --all` grow with the store. Arguments: the two sizes, by default 1000 10000.

#[allow(dead_code)]
mod measure;

use std::fs;

use measure::{Measured, OATH, large};

/// Prints each step's figures for a store of `size` functions. Gives the seconds of put, cold and
/// warm, and the solver calls after an edit at the bottom of one chain of ten.
fn measure(size: usize) -> ([f64; 3], u64) {
    let folder = tempfile::tempdir().unwrap();
    let source = large(size);
    let edited = source.replacen("(if (< h 0) 0 h)", "(if (<= h 0) 0 h)", 1);
    assert_ne!(source, edited);
    fs::write(folder.path().join("large.oath"), source).unwrap();

    let step = |label: &str, args: &[&str]| {
        let Measured { seconds, peak_mb, json, .. } =
            measure::measure(OATH, folder.path(), args, &[0]);
        let calls = json["solver"]["calls"].as_u64().unwrap_or(0);
        println!("{size:6}  {label:20} {seconds:8.2} s {peak_mb:6} MB {calls:8} solver calls");
        (seconds, calls)
    };
    let all = ["prove", "--all", "--require-proven"];
    let times =
        [step("put", &["put", "large.oath"]), step("prove, cold", &all), step("prove, warm", &all)];
    step("ls", &["ls"]);
    step("eval", &["eval", "(cost-0 (list 1))"]);
    fs::write(folder.path().join("large.oath"), edited).unwrap();
    let (_, calls) = step("prove after one edit", &["prove", "large.oath", "--require-proven"]);
    (times.map(|(seconds, _)| seconds), calls)
}

fn main() {
    let mut sizes = std::env::args().filter_map(|arg| arg.parse().ok());
    let (few, many) = (sizes.next().unwrap_or(1000), sizes.next().unwrap_or(10_000));
    let (_, chain_calls) = measure(10);
    let ([small_put, small_cold, _], _) = measure(few);
    let ([put, cold, warm], calls) = measure(many);
    println!("from {few} to {many}: put ×{:.1}, prove ×{:.1}", put / small_put, cold / small_cold);
    println!("a warm prove takes {:.1}% of a cold one", 100.0 * warm / cold);
    println!(
        "an edit costs {calls} solver calls, and {chain_calls} with only its dependents stored"
    );
}
