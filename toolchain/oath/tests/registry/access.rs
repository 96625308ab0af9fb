//! Who may call what, and how much.

use std::collections::BTreeSet;

use oath_registry::{Delegation, Reservation, Statement};
use serde_json::{Value, json};

use crate::{
    DOUBLE, run,
    sandbox::{OATH, Ran, eventually, signal},
    server::{
        Credential, READ_TOKEN, Server, WRITE_TOKEN, constant, key, publication, signed,
        with_credentials,
    },
    transfers,
};

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Needs {
    Reading,
    Writing,
    Signing,
}

fn calls() -> Vec<(&'static str, Needs, Value)> {
    let (holder, namespace) = (key(1).public(), "team/*".to_owned());
    let claim = Reservation {
        namespace: namespace.clone(),
        authority: None,
        authority_rev: 0.into(),
        pubkey: holder,
    };
    let grant = Delegation {
        revokes: false,
        namespace,
        subject: key(2).public(),
        scope: None,
        authority: holder,
        authority_rev: 1.into(),
        delegation_rev: Some(0.into()),
        pubkey: holder,
    };
    let by_name = [
        "get",
        "dependents",
        "verify",
        "prove",
        "why",
        "mutate",
        "find",
        "find_equiv",
        "head",
        "authority",
        "license",
    ];
    let mut calls = vec![
        ("publish", Needs::Signing, publication(1, "one", 1, None, "MIT")),
        ("reserve", Needs::Signing, signed(Statement::Reserve(claim), 1)),
        ("delegate", Needs::Signing, signed(Statement::Delegate(grant), 1)),
        ("transfer", Needs::Signing, transfers::arguments(3, 1, [1, 3])),
        ("put", Needs::Writing, json!({"source": DOUBLE, "author": "someone-else"})),
        ("cross", Needs::Writing, json!({"name": "double", "name_b": "twice", "record": true})),
        ("cross", Needs::Reading, json!({"name": "double", "name_b": "twice"})),
        ("object", Needs::Reading, json!({"hash": constant(1).hash().to_string()})),
        ("context", Needs::Reading, json!({"names": ["double"]})),
        ("hint", Needs::Writing, json!({"name": "double"})),
        ("note_tell", Needs::Writing, json!({"subject": "double", "text": "It is even."})),
        ("note_ask", Needs::Reading, json!({"question": "even"})),
        ("note_explain", Needs::Reading, json!({"subject": "double"})),
        ("eval", Needs::Reading, json!({"expr": "(double 2)"})),
    ];
    calls.extend(
        ["ls", "log", "journal", "note_brief", "note_changes"]
            .map(|tool| (tool, Needs::Reading, json!({}))),
    );
    calls.extend(
        ["find_spec", "find_implies"].map(|tool| (tool, Needs::Reading, json!({"source": DOUBLE}))),
    );
    calls.extend(by_name.map(|tool| (tool, Needs::Reading, json!({"name": "double"}))));
    calls
}

#[test]
fn each_credential_gets_each_tool_or_the_right_refusal() {
    let sandbox = with_credentials(1);
    sandbox.write("two.oath", format!("{DOUBLE} (defn twice [] [(n Int)] Int (* 2 n))"));
    run(&sandbox, "put two.oath --store served").exits(0);
    let (private, public) =
        (Server::start(&sandbox, &[]), Server::start(&sandbox, &["--public-reads"]));
    let table = [
        (&private, Credential::None, None),
        (&public, Credential::Token("a-token-that-is-unknown"), None),
        (&public, Credential::BadSignature, None),
        (&public, Credential::None, Some(Needs::Reading)),
        (&private, Credential::Token(READ_TOKEN), Some(Needs::Reading)),
        (&private, Credential::Key(2), None),
        (&public, Credential::Key(2), Some(Needs::Reading)),
        (&private, Credential::Token(WRITE_TOKEN), Some(Needs::Writing)),
        (&private, Credential::Key(1), Some(Needs::Signing)),
    ];
    for (tool, needs, arguments) in calls() {
        for (row, (server, credential, may)) in table.iter().enumerate() {
            let expected = match may {
                None => "401 ",
                Some(may) if needs <= *may => "ok",
                Some(Needs::Reading) => "needs write permission",
                Some(_) => "must be signed by the key",
            };
            let said = server.call(credential, tool, &arguments);
            assert!(
                said == expected || expected != "ok" && said.contains(expected),
                "{tool}, row {row}: {said}"
            );
        }
    }
    let listed = public.request(&Credential::None, "tools/list", json!({})).1;
    let listed = listed["result"]["tools"]
        .as_array()
        .unwrap()
        .iter()
        .map(|tool| tool["name"].as_str().unwrap());
    assert_eq!(BTreeSet::from_iter(listed), calls().iter().map(|call| call.0).collect());

    let log = run(&sandbox, "log --json --store served").exits(0);
    let entries = log.column("entries", "kind").into_iter().zip(log.column("entries", "author"));
    let authors: BTreeSet<_> =
        entries.skip(2).filter(|(kind, _)| kind != "prove").map(|entry| entry.1).collect();
    assert_eq!(authors, BTreeSet::from(["writer".to_owned(), key(1).public().to_string()]));
    let logged = sandbox.read("server.log");
    assert!(logged.contains(" 200 ok ") && !logged.contains("a-token"), "{logged}");
}

#[test]
fn the_protocol_answers_what_is_wrong_with_a_request() {
    let sandbox = with_credentials(1);
    let server = Server::start(&sandbox, &["--public-reads"]);
    let post = |body: &str| {
        let (status, reply) = server.post(&Credential::None, body);
        (status, reply["error"]["code"].as_i64())
    };
    let call =
        |params| format!(r#"{{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{params}}}"#);
    assert_eq!(post(r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#), (202, None));
    assert_eq!(post("{"), (400, Some(-32700)));
    assert_eq!(post("[]"), (400, Some(-32600)));
    assert_eq!(post(r#"{"jsonrpc":"2.0","id":1,"method":"dance"}"#), (200, Some(-32601)));
    assert_eq!(post(&call(r#"{"name":"dance"}"#)), (200, Some(-32602)));
    let mistyped = server.call(&Credential::None, "get", &json!({"name": 1}));
    assert!(mistyped.contains("bad arguments for get") && mistyped.contains(r#""isError":true"#));
    assert_eq!(post(&call(r#"{"name":"get","arguments":{"name":"\ud800"}}"#)), (400, Some(-32700)));
    assert_eq!(post(&" ".repeat((4 << 20) + 1)).0, 413);
    let greeting = server.request(&Credential::None, "initialize", json!({})).1;
    assert_eq!(
        (&greeting["id"], &greeting["result"]["protocolVersion"]),
        (&json!(7), &json!("2025-06-18"))
    );

    let get = |path| {
        Server::agent().get(format!("{}{path}", server.url)).call().unwrap().status().as_u16()
    };
    assert_eq!(["/", "/health", "/mcp", "/other"].map(get), [200, 200, 405, 404]);
    let from_page = Server::agent().post(format!("{}/mcp", server.url)).header("Origin", "null");
    assert_eq!(from_page.send("").unwrap().status(), 403);
}

#[test]
fn one_caller_runs_out_of_requests_or_of_time_and_another_does_not() {
    let sandbox = with_credentials(1);
    let server = Server::start(&sandbox, &["--rate=3", "--work=1s", "--call-time=1s"]);
    let (writer, reader) = (Credential::Token(WRITE_TOKEN), Credential::Token(READ_TOKEN));
    // Each case of each property uses all its fuel, which would take hours.
    let props = "(prop p [(n Int)] (== (slow 60) n))".repeat(5000);
    let slow = format!(
        "(defn slow [] [(n Int)] Int (if (< n 1) 0 (+ (slow (- n 1)) (slow (- n 1)))) {props})"
    );
    assert!(
        server
            .call(&writer, "put", &json!({"source": slow}))
            .contains("stopped at this registry's limit of 1s")
    );
    for tool in ["eval", "prove"] {
        let said = server.call(&writer, tool, &json!({}));
        assert!(said.starts_with("429 ") && said.contains("may run for 1s a minute"), "{said}");
    }
    assert_eq!(server.call(&reader, "eval", &json!({"expr": "1"})), "ok");

    // Strangers at one address share an allowance, however many keys they make.
    let ping = |seed| server.request(&Credential::Key(seed), "ping", json!({}));
    assert_eq!([11, 12, 13, 14, 1].map(|seed| ping(seed).0), [401, 401, 401, 429, 200]);
    assert!(ping(15).1.to_string().contains("3 requests a minute; try again in"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_server_that_is_told_to_stop_finishes_the_publication_in_hand() {
    use std::os::unix::fs::MetadataExt;

    let sandbox = with_credentials(1);
    let mut server = Server::start(&sandbox, &[]);
    let lock = std::fs::File::open(sandbox.path("served")).unwrap();
    lock.lock().unwrap();
    let inode = format!(":{} ", lock.metadata().unwrap().ino());
    std::thread::scope(|scope| {
        let call = scope.spawn(|| {
            server.call(&Credential::Key(1), "publish", &publication(1, "one", 1, None, "MIT"))
        });
        eventually("the call waits for the store", || {
            let locks = std::fs::read_to_string("/proc/locks").unwrap();
            locks.lines().any(|line| line.contains("->") && line.contains(&inode))
        });
        signal(&server.child, "-TERM");
        eventually("the server begins to stop", || sandbox.read("server.log").contains("stopping"));
        lock.unlock().unwrap();
        assert_eq!(call.join().unwrap(), "ok");
    });
    assert!(server.child.wait().unwrap().success());
    run(&sandbox, "eval (one) --store served").exits(0).prints("1 : Int");
}

#[test]
fn a_mistake_with_a_secret_is_refused_without_showing_it() {
    let sandbox = with_credentials(1);
    for tokens in [r#"{"secret":{"principal":"a"}}"#, r#"{"ann":"secret-secret-secret"}"#, "{}"] {
        sandbox.write("bad.json", tokens);
        let ran = run(&sandbox, "serve --http 127.0.0.1:0 --tokens bad.json")
            .exits(1)
            .complains("bad.json");
        assert!(!ran.err.contains("secret"), "{}", ran.err);
    }
    let secret = key(1).write();
    let ran = run(&sandbox, &format!("reserve a/* --key {}", secret.trim()))
        .exits(1)
        .complains("not the key");
    assert!(!ran.err.contains(&secret[..16]));

    run(&sandbox, "keygen --out new").exits(0);
    let made = sandbox.read("new.key");
    run(&sandbox, "keygen --out new").exits(1).complains("never replaced");
    assert_eq!(sandbox.read("new.key"), made);
    let mode = std::os::unix::fs::MetadataExt::mode(&sandbox.path("new.key").metadata().unwrap());
    assert_eq!(mode & 0o077, 0);
    run(&sandbox, "reserve a/* --key new.pub").exits(1).complains("is a public key");

    let server = Server::start(&sandbox, &[]);
    server.run("audit").exits(1).complains("needs a signed request or a token");
    let mut audit = sandbox.command(OATH, &["audit", "--remote", &server.url]);
    Ran::from(audit.env("OATH_TOKEN", READ_TOKEN).output().unwrap()).exits(0);
}
