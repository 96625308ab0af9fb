//! Upstream's corpus, fixtures and store, through the command line.

mod authoring;
#[allow(dead_code)]
#[path = "../sandbox/mod.rs"]
mod sandbox;

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use sandbox::{Sandbox, workspace};
use serde_json::Value;

fn upstream(path: &str) -> PathBuf {
    workspace().join("../shared/upstream").join(path)
}

fn text(path: impl AsRef<Path>) -> String {
    fs::read_to_string(path).unwrap()
}

fn files(folder: &str) -> Vec<PathBuf> {
    upstream(folder).read_dir().unwrap().map(|entry| entry.unwrap().path()).collect()
}

fn expected_hashes() -> BTreeMap<String, String> {
    let lines = text(upstream("fixtures/hashes.txt"));
    let pairs = lines.lines().filter_map(|line| line.split_once('\t'));
    pairs.map(|(name, hash)| (name.to_owned(), hash.to_owned())).collect()
}

fn listed_hashes(sandbox: &Sandbox) -> BTreeMap<String, String> {
    let listed = sandbox.oath(&["ls", "--json"]).exits(0);
    listed
        .column("definitions", "name")
        .into_iter()
        .zip(listed.column("definitions", "hash"))
        .collect()
}

fn with_upstream_store() -> Sandbox {
    let sandbox = Sandbox::new();
    let top = ["names.json", "log.jsonl"].map(|file| upstream("codebase").join(file));
    for file in [files("codebase/objects"), files("codebase/meta"), top.to_vec()].concat() {
        sandbox.write(
            file.strip_prefix(upstream("")).unwrap().to_str().unwrap(),
            fs::read(&file).unwrap(),
        );
    }
    sandbox
}

#[test]
fn the_corpus_gives_upstreams_hashes_transcripts_and_analyses() {
    let sandbox = Sandbox::new();
    let order = text(upstream("order.txt"));
    let sources: Vec<_> =
        order.lines().map(|file| upstream("examples").join(file).display().to_string()).collect();
    sandbox.oath(&[vec!["put"], sources.iter().map(String::as_str).collect()].concat()).exits(2);
    assert_eq!(expected_hashes().len(), 161);
    assert_eq!(listed_hashes(&sandbox), expected_hashes());

    // The fixture for `spin` is from when an error counted as a counterexample.
    let transcripts = files("fixtures/verify")
        .into_iter()
        .map(|file| (file.file_stem().unwrap().display().to_string(), file));
    let transcripts: BTreeMap<_, _> = transcripts.filter(|(name, _)| name != "spin").collect();
    assert_eq!(transcripts.len(), 145);
    let verified = sandbox
        .oath(&[vec!["verify"], transcripts.keys().map(String::as_str).collect()].concat())
        .exits(2);
    assert_eq!(
        verified.out,
        transcripts
            .iter()
            .map(|(name, file)| format!("{name}\n{}", text(file)))
            .collect::<String>()
    );
    assert_eq!(sandbox.oath(&["verify", "bad-reverse"]).out, text(&transcripts["bad-reverse"]));

    let analyses = files("fixtures/analyses");
    assert!(analyses.len() > 150);
    for file in analyses {
        let expected: Value = serde_json::from_str(&text(file)).unwrap();
        let meta: Value = serde_json::from_str(
            &sandbox.read(&format!("codebase/meta/{}.json", expected["hash"].as_str().unwrap())),
        )
        .unwrap();
        assert_eq!(meta["confinement"], expected["confinement"], "{}", expected["name"]);
        if expected["termination"] != "unknown" {
            assert_eq!(meta["termination"], expected["termination"], "{}", expected["name"]);
        }
    }
}

#[test]
fn the_gate_decides_as_upstreams_does() {
    for (folder, status) in [("fixtures/gate/accept", 0), ("fixtures/gate/reject", 1)] {
        let sources = files(folder);
        assert!(sources.len() >= 3);
        for source in sources {
            let put =
                Sandbox::new().oath(&["put", source.to_str().unwrap(), "--json"]).exits(status);
            assert_eq!(
                put.column("", "status").last().unwrap(),
                if status == 0 { "accepted" } else { "rejected" }
            );
        }
    }
}

#[test]
fn upstreams_store_opens_whole_and_takes_new_entries() {
    let sandbox = with_upstream_store();
    assert_eq!(listed_hashes(&sandbox), expected_hashes());
    sandbox.oath(&["doctor"]).exits(0).prints("467 journal entries");
    let before = sandbox.read("codebase/log.jsonl");
    sandbox.oath(&["put", upstream("later/strmap.oath").to_str().unwrap()]).exits(0);
    assert!(
        sandbox
            .read("codebase/log.jsonl")
            .strip_prefix(&before)
            .is_some_and(|added| !added.is_empty())
    );
    sandbox.oath(&["doctor"]).exits(0);
}

#[test]
fn upstreams_metadata_is_written_back_member_for_member() {
    for file in files("codebase/meta") {
        let meta: oath_store::Meta = serde_json::from_str(&text(&file)).unwrap();
        let original: Value = serde_json::from_str(&text(&file)).unwrap();
        assert_eq!(serde_json::to_string(&meta).unwrap(), original.to_string());
    }
}

#[test]
fn upstreams_proofs_are_earned_again() {
    let sandbox = with_upstream_store();
    sandbox.oath(&["get", "reverse"]).prints("prop involution: claimed");
    let proved = sandbox.oath(&["prove", "reverse", "--require-proven", "--json"]).exits(0);
    assert!(proved.json()["solver"]["calls"].as_u64().unwrap() > 0);
    sandbox.oath(&["get", "reverse"]).prints("prop involution: proven");
    sandbox.oath(&["prove", "bad-reverse"]).exits(2).prints("x1 = ");
    sandbox.oath(&["doctor"]).exits(0);
    sandbox.oath(&["get", "absent"]).exits(1).complains("no definition");
}
