//! Commands that fail, hang, flood or repeat themselves.

use std::path::Path;

use crate::{
    outcomes, play, project,
    sandbox::{Sandbox, eventually, signal, wait},
    task,
};

const BROKEN: &str = "(defn size [] [(n Int)] Int n (prop natural [(n Int)] (>= (size n) 0)))";

/// Starts one process in its group and one outside, and notes their ids and its own.
const SPAWN: &str = "sleep 600 & echo $! >> ids; \
    setsid sh -c 'echo $$ >> ids; touch left; exec sleep 600' & \
    while [ ! -e left ]; do sleep 0.01; done; rm left; echo $$ >> ids";

fn broken() -> Sandbox {
    project(&[("main.oath", BROKEN), ("fix.txt", &BROKEN.replace("Int n (", "Int (* n n) ("))])
}

fn running(sandbox: &Sandbox) -> Vec<String> {
    let is_running = |id: &&str| {
        let status = std::fs::read_to_string(Path::new("/proc").join(id).join("stat"));
        status.is_ok_and(|status| !status.contains(") Z "))
    };
    sandbox.read("ids").lines().filter(is_running).map(str::to_owned).collect()
}

#[test]
fn a_bad_command_costs_one_round_and_leaves_nothing_behind() {
    let sandbox = broken();
    let author = format!(
        "{SPAWN}; case $OATH_ROUND in
           1) cat fix.txt; echo no credit >&2; exit 3;;
           2) yes;; 3) yes >&2;; 4) kill -s KILL $$;; 5) printf '\\377';; *) cat fix.txt;;
         esac"
    );
    let ran =
        sandbox.oath(&["loop", "size", "--with", &author, "--rounds", "9", "--json"]).exits(0);
    assert_eq!(outcomes(&ran), ["failed", "failed", "failed", "failed", "rejected", "taken"]);
    assert_eq!(ran.column("rounds", "stderr")[0], "no credit");
    ran.prints("exit status: 3").prints("1 MiB to stdout").prints("16 MiB to stderr");
    assert_eq!((sandbox.read("ids").lines().count(), running(&sandbox)), (18, Vec::new()));
}

#[test]
fn a_command_that_hangs_is_stopped() {
    let sandbox = broken();
    let author = "echo $$ >> ids; trap '' TERM; sleep 600";
    let args = ["loop", "size", "--with", author, "--rounds", "2", "--reply-time", "200ms"];
    sandbox.oath(&args).exits(2).prints("round 2: failed\n  the command ran past 200ms");
    let ran =
        sandbox.oath(&["loop", "size", "--with", author, "--rounds", "1", "--time-limit", "1s"]);
    ran.exits(2).prints("the time ran out");
    assert_eq!(running(&sandbox), Vec::<String>::new());
}

#[test]
fn a_slow_command_may_take_most_of_the_time_limit() {
    let args = ["loop", "size", "--with", "sleep 8; cat fix.txt", "--time-limit", "15s", "--json"];
    assert_eq!(outcomes(&broken().oath(&args).exits(0)), ["taken"]);
}

#[test]
fn the_command_ends_with_oath() {
    let author = format!("{SPAWN}; touch ready; sleep 600");
    let interrupted = broken();
    let oath = interrupted.spawn(&["loop", "size", "--with", &author]);
    eventually("the command starts", || interrupted.path("ready").exists());
    signal(&oath, "-INT");
    wait(oath).exits(1).prints("stopped after 1 round");
    assert_eq!(running(&interrupted), Vec::<String>::new());

    let killed = broken();
    let oath =
        killed.spawn(&["loop", "size", "--with", "echo $$ > ids; touch ready; exec sleep 600"]);
    eventually("the command starts", || killed.path("ready").exists());
    signal(&oath, "-KILL");
    wait(oath);
    eventually("the command ends", || running(&killed).is_empty());
}

#[test]
fn the_loop_stops_when_replies_repeat() {
    let sandbox = broken();
    let [a, b] = ["Int -1 (", "Int -2 ("].map(|body| BROKEN.replace("Int n (", body));
    let again = format!("; This time for sure.\n{}", a.replace(' ', "\n "));
    let ran = play(&sandbox, "size", &[&a, &b, &again, "(", "("], &[]).exits(2);
    assert_eq!(outcomes(&ran), ["held", "held", "repeated"]);
    assert_eq!((&ran.json()["ending"], &ran.json()["diff"]), (&"repeated".into(), &"".into()));
    assert_eq!(task(&sandbox, 3)["history"][1]["reply"], b);
    let silent = sandbox.oath(&["loop", "size", "--with", "true", "--json"]).exits(2);
    assert_eq!(outcomes(&silent), ["rejected", "repeated"]);
}

#[test]
fn the_command_need_not_read_a_large_task_and_gets_no_signing_key() {
    let sandbox = broken();
    sandbox
        .write("main.oath", format!("{}{BROKEN}", "; Far more than a pipe holds.\n".repeat(9_000)));
    let author = "test -z \"$OATH_KEY$OATH_TOKEN\" && cat fix.txt";
    let mut oath = sandbox.command(crate::sandbox::OATH, &["loop", "size", "--with", author]);
    oath.env("OATH_KEY", "test.key").env("OATH_TOKEN", "test");
    crate::Ran::from(oath.output().unwrap()).exits(0);
}
