//! `oath loop`, end to end, with real Z3 and scripted authors.

mod adapter;
mod cheats;
mod commands;
mod honest;
#[allow(dead_code)]
#[path = "../sandbox/mod.rs"]
mod sandbox;
mod stores;

use sandbox::{Ran, Sandbox};
use serde_json::Value;

/// `fee.capped` is false for large amounts. `greeting` has nothing to do with it.
const SHOP: &str = "\
(type Cents Int)
(data Tier [] (Basic) (Gold))

(defn limit [] [] Int 100)
(defn in-limit [] [(n Int)] Bool (<= n (limit)))

; A tenth.
(defn share [] [(amount Cents)] Int (/ amount 10)) ; rounded down

(defn fee [] [(tier Tier) (amount Cents)] Int
  (match tier ((Basic) (share amount)) ((Gold) 0))
  ; The regulator asks for this.
  (prop capped [(tier Tier) (amount Cents)] (in-limit (fee tier amount)))
  (prop free-for-gold [(amount Cents)] (== (fee (Gold) amount) 0)))

(defn bill [] [(amount Cents)] Int (+ amount (fee (Basic) amount))
  (prop covers [(amount Cents)] (=> (>= amount 0) (>= (bill amount) amount))))

(defn greeting [] [] Int 7)
";

const CAPPED_SHARE: &str =
    "(defn share [] [(amount Cents)] Int (if (> amount 1000) 100 (/ amount 10)))";

/// Keeps each task, and gives the reply of its round.
const AUTHOR: &str = "cat > task-$OATH_ROUND.json; cat reply-$OATH_ROUND.txt";

fn project(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("oath.toml", "");
    files.iter().for_each(|(name, text)| sandbox.write(name, text));
    sandbox
}

/// Runs a round for each of `replies`, with `--json`.
fn play(sandbox: &Sandbox, target: &str, replies: &[&str], flags: &[&str]) -> Ran {
    for (round, reply) in (1..).zip(replies) {
        sandbox.write(&format!("reply-{round}.txt"), reply);
    }
    let rounds = replies.len().to_string();
    let args =
        ["loop", target, "--with", AUTHOR, "--rounds", &rounds, "--json", "--effort", "quick"];
    sandbox.oath(&[&args[..], flags].concat())
}

fn task(sandbox: &Sandbox, round: usize) -> Value {
    serde_json::from_str(&sandbox.read(&format!("task-{round}.json"))).unwrap()
}

fn outcomes(ran: &Ran) -> Vec<String> {
    ran.column("rounds", "outcome")
}

/// Plays every reply against the one source file, and checks that each gets its outcome, for a
/// reason with its words, and that none changes anything.
#[track_caller]
fn assert_all_refused(sandbox: &Sandbox, target: &str, cases: &[(&str, &str, &str)]) {
    let before = sandbox.read("main.oath");
    let replies = Vec::from_iter(cases.iter().map(|(reply, ..)| *reply));
    let report = play(sandbox, target, &replies, &["--write"]).exits(2).json();
    assert_eq!(report["rounds"].as_array().unwrap().len(), cases.len(), "{report:#}");
    for (round, (_, outcome, words)) in report["rounds"].as_array().unwrap().iter().zip(cases) {
        assert_eq!(round["outcome"], *outcome, "{round:#}");
        assert!(round["reasons"].to_string().contains(words), "no `{words}` in {round:#}");
    }
    assert_eq!((sandbox.read("main.oath"), &report["diff"]), (before, &"".into()));
}
