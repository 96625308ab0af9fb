//! Publications against a real server: in turn, at once, interrupted, and as a stranger sees them.

use std::{
    collections::BTreeMap,
    fs,
    io::{BufRead, BufReader, Read, Write},
    net::TcpListener,
    thread,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::json;

use crate::{
    DOUBLE, bindings,
    executables::{both, build},
    run,
    sandbox::{Sandbox, wait, workspace},
    server::{Credential, Server, WRITE_TOKEN, constant, key, publication, with_credentials},
};

fn example(file: &str) -> String {
    fs::read_to_string(workspace().join("examples").join(file)).unwrap()
}

#[test]
fn a_stranger_clones_proves_audits_and_builds_on_the_standard_library() {
    let author = with_credentials(0);
    let pubkey = run(&author, "keygen --out me --json").exits(0).json()["pubkey"].clone();
    author.write("keys.json", json!([pubkey]).to_string());
    author.write("lists.oath", example("stdlib/lists.oath"));
    let server = Server::start(&author, &["--public-reads"]);
    server.run("reserve oath/* --key me.key").exits(0);
    let published =
        server.run("publish lists.oath --key me.key --license Apache-2.0 --json").exits(0);
    assert_eq!(published.column("definitions", "status"), ["accepted"; 4]);

    let stranger = Sandbox::new();
    let remotely = |line| run(&stranger, &format!("{line} --remote {}", server.url)).exits(0);
    stranger.write("mirror.oath", example("mirror.oath"));
    remotely("resolve mirror.oath");
    remotely("clone mirror.oath");
    let mut fetched = bindings(&stranger, "codebase");
    fetched.retain(|name, _| name.starts_with("oath/"));
    assert_eq!(
        fetched,
        serde_json::from_str::<BTreeMap<_, _>>(&example("stdlib/hashes.json")).unwrap()
    );
    run(&stranger, "prove --all --require-proven").exits(0).prints("9 proven");

    let derived = remotely("license oath/reverse --json");
    assert_eq!(derived.column("inputs", "license"), ["Apache-2.0"; 4]);
    assert_eq!(
        [&derived.json()["commercial_use"], &derived.json()["share_alike_obligation"]],
        ["YES", "NO"]
    );
    assert_eq!(derived.out, run(&author, "license oath/reverse --json --store served").out);
    let own =
        remotely("license mirror").prints("commercial use    UNSTATED").prints("not legal advice");
    assert!(!own.out.contains("PROVEN"));
    let audit = remotely("audit --json").json();
    assert_eq!((&audit["namespaces"]["oath/*"], &audit["publications"]), (&pubkey, &json!(4)));

    build(&stranger, "mirror").exits(0);
    assert_eq!(both(&stranger, "mirror", &["a", "bc"], &[]).exits(0).out, "a bc bc a\n");
}

#[test]
fn a_publication_works_once_for_its_signer_against_the_state_that_it_quotes() {
    let sandbox = with_credentials(2);
    let server = Server::start(&sandbox, &[]);
    let send = |by, arguments: &_| server.call(&Credential::Key(by), "publish", arguments);
    let (first, relicensed) =
        (publication(1, "n", 1, None, "ISC"), publication(1, "n", 1, Some((1, 1)), "MIT"));
    assert!(send(2, &first).contains("must be signed by the key"));
    let edits = [
        ("def_b64", publication(1, "n", 2, None, "ISC"), "not the one that was signed"),
        ("signature", relicensed.clone(), "does not verify"),
    ];
    for (member, other, complaint) in edits {
        let mut forged = first.clone();
        forged[member] = other[member].clone();
        assert!(send(1, &forged).contains(complaint));
    }
    assert!(send(1, &publication(1, "a b", 1, None, "ISC")).contains("cannot be a name"));

    let last = publication(1, "n", 1, Some((1, 1)), "GPL-3.0-only");
    assert_eq!([&first, &relicensed, &last].map(|arguments| send(1, arguments)), ["ok"; 3]);
    let journal = sandbox.read("served/log.jsonl");
    assert!(send(1, &first).contains("a replay of journal entry 1"));
    assert!(send(1, &relicensed).contains("a replay of journal entry 2"));
    assert_eq!(sandbox.read("served/log.jsonl"), journal);
    server.run("license n --key 1.key").exits(0).prints("GPL-3.0-only");

    // The name comes back to the same object, but not to the same revision.
    assert_eq!(send(1, &publication(1, "n", 2, Some((1, 1)), "MIT")), "ok");
    assert_eq!(send(1, &publication(1, "n", 1, Some((2, 2)), "MIT")), "ok");
    assert!(send(1, &publication(1, "n", 3, Some((1, 1)), "MIT")).contains("at revision 3"));
    assert_eq!(bindings(&sandbox, "served")["n"], constant(1).hash().to_string());
    server.run("audit --key 1.key").exits(0).prints("6 entries: 5 signed publications");
}

#[test]
fn a_namespace_belongs_to_its_holder_and_its_delegates() {
    let sandbox = with_credentials(2);
    let server = Server::start(&sandbox, &["--public-reads"]);
    sandbox.write("a.oath", "(data team/Flag [] (Off) (On))");
    sandbox.write("swapped.oath", "(data team/Flag [] (On) (Off))");
    server.run("reserve team/* --key 1.key").exits(0);
    server.run("reserve team/* --key 1.key").exits(0);
    server.run("reserve team/sub/* --key 2.key").exits(2).complains("team/* is held by");
    server.run("publish a.oath --key 1.key").exits(0);
    server.run("publish swapped.oath --key 2.key").exits(2).prints("BLOCKED: team/* is held by");
    run(&sandbox, "put swapped.oath --store served")
        .exits(2)
        .prints("only a signed publication moves");
    run(&sandbox, "get team/Flag --store served").prints("(Off)\n  (On)");

    let delegate = format!("delegate team/* --key 1.key --to {}", key(2).public());
    server.run(&delegate).exits(0);
    server.run("authority team/Flag --key 3.key").exits(0).prints("may publish team/*");
    server.run("publish a.oath --key 2.key --license MIT").exits(0);
    server.run(&format!("{delegate} --revoke")).exits(0);
    server.run("publish a.oath --key 2.key --license ISC").exits(2);

    assert_eq!(
        server.call(&Credential::Token(WRITE_TOKEN), "put", &json!({"source": DOUBLE})),
        "ok"
    );
    run(&sandbox, "log double --store served").prints("only a signed publication creates a name");
    assert_eq!(bindings(&sandbox, "served").len(), 1);
    sandbox.write("uses.oath", "(data Inner [] (In Int)) (data Outer [] (Out Inner))");
    run(&sandbox, "put uses.oath").exits(0);
    server
        .run("publish Outer --key 1.key")
        .exits(1)
        .complains("uses Inner, which has to be published first");
    server.run("publish Outer Inner --key 1.key").exits(0);
    run(&sandbox, "audit --store served").exits(0);
}

fn constants(prefix: &str, first: usize, count: usize) -> String {
    (first..first + count).map(|n| format!("(defn {prefix}{n} [] [] Int {n})\n")).collect()
}

#[test]
fn thirty_two_clients_publish_at_once_and_nothing_is_lost() {
    let sandbox = with_credentials(32);
    let server = Server::start(&sandbox, &[]);
    let client = |n: u8| {
        sandbox.write(&format!("{n}.oath"), constants("c", usize::from(n) * 2, 2));
        server.run(&format!("publish {n}.oath --key {n}.key")).exits(0);
        server.call(
            &Credential::Key(n),
            "publish",
            &publication(n, "contested", n.into(), None, "MIT"),
        )
    };
    let said: Vec<_> = thread::scope(|scope| {
        let clients: Vec<_> = (1..=32).map(|n| scope.spawn(move || client(n))).collect();
        clients.into_iter().map(|client| client.join().unwrap()).collect()
    });
    assert_eq!(said.iter().filter(|said| said.contains("at revision 1")).count(), 31, "{said:?}");
    let winner = said.iter().position(|said| said == "ok").unwrap() as i32 + 1;
    let expected = (2..66).map(|n| (format!("c{n}"), n)).chain([("contested".to_owned(), winner)]);
    let expected: BTreeMap<_, _> =
        expected.map(|(name, n)| (name, constant(n).hash().to_string())).collect();
    assert_eq!(bindings(&sandbox, "served"), expected);
    run(&sandbox, "audit --store served").exits(0).prints("96 entries: 65 signed publications");
}

#[test]
fn a_kill_in_mid_publication_loses_nothing_that_was_acknowledged() {
    let sandbox = with_credentials(1);
    sandbox.write("all.oath", constants("c", 0, 24));
    let mut interruptions = 0;
    for least in [0, 2, 5, 9] {
        let mut server = Server::start(&sandbox, &[]);
        let mut client = sandbox.spawn(&[
            "publish",
            "all.oath",
            "--key=1.key",
            "--json",
            "--remote",
            &server.url,
        ]);
        // An object is the first file that a transaction puts in place.
        let objects = || sandbox.path("served/objects").read_dir().map_or(0, Iterator::count);
        while objects() <= least && client.try_wait().unwrap().is_none() {
            thread::sleep(std::time::Duration::from_micros(200));
        }
        server.child.kill().unwrap();
        let told = wait(client);
        interruptions += usize::from(told.status == Some(1));
        run(&sandbox, "audit --store served").exits(0);
        let bound = bindings(&sandbox, "served");
        assert!(told.column("definitions", "name").iter().all(|name| bound.contains_key(name)));
    }
    assert!(interruptions > 0);
    Server::start(&sandbox, &[])
        .run("publish all.oath --key 1.key")
        .exits(0)
        .prints("already published");
    run(&sandbox, "audit --store served").exits(0).prints("24 entries: 24 signed publications");
}

#[test]
fn a_client_believes_neither_a_changed_journal_nor_a_wrong_object() {
    let sandbox = with_credentials(1);
    sandbox.write("lib.oath", constants("c", 1, 2));
    sandbox.write("app.oath", "(defn app [] [] Int (c1))");
    let server = Server::start(&sandbox, &["--public-reads"]);
    server.run("publish lib.oath --key 1.key").exits(0);
    server.run("resolve app.oath").exits(0);
    let since =
        format!("audit --since {}", server.run("audit --json").json()["head"].as_str().unwrap());
    server.run(&since).exits(0);

    let (names, journal) = (sandbox.read("served/names.json"), sandbox.read("served/log.jsonl"));
    let swap =
        |text: &str| text.replace(&constant(1).hash().to_string(), &constant(2).hash().to_string());
    sandbox.write("served/names.json", swap(&names));
    run(&sandbox, "audit --store served").exits(2).prints("c1: names.json binds it");
    sandbox.write("served/log.jsonl", swap(&journal));
    server.run("audit").exits(2).prints("entry 1: the line does not match its chain hash");
    server.run("resolve app.oath").exits(2).complains("fails its audit");
    server.run("license c1").exits(2).complains("fails its audit");
    sandbox.write("served/log.jsonl", journal.split_inclusive('\n').next().unwrap());
    server.run(&since).exits(2).prints("cut short or rewritten");

    let meta = sandbox.read(&format!("served/meta/{}.json", constant(1).hash()));
    let [def, meta] =
        [constant(2).encode(), meta.into()].map(|bytes| BASE64_STANDARD.encode(bytes));
    let text = json!({"def_b64": def, "meta_b64": meta}).to_string();
    let liar = answering(json!({"result": {"content": [{"text": text}]}}).to_string());
    for command in ["hydrate app.oath.lock", "clone app.oath"] {
        run(&sandbox, &format!("{command} --remote {liar}"))
            .exits(1)
            .complains("does not match its hash");
        assert!(!sandbox.path("codebase").exists());
    }
}

/// The address of a server that gives `body` in answer to anything.
fn answering(body: String) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        for stream in listener.incoming().map(Result::unwrap) {
            let mut request = BufReader::new(&stream);
            request.by_ref().lines().find(|line| line.as_ref().unwrap().is_empty());
            write!(&stream, "HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n{body}", body.len())
                .unwrap();
            let _ = request.read_to_end(&mut Vec::new());
        }
    });
    url
}
