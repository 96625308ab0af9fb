//! How often `why` suggests a lemma that closes the goal, and whether its transcripts replay.
//!
//! An argument, `suggestions` or `transcripts`, runs only that part.

use std::{
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::Value;

fn shared(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared").join(path)
}

fn oath(folder: &Path, args: &[&str]) -> Value {
    let mut command = Command::new(env!("CARGO_BIN_EXE_oath"));
    command.args(args).args(["--effort=quick", "--json"]).current_dir(folder);
    let output = command.env("OATH_STORE", "codebase").env("OATH_CACHE", "cache").output().unwrap();
    assert_ne!(output.status.code(), Some(1), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}

fn suggestions() {
    let mut files: Vec<_> =
        shared("suites/programs").read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    files.sort();
    let (mut open, mut alone, mut together) = (0, 0, 0);
    for file in files {
        let folder = tempfile::tempdir().unwrap();
        let proved = oath(folder.path(), &["prove", file.to_str().unwrap()]);
        for row in items(&proved["properties"]).iter().filter(|row| row["verdict"] == "no-verdict")
        {
            let name = ["definition", "property"].map(|part| row[part].as_str().unwrap()).join(".");
            let why = &oath(folder.path(), &["why", &name])["properties"][0];
            let with =
                |effect| items(&why["suggestions"]).iter().filter(move |it| it["effect"] == effect);
            let (one, several) =
                (with("closes").count() > 0, with("closes-with-others").count() > 0);
            open += 1;
            alone += usize::from(one);
            together += usize::from(several && !one);
            println!("{name}: {}", why["diagnosis"]["summary"].as_str().unwrap());
        }
    }
    println!(
        "of {open} open at quick effort, one suggested lemma closes {alone}, \
         and several together close {together} more"
    );
}

fn transcripts() {
    let (folder, corpus) = (tempfile::tempdir().unwrap(), shared("upstream/examples"));
    let z3 = oath_scheduler::find_solver(None).unwrap();
    oath(folder.path(), &["prove", corpus.to_str().unwrap()]);
    let why = oath(folder.path(), &["why", "--all", "--transcripts=goals"]);
    let (mut same, mut aborted, mut different) = (0, 0, Vec::new());
    for attempt in items(&why["properties"]).iter().flat_map(|row| items(&row["attempts"])) {
        let [file, answer] = ["transcript", "answer"].map(|part| attempt[part].as_str().unwrap());
        if answer.starts_with("aborted") {
            aborted += 1;
            continue;
        }
        let bare = Command::new(&z3).arg(folder.path().join(file)).output().unwrap();
        let bare = String::from_utf8_lossy(&bare.stdout);
        match bare.lines().last() == answer.split(' ').next() {
            true => same += 1,
            false => different.push(format!("{file}: recorded {answer}, but {}", bare.trim())),
        }
    }
    println!("{same} transcripts replay, {} differ, {aborted} were aborted", different.len());
    assert!(same > 0 && different.is_empty(), "{different:#?}");
}

fn main() {
    let only = std::env::args().skip(1).find(|arg| !arg.starts_with('-'));
    for (name, part) in [("suggestions", suggestions as fn()), ("transcripts", transcripts)] {
        if only.as_deref().is_none_or(|only| only == name) {
            part();
        }
    }
}
