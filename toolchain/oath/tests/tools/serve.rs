//! `serve`, spoken to one line at a time.

use std::{
    collections::BTreeSet,
    io::{BufRead, BufReader, Write},
    process::{Child, Stdio},
    sync::mpsc::{self, Receiver},
    thread,
    time::Duration,
};

use serde_json::{Value, json};

use crate::{
    FEE, LISTS, run,
    sandbox::{OATH, Sandbox, eventually},
    with,
};

/// Only so that a server which never answers fails the test, and does not hang it.
const PATIENCE: Duration = Duration::from_secs(300);

pub struct Client {
    server: Child,
    replies: Receiver<String>,
}

impl Client {
    pub fn new(sandbox: &Sandbox, args: &[&str]) -> Self {
        let mut command = sandbox.command(OATH, &[&["serve"], args].concat());
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (lines, (sender, replies)) =
            (BufReader::new(server.stdout.take().unwrap()).lines(), mpsc::channel());
        thread::spawn(move || lines.map(Result::unwrap).try_for_each(|line| sender.send(line)));
        let mut client = Self { replies, server };
        let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
        assert_eq!(client.ask("initialize", hello)["result"]["protocolVersion"], "2025-06-18");
        client.send(json!({"method": "notifications/initialized"}));
        client
    }

    fn write(&mut self, line: &[u8]) {
        self.server.stdin.as_mut().unwrap().write_all(&[line, b"\n"].concat()).unwrap();
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        self.write(message.to_string().as_bytes());
    }

    fn next(&mut self) -> Value {
        serde_json::from_str(&self.replies.recv_timeout(PATIENCE).unwrap()).unwrap()
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({"id": 1, "method": method, "params": params}));
        std::iter::repeat_with(|| self.next()).find(|message| message["id"] == 1).unwrap()
    }

    pub fn call(&mut self, name: &str, arguments: Value) -> Value {
        self.ask("tools/call", json!({"name": name, "arguments": arguments}))
    }

    pub fn close(mut self) {
        drop(self.server.stdin.take());
        assert!(self.server.wait().unwrap().success());
    }
}

pub fn text(reply: &Value) -> &str {
    reply["result"]["content"][0]["text"].as_str().unwrap()
}

#[test]
fn every_tool_answers_as_its_schema_and_its_command_do() {
    let sandbox = with(LISTS);
    let mut client = Client::new(&sandbox, &[]);
    let same = "(defn same [a] [(xs (List a))] (List a) xs (prop twice [(xs (List Int))] (== (same (same xs)) xs)))";
    sandbox.write("same.oath", same);
    let name = json!({"name": "reverse"});
    let calls = [
        ("put", json!({"source": same, "author": "ann"}), None),
        ("prove", name.clone(), None),
        ("why", name.clone(), None),
        (
            "context",
            json!({"names": ["reverse"], "budget": 70}),
            Some("context reverse --budget 70"),
        ),
        ("get", name.clone(), Some("get reverse")),
        ("ls", json!({}), Some("ls")),
        ("eval", json!({"expr": "7"}), Some("eval 7")),
        ("verify", name.clone(), Some("verify reverse")),
        ("mutate", json!({"name": "length"}), Some("mutate length")),
        ("cross", json!({"name": "same", "name_b": "reverse"}), Some("cross same reverse")),
        ("dependents", json!({"name": "List"}), Some("dependents List")),
        ("log", json!({"name": "same"}), Some("log same")),
        ("find", name.clone(), Some("find reverse")),
        ("find_spec", json!({"source": same}), Some("find --spec same.oath")),
        ("find_implies", json!({"source": same, "timeout": 600}), Some("find --implies same.oath")),
    ];
    let tools = client.ask("tools/list", json!({}))["result"]["tools"].take();
    for (name, arguments, command) in calls {
        let reply = client.call(name, arguments);
        let (result, tool) = (
            &reply["result"],
            tools.as_array().unwrap().iter().find(|tool| tool["name"] == name).unwrap(),
        );
        assert_eq!(result["isError"], false, "{reply}");
        for member in tool["outputSchema"]["required"].as_array().unwrap() {
            assert!(
                !result["structuredContent"][member.as_str().unwrap()].is_null(),
                "{name}.{member}"
            );
        }
        if let Some(command) = command {
            assert_eq!(text(&reply), run(&sandbox, command).out);
            assert_eq!(
                result["structuredContent"],
                run(&sandbox, &format!("{command} --json")).json()
            );
        }
    }
    client.close();
    assert_eq!(run(&sandbox, "log same --json").column("entries", "author"), ["ann"]);
}

#[test]
fn bad_requests_are_refused_and_the_session_goes_on() {
    let sandbox = with(FEE);
    let mut client = Client::new(&sandbox, &[]);
    assert_eq!(client.ask("nonsense", json!({}))["error"]["code"], -32601);
    assert_eq!(client.call("nonsense", json!({}))["error"]["code"], -32602);
    for (tool, arguments) in [
        ("get", json!({})),
        ("ls", json!({"extra": 1})),
        ("prove", json!({"name": "fee", "timeout": -1})),
    ] {
        let result = &client.call(tool, arguments)["result"];
        let text = result["content"][0]["text"].as_str().unwrap();
        assert!(result["isError"] == true && text.starts_with("error: bad arguments"), "{result}");
    }
    for bad in [&br"\ud800"[..], b"\xFF"] {
        let head = br#"{"jsonrpc":"2.0","id":9,"method":"tools/call","params":{"name":"eval","arguments":{"expr":""#;
        client.write(&[head, bad, br#""}}}"#].concat());
        let reply = client.next();
        assert_eq!((&reply["id"], &reply["error"]["code"]), (&json!(9), &json!(-32602)));
    }
    for (tool, arguments) in [
        ("get", json!({"name": "missing"})),
        ("prove", json!({"name": "source.oath"})),
        ("put", json!({"source": "(defn fine [] [] Int 1) (defn bad [] [] Int true)"})),
        ("put", json!({"source": FEE, "context": "abc"})),
        ("eval", json!({"expr": "(".repeat(1_000_000)})),
    ] {
        let reply = client.call(tool, arguments);
        assert!(
            reply["result"]["isError"] == true && text(&reply).starts_with("error: "),
            "{reply}"
        );
    }
    let refuted = client.call("prove", json!({"name": "fee.positive"}));
    assert!(refuted["result"]["isError"] == false && text(&refuted).contains("amount = 1000"));
    client.close();
}

#[test]
fn a_long_call_reports_progress_lets_others_by_and_can_be_cancelled() {
    // The first mutant dies at once. Hundreds of later ones loop on every case of every property.
    let props = "(prop p [(n Int)] (== (spin n) 1))".repeat(20);
    let guards =
        (0..100).fold("2".to_owned(), |rest, n| format!("(if (== {n} {n}) {rest} (spin n))"));
    let source = format!("(defn spin [] [(n Int)] Int (- 3 {guards}) {props})");
    let sandbox = with(&source);
    let mut client = Client::new(&sandbox, &[]);
    let params =
        json!({"name": "mutate", "arguments": {"name": "spin"}, "_meta": {"progressToken": "t"}});
    client.send(json!({"id": 2, "method": "tools/call", "params": params}));
    let progress = client.next();
    assert_eq!(progress["params"]["progressToken"], "t", "{progress}");
    assert_eq!(text(&client.call("eval", json!({"expr": "(spin 0)"}))), "1 : Int\n");

    client.send(json!({"method": "notifications/cancelled", "params": {"requestId": 2}}));
    // This waits for its turn, which comes only when the cancelled work has ended.
    assert!(text(&client.call("verify", json!({"name": "spin"}))).contains("passed"));
    client.close();
    assert!(!run(&sandbox, "ls").exits(0).out.contains("mutants"));
}

#[test]
fn a_cancelled_proof_keeps_its_verdicts_and_the_next_call_has_solvers() {
    // The only known counterexamples to the second property have 16 digits.
    let sandbox = with(&format!(
        "{FEE} (defn cube [] [(x Int)] Int (* x (* x x))
          (prop easy [] (== (cube 2) 8))
          (prop hard [(x Int) (y Int) (z Int)] (not (== 33 (+ (cube x) (+ (cube y) (cube z)))))))"
    ));
    let mut client = Client::new(&sandbox, &[]);
    let params = json!({"name": "prove", "arguments": {"name": "cube", "effort": "deep"}});
    client.send(json!({"id": 2, "method": "tools/call", "params": params}));
    eventually("the first verdict", || run(&sandbox, "get cube").out.contains("easy: proven"));
    client.send(json!({"method": "notifications/cancelled", "params": {"requestId": 2}}));

    assert!(text(&client.call("prove", json!({"name": "fee"}))).contains("amount = 1000"));
    client.close();
    run(&sandbox, "get cube").prints("easy: proven").prints("hard: tested");
}

#[test]
fn a_long_session_goes_on_in_a_new_process() {
    let sandbox = with(LISTS);
    sandbox.script("noted", r#"echo $PPID >> servers; exec "$OATH_Z3" "$@""#);
    let mut client = Client::new(&sandbox, &["--solver=./noted"]);
    let prove = |client: &mut Client| {
        let reply = client.call("prove", json!({"name": "length"}));
        assert!(text(&reply).contains("PROVEN"), "{reply}");
        sandbox.read("servers").lines().map(String::from).collect::<BTreeSet<_>>().len()
    };
    assert_eq!(prove(&mut client), 1);
    client.write(br#"{"id": 0, "method": "ping"}"#);
    assert!(client.next()["error"].is_object());
    for n in 0..300 {
        let params = json!({"name": "eval", "arguments": {"expr": n.to_string()}});
        client.send(json!({"id": n + 2, "method": "tools/call", "params": params}));
        let reply = client.next();
        assert_eq!(reply["id"], n + 2, "{reply}");
        assert!(text(&reply).starts_with(&n.to_string()), "{reply}");
    }
    assert_eq!(prove(&mut client), 2);
    client.close();
}
