//! Processes that die, race, run out of disk or lose their reader.

use std::io::{BufRead, BufReader};

use crate::{
    functions, names,
    sandbox::{OATH, Ran, Sandbox, signal, wait},
    with_lists,
};

/// Puts a file while no file may grow past `blocks` of 512 bytes. The write that would is cut
/// short, and then kills the process or, with `survive`, fails as it does on a full disk.
fn put_with_file_limit(sandbox: &Sandbox, blocks: usize, survive: bool) -> Ran {
    let trap = if survive { "trap '' XFSZ;" } else { "" };
    let script = format!("{trap} ulimit -c 0; ulimit -f {blocks}; exec \"$0\" put many.oath");
    sandbox.command("sh", &["-c", &script, OATH]).output().unwrap().into()
}

#[test]
fn a_put_that_is_cut_short_at_any_size_leaves_a_whole_store() {
    for survive in [false, true] {
        for blocks in 0.. {
            let sandbox = with_lists();
            sandbox.write("many.oath", functions("f", 0, 8));
            let ran = put_with_file_limit(&sandbox, blocks, survive);
            if ran.status == Some(0) {
                assert!(blocks > 4, "the limit was never reached");
                break;
            }
            if survive {
                ran.exits(1).complains("cannot write");
                assert_eq!(names(&sandbox).len(), 3);
            }
            let journaled = sandbox.oath(&["log", "--json"]).exits(0).column("entries", "name");
            assert_eq!(names(&sandbox).len(), journaled.len());
            sandbox.oath(&["put", "many.oath"]).exits(0);
            assert_eq!(names(&sandbox).len(), 11);
        }
    }
}

#[test]
fn puts_and_proves_at_once_lose_no_name_verdict_or_line() {
    let sandbox = with_lists();
    let mut children = Vec::new();
    for writer in 0..4 {
        let file = format!("{writer}.oath");
        sandbox.write(&file, functions("f", writer * 5, 5));
        children.push(sandbox.spawn(&[if writer % 2 == 0 { "put" } else { "prove" }, &file]));
    }
    for args in [
        ["prove", "append.right-unit"],
        ["prove", "append.adds-lengths"],
        ["put", "lists.oath"],
        ["prove", "length"],
    ] {
        children.push(sandbox.spawn(&args));
    }
    children.into_iter().for_each(|child| drop(wait(child).exits(0)));

    let levels = sandbox.oath(&["ls", "--json"]).exits(0).column("definitions", "level");
    assert_eq!((levels.len(), levels.iter().filter(|level| *level == "proven").count()), (23, 12));
    let kinds = sandbox.oath(&["log", "--json"]).exits(0).column("entries", "kind");
    assert_eq!(kinds.iter().filter(|kind| *kind != "prove").count(), 26);
}

#[test]
fn a_prove_that_is_signalled_keeps_its_verdicts_and_resumes() {
    for name in ["-INT", "-TERM", "-KILL"] {
        let sandbox = Sandbox::new();
        // The last property keeps the run going until the signal comes.
        let hard = "(defn cube [] [(x Int)] Int (* x (* x x))
            (prop never-33 [(x Int) (y Int) (z Int)] (not (== 33 (+ (cube x) (+ (cube y) (cube z)))))))";
        sandbox.write("easy.oath", functions("f", 0, 6));
        sandbox.write("hard.oath", hard);
        let mut child = sandbox.spawn(&["prove", "easy.oath", "hard.oath", "--effort", "deep"]);
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
        let first = lines.next().unwrap();
        signal(&child, name);
        let shown = lines.chain([first]).filter(|line| line.contains("PROVEN")).count();
        let ran = wait(child);

        let recorded = sandbox.oath(&["ls"]).exits(0).out.matches("PROVEN").count();
        if name != "-KILL" {
            ran.exits(1).complains("interrupted");
            assert_eq!(recorded, shown);
        }
        sandbox.oath(&["prove", "easy.oath", "--require-proven"]).exits(0);
        assert_eq!(sandbox.oath(&["ls"]).exits(0).out.matches("PROVEN").count(), 6);
    }
}

#[test]
fn a_closed_pipe_changes_neither_the_work_nor_the_status() {
    let sandbox = with_lists();
    let commands: [(&[&str], i32); 6] = [
        (&["put", "wrong.oath"], 2),
        (&["prove", "append"], 0),
        (&["ls"], 0),
        (&["log", "--json"], 0),
        (&["get", "absent"], 1),
        (&["--help"], 0),
    ];
    for (args, status) in commands {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ran = sandbox
            .command(OATH, args)
            .stderr(writer.try_clone().unwrap())
            .stdout(writer)
            .status()
            .unwrap();
        assert_eq!(ran.code(), Some(status), "{args:?}");
    }
    sandbox.oath(&["ls"]).exits(0).prints("FALSIFIED").prints("PROVEN");
}

#[test]
fn a_result_that_cannot_be_written_is_an_error() {
    let sandbox = with_lists();
    let script = "trap '' XFSZ; ulimit -f 0; exec \"$0\" ls > listing";
    Ran::from(sandbox.command("sh", &["-c", script, OATH]).output().unwrap())
        .exits(1)
        .complains("cannot write the result");
}
