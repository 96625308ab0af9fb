//! Looking at a registry without changing it, and `OATH_REGISTRY`.

use crate::{
    DOUBLE, put, run,
    sandbox::{OATH, Ran, Sandbox},
    server::{Server, with_credentials},
};

fn with_default(sandbox: &Sandbox, registry: &str, line: &str) -> Ran {
    let mut command = sandbox.command(OATH, &Vec::from_iter(line.split(' ')));
    command.env("OATH_REGISTRY", registry).output().unwrap().into()
}

#[test]
fn ls_and_log_show_a_registry() {
    let sandbox = with_credentials(1);
    let server = Server::start(&sandbox, &[]);
    server.run("ls").exits(1);
    server.run("ls --key 1.key").exits(0).complains("the registry holds no definitions");
    sandbox.write("double.oath", DOUBLE);
    server.run("publish double.oath --key 1.key").exits(0);
    put(&sandbox, "(defn mine [] [] Int 1)").exits(0);

    let listed = server.run("ls --json --key 1.key").exits(0).json();
    assert_eq!(
        listed["definitions"],
        run(&sandbox, "ls --json --store served").json()["definitions"]
    );
    assert_eq!(listed["remote"], server.url);
    server.run("ls --key 1.key").prints("no test or proof was run here").prints("double");
    assert_eq!(server.run("log --key 1.key").exits(0).out, run(&sandbox, "log --store served").out);
    server.run("log mine --key 1.key").exits(1).complains("no definition called `mine`");

    let journal = sandbox.read("served/log.jsonl");
    sandbox.write("served/log.jsonl", journal.replace("tested", "PROVEN"));
    server.run("log --key 1.key").exits(1).complains("the registry's log.jsonl line 1");
}

#[test]
fn a_dry_run_changes_nothing_and_foretells_the_real_one() {
    let sandbox = with_credentials(2);
    let server = Server::start(&sandbox, &[]);
    server.run("reserve theirs/* --key 2.key").exits(0);
    sandbox.write("first.oath", "(defn same [] [] Int 1) (defn moved [] [] Int 2)");
    server.run("publish first.oath --key 1.key").exits(0);
    sandbox.write(
        "second.oath",
        "(import std/int)
         (defn same [] [] Int 1) (defn moved [] [] Int 3) (defn fresh [] [] Int (abs moved))
         (defn theirs/x [] [] Int 4) (defn wrong [] [] Int 5 (prop six [] (== wrong 6)))",
    );

    let journal = sandbox.read("served/log.jsonl");
    server
        .run("publish second.oath --key 1.key --dry-run")
        .exits(2)
        .prints("would be published in place of")
        .prints("would be published as a new name")
        .prints("would be BLOCKED: theirs/* is held by")
        .prints("nothing was published");
    let foretold = server.run("publish second.oath --key 1.key --dry-run --json");
    assert_eq!(sandbox.read("served/log.jsonl"), journal);
    run(&sandbox, "publish first.oath --key 1.key --dry-run").exits(0);
    assert!(!sandbox.path("codebase").exists());

    let real = server.run("publish second.oath --key 1.key --json").exits(2);
    let statuses = ["unchanged", "accepted", "accepted", "blocked", "falsified"];
    assert_eq!(foretold.column("definitions", "status"), statuses);
    for member in ["name", "hash", "status", "prev", "error"] {
        assert_eq!(foretold.column("definitions", member), real.column("definitions", member));
    }

    put(&sandbox, "(defn below [] [] Int 7) (defn above [] [] Int below)").exits(0);
    let missing = "above uses below, which has to be published first";
    server.run("publish above --key 1.key --dry-run").exits(1).complains(missing);
    server.run("publish above below --key 1.key --dry-run").exits(0);
}

#[test]
fn the_environment_names_the_registry_unless_a_flag_says_otherwise() {
    let sandbox = with_credentials(1);
    let server = Server::start(&sandbox, &["--public-reads"]);
    let oath = |line: &str| with_default(&sandbox, &server.url, line);
    let names = |line: &str| oath(line).exits(0).column("definitions", "name");
    sandbox.write("double.oath", DOUBLE);
    sandbox.write("mine.oath", "(defn mine [] [] Int 1)");
    oath("publish double.oath --key 1.key").exits(0).complains("from OATH_REGISTRY");
    assert_eq!(oath("publish mine.oath --key 1.key --local").exits(0).err, "");
    assert_eq!([names("ls --json"), names("ls --remote --json")], [["mine"], ["double"]]);
    assert_eq!(oath("log --remote --json").column("entries", "name"), ["double"]);

    oath("reserve team/* --key 1.key").exits(0);
    oath("audit").prints("team/* is held by");
    oath("authority team/x --store codebase").prints("in no reserved namespace");

    sandbox.write("app.oath", "(defn app [] [] Int (double 2))");
    oath("resolve app.oath --from codebase").exits(1).complains("double");
    oath("resolve app.oath").exits(0);
    oath("clone app.oath --store fresh").exits(0);

    let flag = format!("audit --remote {}", server.url);
    with_default(&sandbox, "nonsense", &flag).exits(0);
    with_default(&sandbox, "nonsense", "audit").exits(1).complains("expected http://HOST");
    with_default(&sandbox, "", "audit").exits(0).prints("1 entry");
    with_default(&sandbox, "", "ls --remote").exits(1).complains("or set OATH_REGISTRY");
}

#[test]
fn a_published_copy_does_not_relicense_the_standard_library() {
    let sandbox = with_credentials(2);
    let server = Server::start(&sandbox, &["--public-reads"]);
    let publish = |flags: &str, source: &str| {
        sandbox.write("source.oath", source);
        server.run(&format!("publish source.oath {flags}")).exits(0);
    };
    publish(
        "--key 2.key --license CC-BY-NC-4.0",
        "(data Seq [a] (End) (More a (Seq a))) (defn none [] [] (Seq Int) (End))",
    );
    publish(
        "--key 1.key --license MIT",
        "(import std/list) (defn size [] [(xs (List Int))] Int (length xs))",
    );
    for place in ["--store served".to_owned(), format!("--remote {}", server.url)] {
        let license = |name| run(&sandbox, &format!("license {name} --json {place}")).exits(0);
        let mut licenses = license("size").column("inputs", "license");
        licenses.sort();
        assert_eq!(licenses, ["Apache-2.0", "Apache-2.0", "MIT"], "{place}");
        assert_eq!(license("none").column("inputs", "license"), ["CC-BY-NC-4.0"; 2], "{place}");
    }
}
