//! Today's `oath` beside the last release, and beside itself on a smaller store.
//!
//! An argument that names a part runs only that: `corpus`, `cold`, `memory`, `lookup` or `scaling`.
//! A number divides the sizes of the large programs, for a quicker run.

mod baseline;
mod measure;

use std::{env, fs, path::Path};

use baseline::RELEASE;
use measure::{Measured, OATH, large, measure, shared};
use tempfile::TempDir;

/// It takes the number by which to divide its sizes.
type Part = fn(usize);

const PARTS: [(&str, Part); 5] = [
    ("corpus", corpus),
    ("cold", cold),
    ("memory", memory),
    ("lookup", lookup),
    ("scaling", scaling),
];

/// How often a command on one name is run. Its best time counts.
const LOOKUPS: usize = 15;

fn row(workload: &str, unit: &str, (against, before): (&str, f64), today: f64, target: &str) {
    let ratio = today / before;
    println!(
        "| {workload} | {today:.2} {unit} | {before:.2} {unit} {against} | {ratio:.2} | {target} |"
    );
}

fn beside_release(workload: &str, unit: &str, [before, today]: [f64; 2], target: &str) {
    row(workload, unit, (&format!("at {RELEASE}"), before), today, target);
}

/// What `work` gives for the release, and for today's.
fn both<T>(work: impl Fn(&Path) -> T) -> [T; 2] {
    [work(&baseline::executable()), work(Path::new(OATH))]
}

fn project(size: usize) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("large.oath"), large(size)).unwrap();
    folder
}

fn proven(run: &Measured) -> usize {
    run.json["properties"].as_array().unwrap().iter().filter(|it| it["verdict"] == "proven").count()
}

fn corpus(_: usize) {
    let corpus = shared("upstream/examples");
    let runs = both(|oath| {
        let folder = tempfile::tempdir().unwrap();
        let check = |flags: &[&str]| {
            measure(
                oath,
                folder.path(),
                &[&["check", corpus.to_str().unwrap()], flags].concat(),
                &[0, 2],
            )
        };
        // The corpus has false properties, which the release records without being told to.
        let accept: &[_] = if oath == OATH { &["--accept=false on purpose"] } else { &[] };
        let update = check(&[&["--update"], accept].concat());
        let replay = check(&["--frozen", "--no-cache"]);
        (update, replay, (oath == OATH).then(|| check(&["--frozen", "--no-cache", "--confirm"])))
    });
    let [before, today] = runs.each_ref().map(|(update, ..)| proven(update));
    let workload =
        format!("Cold `check --update` of the corpus ({today} proven, and {before} before)");
    beside_release(&workload, "CPU-s", runs.each_ref().map(|(update, ..)| update.cpu), "0.4");
    beside_release(
        "`check --frozen --no-cache` of it",
        "CPU-s",
        runs.each_ref().map(|it| it.1.cpu),
        "0.5",
    );
    let [_, (_, replay, Some(confirm))] = runs else { unreachable!("today's is confirmed") };
    row("The same, beside its limit", "CPU-s", ("in Z3", replay.solver_cpu), replay.cpu, "");
    let rows = confirm.json["properties"].as_array().unwrap();
    let confirmed = rows.iter().filter(|row| row["confirmed"] == true).count();
    let workload = format!("The same with `--confirm` ({confirmed} of {today} confirmed)");
    row(&workload, "CPU-s", ("without", replay.cpu), confirm.cpu, "95% confirmed");
}

fn cold(divisor: usize) {
    let size = 1000 / divisor;
    let prove = ["prove", "large.oath", "--require-proven"];
    let cpu = both(|oath| measure(oath, project(size).path(), &prove, &[0]).cpu);
    beside_release(&format!("Cold `prove` of `make-large {size}`"), "CPU-s", cpu, "0.25");
}

fn memory(divisor: usize) {
    let size = 10_000 / divisor;
    let peaks = both(|oath| {
        let folder = project(size);
        [&["check", "--update"][..], &["check"]]
            .map(|args| measure(oath, folder.path(), args, &[0]).peak_mb as f64)
    });
    let workload = format!("Peak memory of `check` on `make-large {size}`");
    beside_release(&workload, "MB", peaks.map(|[_, replay]| replay), "0.33");
    beside_release(
        "The same for the cold `check --update`",
        "MB",
        peaks.map(|[update, _]| update),
        "",
    );
}

fn lookup(divisor: usize) {
    let commands = [["prove", "cost-5"], ["get", "cost-5"], ["eval", "(cost-5 (list 1))"]];
    let size = 100_000 / divisor;
    let [small, large] = [100, size].map(|size| {
        let folder = project(size);
        measure(OATH, folder.path(), &["put", "large.oath"], &[0]);
        commands.map(|args| {
            let runs =
                (0..LOOKUPS).map(|_| 1e3 * measure(OATH, folder.path(), &args, &[0]).seconds);
            runs.fold(f64::MAX, f64::min)
        })
    });
    for (at, [command, _]) in commands.iter().enumerate() {
        let workload = format!("`{command}` of one name among {size}");
        row(&workload, "ms", ("among 100", small[at]), large[at], "2");
    }
}

fn scaling(divisor: usize) {
    let commands = [&["put", "large.oath"][..], &["prove", "--all", "--require-proven"]];
    let (few, many) = (10_000 / divisor, 100_000 / divisor);
    let [small, large] = [few, many].map(|size| {
        let folder = project(size);
        commands.map(|args| measure(OATH, folder.path(), args, &[0]).cpu)
    });
    for (at, args) in commands.iter().enumerate() {
        let workload = format!("`{}` of {many} functions", args[0]);
        row(&workload, "CPU-s", (&format!("for {few}"), small[at]), large[at], "12");
    }
}

fn main() {
    let is_named = |name: &str| env::args().any(|arg| arg == name);
    let divisor = env::args().find_map(|arg| arg.parse().ok()).unwrap_or(1).clamp(1, 1000);
    let wants_all = !PARTS.iter().any(|(name, _)| is_named(name));
    println!("| Workload | Today | Against | Ratio | Target |\n|---|---|---|---|---|");
    PARTS
        .iter()
        .filter(|(name, _)| wants_all || is_named(name))
        .for_each(|(_, part)| part(divisor));
}
