//! What a registry allows when its operator has said nothing, and what it limits.

use std::{fs, os::unix::fs::PermissionsExt};

use serde_json::json;

use crate::{
    DOUBLE, run,
    server::{Credential, READ_TOKEN, Server, WRITE_TOKEN, publication, with_credentials},
};

#[test]
fn an_unlisted_key_gets_only_what_a_flag_opens() {
    let sandbox = with_credentials(1);
    let table = [
        ("", "401 ", "401 "),
        ("--tokens=tokens.json", "401 ", "401 "),
        ("--authorized-keys=keys.json", "401 ", "401 "),
        ("--public-reads", "ok", "needs write permission"),
        ("--open-to-any-key", "ok", "ok"),
    ];
    for (flags, reading, writing) in table {
        let server = Server::with_only(&sandbox, &Vec::from_iter(flags.split_whitespace()));
        let said = server.call(&Credential::Key(2), "journal", &json!({}));
        assert!(said.starts_with(reading), "{flags}: {said}");
        let said =
            server.call(&Credential::Key(2), "publish", &publication(2, "a", 1, None, "MIT"));
        assert!(said == writing || writing != "ok" && said.contains(writing), "{flags}: {said}");
    }
}

#[test]
fn a_token_that_is_listed_twice_stops_the_server() {
    let sandbox = with_credentials(1);
    for again in ["a-secret-of-some-length", r"\u0061-secret-of-some-length"] {
        let grants = format!(
            r#"{{"a-secret-of-some-length": {{"principal": "ann"}},
                "{again}": {{"principal": "bob", "write": true}}}}"#
        );
        sandbox.write("twice.json", grants);
        let ran = run(&sandbox, "serve --http 127.0.0.1:0 --tokens twice.json").exits(1);
        assert!(!ran.complains("listed twice, for ann and for bob").err.contains("secret"));
    }
}

#[test]
fn a_key_that_others_can_read_and_a_list_that_others_can_write_are_refused() {
    let sandbox = with_credentials(1);
    let chmod = |file, mode| {
        fs::set_permissions(sandbox.path(file), fs::Permissions::from_mode(mode)).unwrap();
    };
    for mode in [0o644, 0o640, 0o602] {
        chmod("1.key", mode);
        run(&sandbox, "reserve a/* --key 1.key").exits(1).complains("next: chmod 600 1.key");
    }
    chmod("1.key", 0o400);
    run(&sandbox, "reserve a/* --key 1.key").exits(0);
    chmod("keys.json", 0o666);
    run(&sandbox, "serve --http 127.0.0.1:0 --authorized-keys keys.json")
        .exits(1)
        .complains("keys.json: any user can write it");
}

#[test]
fn a_call_that_takes_too_much_memory_is_stopped_alone() {
    let sandbox = with_credentials(1);
    let server = Server::start(&sandbox, &["--call-memory=64M"]);
    let many: String =
        (0..60_000).map(|n| format!("(defn f{n} [] [(n Int)] Int (+ n {n}))")).collect();
    let said = server.call(&Credential::Token(WRITE_TOKEN), "put", &json!({"source": many}));
    assert!(said.contains("limit of 64.00 MiB of memory"), "{said:.300}");
    assert_eq!(server.call(&Credential::Token(READ_TOKEN), "eval", &json!({"expr": "1"})), "ok");
}

#[test]
fn a_full_store_takes_no_more_and_can_still_be_read() {
    let sandbox = with_credentials(1);
    let server = Server::start(&sandbox, &["--max-store=64K"]);
    let publish = |n| {
        server.call(
            &Credential::Key(1),
            "publish",
            &publication(1, &format!("n{n}"), n, None, "MIT"),
        )
    };
    let refused = (0..100).find(|n| publish(*n) != "ok").unwrap();
    let journal = sandbox.read("served/log.jsonl");
    assert!(refused > 0 && publish(refused).contains("store is full: its limit is 64.00 KiB"));
    assert_eq!(sandbox.read("served/log.jsonl"), journal);
    assert_eq!(server.call(&Credential::Key(1), "get", &json!({"name": "n0"})), "ok");
}

#[test]
fn no_reply_says_where_the_servers_files_are() {
    let sandbox = with_credentials(1);
    let absolute = |file| sandbox.path(file).display().to_string();
    sandbox.write("src/double.oath", DOUBLE);
    sandbox.write("src/bad.oath", "(defn bad [] [] Int true)");
    sandbox.oath(&["put", &absolute("src/double.oath"), "--store=served"]).exits(0);
    sandbox.oath(&["put", &absolute("src/bad.oath"), "--store=served"]).exits(1);
    sandbox.script("broken", "exit 1");
    let solver = format!("--solver={}", absolute("broken"));
    let server = Server::start(&sandbox, &[&solver]);
    let reply = |tool, arguments| {
        let params = json!({"name": tool, "arguments": arguments});
        let text = server.request(&Credential::Key(1), "tools/call", params).1.to_string();
        assert!(!text.contains(&absolute("")), "{text}");
        text
    };
    assert!(reply("get", json!({"name": "double"})).contains("src/double.oath"));
    assert!(reply("log", json!({})).contains("src/bad.oath"));
    assert!(reply("prove", json!({"name": "double"})).contains("the solver broken"));
    let counts = "(defn double [] [(n Int)] Int (if (< n 1) 0 (+ 2 (double (- n 1)))))";
    assert!(reply("put", json!({"source": counts})).contains("the solver broken"));
    sandbox.write("served/names.json", "{");
    assert!(reply("get", json!({"name": "double"})).contains("names.json"));
    reply("ls", json!({}));
}
