//! `oath note`, on the command line and over MCP.

use std::{
    io::{BufRead, BufReader, Write},
    process::Stdio,
};

use serde_json::{Value, json};

use crate::{
    LOCK, OPEN, Ran, SHOP, locked,
    sandbox::{OATH, Sandbox},
};

const GREET: &str = "(defn greet [] [(io {log (-> Int Int)})] Int ((. io log) 0))";

fn proved() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("shop.oath", [SHOP, OPEN, GREET].concat());
    sandbox.oath(&["prove", "shop.oath"]).exits(0);
    sandbox
}

impl Sandbox {
    fn note(&self, args: &[&str]) -> Ran {
        self.oath(&[&["note"], args].concat())
    }

    /// Records a note, and gives its number.
    fn tell(&self, args: &[&str]) -> String {
        self.note(&[&["tell", "--json"], args].concat()).exits(0).json()["note"]["id"].to_string()
    }
}

#[test]
fn a_tier_is_earned_by_a_claim() {
    let sandbox = proved();
    let tell =
        |claim: &str| sandbox.note(&["tell", "clamp", "text", "--author=ann", "--claim", claim]);
    sandbox.note(&["tell", "clamp", "text"]).exits(0).prints("clamp  asserted, by unattributed");
    tell("(prop p [(n Int)] (<= 0 (clamp n)))").exits(0).prints("clamp  proven, by ann");
    tell("(prop p [(n Int)] (== 1 (ratio (- (clamp n) 987654))))")
        .exits(0)
        .prints("clamp  tested, by ann");
    tell("(prop p [(n Int)] (not (== (clamp n) 4321)))").exits(2).prints("n = 4321");
    tell("(prop p [] (clmp 1))").exits(1);
    sandbox.note(&["tell", "total.non-negatve", "text"]).exits(1).complains("`total.non-negative`");
    sandbox.note(&["tell", "clamp", " "]).exits(1).complains("needs some text");
    sandbox.note(&["tell", "clamp", "text", "--replaces=1"]).exits(1).complains("no note 1");
    sandbox.note(&["explain", "clamp"]).exits(0).prints("clamp : (-> Int Int)").prints("3 notes");
    sandbox.oath(&["doctor"]).exits(0);
}

#[test]
fn notes_turn_stale_and_orphaned_with_their_subjects() {
    let sandbox = proved();
    for subject in ["double", "double.of-two", "capability:log", "ratio.one"] {
        sandbox.tell(&[subject, "text"]);
    }
    let last = sandbox.tell(&["clamp", "text", "--claim=(prop p [] (== (clamp 2) (double 1)))"]);
    let before =
        sandbox.note(&["brief"]).exits(0).prints("Open goals (1)\nratio.one").omits("Stale");
    before.prints("Notes on open goals (1)").prints(&format!("--since {last}"));

    sandbox.edit("shop.oath", "(prop of-two [] (== (double 2) 4))", "");
    sandbox.edit("shop.oath", "(+ k k)", "(* 3 k)");
    sandbox.edit("shop.oath", "(-> Int Int)})] Int", "(-> Int Bool)})] Bool");
    sandbox.oath(&["put", "shop.oath"]).exits(0);
    let brief = sandbox.note(&["brief", "--json"]).exits(0);
    assert_eq!(
        brief.column("stale", "subject"),
        ["double", "double.of-two", "capability:log", "clamp"]
    );
    assert_eq!(brief.column("stale", "state"), ["stale", "orphaned", "stale", "stale"]);
    let changes = sandbox.note(&["changes", "--json", "--since", &last]).exits(0);
    assert_eq!(changes.column("events", "name"), ["double", "greet"]);
    assert_eq!(changes.column("outdated", "subject").len(), 4);
}

#[test]
fn a_name_that_left_the_sources_orphans_its_notes() {
    let sandbox = locked(&[SHOP, GREET].concat());
    sandbox.tell(&["greet", "text", "--lock", LOCK]);
    sandbox.write("shop.oath", SHOP);
    sandbox.note(&["brief", "--lock", LOCK]).exits(0).prints("ORPHANED").prints("3 proven, 0 open");
    sandbox.note(&["explain", "greet", "--lock", LOCK]).exits(0).prints("greet : gone");
}

#[test]
fn two_answers_conflict_until_one_is_replaced() {
    let sandbox = proved();
    let first = sandbox.tell(&["capability:log", "It never fails.", "--topic=failure"]);
    sandbox.tell(&["capability:log", "It is slow.", "--topic=speed"]);
    sandbox.tell(&["capability:log", "it is slow", "--topic=Speed"]);
    sandbox.note(&["brief"]).omits("conflict");
    let conflict = format!("CONFLICT with note {first}");
    sandbox
        .note(&["tell", "capability:log", "It may fail.", "--topic=failure"])
        .exits(0)
        .prints(&conflict);
    sandbox.note(&["brief"]).prints("Notes in conflict (2)");
    sandbox.tell(&["capability:log", "It may fail.", "--topic=failure", "--replaces", &first]);
    sandbox.note(&["brief"]).omits("conflict");
    sandbox.note(&["explain", "capability:log"]).prints("REPLACED\n    It never fails.");
    sandbox.write(LOCK, "format oath-proofs-lock/1\nend\n");
    sandbox.oath(&["ledger", "greet"]).exits(0).prints("It may fail.").omits("never");
}

#[test]
fn ask_answers_with_provenance_or_not_at_all() {
    let sandbox = proved();
    sandbox.tell(&["ratio.one", "Deep effort was tried.", "--author=ann"]);
    let ran = sandbox.note(&["ask", "is total non-negative?"]).exits(0).omits("not known");
    ran.prints("total.non-negative  PROVEN, on record in the store at ").omits("ratio");
    sandbox
        .note(&["ask", "what was tried for ratio"])
        .exits(0)
        .prints("asserted, by ann")
        .omits("not known");
    sandbox.note(&["ask", "is total commutative"]).exits(0).prints("not known");
    sandbox.edit("shop.oath", "(/ n n)", "(/ n 1)");
    sandbox.oath(&["put", "shop.oath"]);
    sandbox.note(&["ask", "tried", "ratio"]).exits(0).prints("not known").prints("STALE");
    sandbox.note(&["brief", "--store=absent"]).exits(1).complains("there is no store");
}

#[test]
fn mcp_tools_answer_as_the_commands_do() {
    let sandbox = proved();
    let mut command = sandbox.command(OATH, &["serve", "--author=agent"]);
    let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut replies) =
        (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()).lines());
    let mut ask = |method: &str, params: Value| {
        writeln!(
            input,
            "{}",
            json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
        )
        .unwrap();
        let mut replies =
            replies.by_ref().map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
        replies.find(|reply| reply["id"] == 1).unwrap()["result"].take()
    };
    ask(
        "initialize",
        json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}),
    );
    let mut call = |name: &str, arguments: Value| {
        ask("tools/call", json!({"name": name, "arguments": arguments}))["structuredContent"].take()
    };

    assert_eq!(
        call("note_tell", json!({"subject": "ratio.one", "text": "Raises at 0."}))["note"]["author"],
        "agent"
    );
    for (tool, arguments, command) in [
        ("note_ask", json!({"question": "raises"}), &["ask", "raises"][..]),
        ("note_brief", json!({}), &["brief"]),
        ("note_explain", json!({"subject": "ratio"}), &["explain", "ratio"]),
        ("note_changes", json!({"since": 2}), &["changes", "--since=2"]),
    ] {
        let answer = call(tool, arguments);
        assert_eq!(answer["notes"][0]["text"], "Raises at 0.", "{tool}");
        assert_eq!(answer, sandbox.note(&[command, &["--json"]].concat()).json());
    }
    let kept =
        call("put", json!({"source": "(defn double [] [(k Int)] Int k)", "keep_spec": true}));
    assert_eq!(kept["definitions"][0]["failures"][0]["kind"], "property-dropped");
    drop(input);
    assert!(server.wait().unwrap().success());
}

#[test]
fn why_shows_the_notes_on_its_goal() {
    let sandbox = proved();
    for subject in ["ratio.one", "ratio", "total"] {
        sandbox.tell(&[subject, &format!("About {subject}!")]);
    }
    let ran = sandbox.oath(&["why", "ratio.one"]).exits(0);
    ran.prints("About ratio.one!").prints("About ratio!").omits("About total");
}
