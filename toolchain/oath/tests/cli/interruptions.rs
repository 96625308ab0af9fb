//! A proof run that is stopped at each step in turn, and one whose solver lies.

use std::{fs, process::Stdio};

use serde_json::Value;

use crate::{
    LISTS, SUBTLE,
    sandbox::{OATH, Ran, Sandbox, eventually, signal, wait},
};

const PROVE: [&str; 5] = ["prove", "all.oath", "--json", "-j1", "--effort=quick"];

/// Lists its process group, and hangs for good at the `check-sat` whose number is in `stop-at`.
const STOPPING: &str = r#"[ "$1" = -version ] && exec "$OATH_Z3" -version
cut -d ' ' -f 5 /proc/$$/stat >> groups
while IFS= read -r line; do
    case $line in *check-sat*)
        echo >> asked
        [ $(wc -l < asked) = $(cat stop-at) ] && trap '' HUP INT TERM && touch busy && sleep 600
    esac
    printf '%s\n' "$line"
done | "$OATH_Z3" "$@""#;

/// Terminates by a measure, which takes the solver.
const COUNTDOWN: &str = "(defn down [] [(n Int)] Int (if (<= n 0) 0 (down (- n 1)))
    (prop zero [(n Int)] (== 0 (down n))))";

fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("all.oath", [LISTS, SUBTLE, COUNTDOWN].concat());
    sandbox
}

/// The verdicts of a run to the end, and what the store then says.
fn finish(sandbox: &Sandbox, more: &[&str]) -> (Vec<String>, Value) {
    let ran = sandbox.oath(&[&PROVE, more].concat()).exits(2);
    (ran.column("properties", "verdict"), sandbox.oath(&["ls", "--json"]).exits(0).json())
}

fn is_alive(group: &str) -> bool {
    fs::read_dir("/proc").unwrap().flatten().any(|process| {
        let stat = fs::read_to_string(process.path().join("stat")).unwrap_or_default();
        let fields: Vec<_> = stat.rsplit(')').next().unwrap().split_whitespace().collect();
        matches!(fields[..], [state, _, its_group, ..] if its_group == group && state != "Z")
    })
}

#[test]
fn a_signal_at_any_goal_leaves_no_solver_and_a_rerun_ends_the_same() {
    let stopping_at = |goal: usize| {
        let sandbox = project();
        sandbox.script("solver", STOPPING);
        sandbox.write("stop-at", goal.to_string());
        sandbox
    };
    let calm = stopping_at(0);
    let expected = finish(&calm, &["--solver=./solver"]);
    let goals = calm.read("asked").len();
    assert!(goals > 9 && expected.0.iter().all(|verdict| verdict != "no-verdict"));

    // However many goals the search asks, nine moments are spread over them.
    for (moment, name) in ["-INT", "-TERM", "-KILL"].repeat(3).into_iter().enumerate() {
        let sandbox = stopping_at(1 + moment * (goals - 1) / 8);
        let child = sandbox.spawn(&[&PROVE[..], &["--solver=./solver"]].concat());
        eventually("the solver hangs", || sandbox.path("busy").exists());
        signal(&child, name);
        assert!(matches!(wait(child).status, None | Some(1)));
        eventually("every solver ends", || !sandbox.read("groups").lines().any(is_alive));
        assert_eq!(finish(&sandbox, &["--solver=./solver"]), expected, "{name}, moment {moment}");
    }
}

#[test]
fn a_prove_that_is_cut_short_at_any_size_ends_the_same_when_rerun() {
    let expected = finish(&project(), &[]);
    // A write past the limit kills the process, or with the trap fails as on a full disk.
    for trap in ["", "trap '' XFSZ;"] {
        for blocks in (0..).step_by(2) {
            let sandbox = project();
            sandbox.oath(&["put", "all.oath"]).exits(0);
            let script = format!("{trap} ulimit -c 0; ulimit -f {blocks}; exec \"$@\" --no-cache");
            let mut limited = sandbox.command("sh", &["-c", &script, "sh", OATH]);
            let ran = Ran::from(limited.args(PROVE).output().unwrap());
            if ran.status == Some(2) {
                assert!(blocks > 4, "the limit was never reached");
                break;
            }
            if !trap.is_empty() {
                ran.exits(1).complains("cannot write");
            }
            sandbox.oath(&["ls"]).exits(0);
            assert_eq!(finish(&sandbox, &[]), expected, "{trap} {blocks} blocks");
        }
    }
}

#[test]
fn a_solver_that_says_unsat_to_everything_leaves_no_verdict_or_termination() {
    let sandbox = Sandbox::new();
    let endless = "(defn up [] [(n Int)] Int (if (== n 123457) (up (+ n 0)) 0)
        (prop zero [(n Int)] (== 0 (up n))))";
    sandbox.write("all.oath", [endless, COUNTDOWN].concat());
    let liar = r#"[ "$1" = -version ] && exec "$OATH_Z3" -version
        [ -e honest ] && exec "$OATH_Z3" "$@"
        sed -u 's/(check-sat)/(assert false)(check-sat)/' | "$OATH_Z3" "$@""#;
    sandbox.script("liar", liar);
    // `ls` would derive the labels again, with the real solver.
    let termination = || {
        ["down", "up"].map(|name| {
            let meta = sandbox.read(&format!("codebase/meta/{}.json", crate::hash(&sandbox, name)));
            serde_json::from_str::<serde_json::Value>(&meta).unwrap()["termination"].clone()
        })
    };
    sandbox.oath(&["put", "all.oath", "--solver=./liar"]).exits(0).complains("does not work");
    sandbox.oath(&["prove", "--all", "--solver=./liar"]).exits(1).complains("does not work");
    assert_eq!(termination(), ["unknown", "unknown"]);

    // The same file is the same solver to the cache, so anything left there would now be found.
    sandbox.write("honest", "");
    let ran = sandbox.oath(&[&PROVE[..], &["--solver=./liar"]].concat()).exits(0);
    assert_eq!(ran.column("properties", "verdict"), ["proven", "no-verdict"]);
    assert_eq!(termination(), ["measure", "unknown"]);
}

#[test]
fn the_time_limit_holds_while_a_source_is_being_read() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command(OATH, &["prove", "-", "--time-limit=100ms"]);
    let mut prover = command.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let _never_closed = prover.stdin.take();
    let ended = prover.wait_with_output().unwrap();
    assert_eq!(ended.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&ended.stderr).contains("the time limit passed"));
    assert!(!sandbox.path("codebase/names.json").exists());
}
