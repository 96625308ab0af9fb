//! Assumptions about capabilities, tried against a server on loopback.

use std::{
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    sync::{Arc, Mutex},
    time::{Duration, SystemTime},
};

use oath_kernel::lang::Hash;
use serde_json::{Value, json};

use crate::{
    LOCK, Ran,
    sandbox::{OATH, Sandbox},
};

const RECORD: &str = "oath-assumptions.json";
const DAY: Duration = Duration::from_secs(24 * 60 * 60);

const SOURCE: &str = r#"(import std/string)
(type World {service Str fetch (-> Str Str) emit (-> Str Str)})
(defn ask [] [(world World) (path Str)] Str ((. world fetch) (str-append (. world service) path)))
(defn is-up [] [(world World) (path Str)] Bool (== (ask world path) "up"))
(defn status [] [(world World)] Int (if (is-up world "/a") 0 1)
  (prop is-0-if-up [(world World)] (=> (is-up world "/a") (== (status world) 0))))
(defn pure [] [(n Int)] Int n)
"#;

const ASSUMPTION: &str = r#"[[assumption]]
name = "up"
owner = "ops"
property = "is-up"
inputs = [{ path = "/a" }, { path = "/b" }]
max-age = "7d"
"#;

const CONTRACT: &str = "[contract.criteria]\nfresh = 'checked up'\n";

#[derive(Default)]
struct Service {
    /// It answers `up`, but for this path.
    broken: Option<&'static str>,
    requests: Vec<String>,
}

/// A locked project, and the service that it talks to.
struct World {
    sandbox: Sandbox,
    service: Arc<Mutex<Service>>,
    url: String,
}

impl World {
    fn new(rules: &str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let service = Arc::<Mutex<Service>>::default();
        let world = Self { sandbox: Sandbox::new(), service: service.clone(), url };
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
                let (path, mut service) = (head[0].split(' ').nth(1), service.lock().unwrap());
                service.requests.extend(path.map(str::to_owned));
                let body = if service.broken == path { "a secret" } else { "up" };
                write!(stream, "HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n{body}").unwrap();
            }
        });
        world.sandbox.write("app.oath", SOURCE);
        world.sandbox.write("oath.toml", rules);
        world.oath("check --update");
        world
    }

    /// Every command is given the service's address, so that any of them could reach it.
    fn oath(&self, line: &str) -> Ran {
        let mut command = self.sandbox.command(OATH, &Vec::from_iter(line.split(' ')));
        command.env("OATH_VALUE_SERVICE", &self.url).output().unwrap().into()
    }

    fn breaks(&self, path: Option<&'static str>) {
        self.service.lock().unwrap().broken = path;
    }

    fn take_requests(&self) -> Vec<String> {
        std::mem::take(&mut self.service.lock().unwrap().requests)
    }

    fn state(&self) -> String {
        self.oath("ledger status --json").column("assumptions", "state").concat()
    }

    fn date_result(&self, time: SystemTime) {
        let mut record: Value = self.sandbox.read(RECORD).parse().unwrap();
        record["results"][0]["time"] = json!(humantime::format_rfc3339_seconds(time).to_string());
        self.sandbox.write(RECORD, record.to_string());
    }
}

#[test]
fn an_assumption_goes_through_its_four_states_and_a_contract_needs_the_one() {
    let world = World::new(&format!("{ASSUMPTION}{CONTRACT}"));
    let is = |state: &str, why: &str| {
        assert_eq!(world.state(), state);
        world.oath("check").exits(if state == "checked" { 0 } else { 2 }).prints(why);
    };
    is("never-checked", "assumption up is never checked");
    world.oath("verify --assumptions").exits(0).prints("✓ up  checked on 2 inputs");
    is("checked", "passed");
    world.date_result(SystemTime::now() - 6 * DAY);
    is("checked", "passed");
    world.date_result(SystemTime::now() - 8 * DAY);
    is("stale", "over 7d ago");
    world.date_result(SystemTime::now() + DAY);
    is("stale", "in the future");

    world.breaks(Some("/b"));
    world.oath("verify --assumptions").exits(2).prints(r#"with path = "/b", it is false"#);
    world.date_result(SystemTime::now() - 8 * DAY);
    is("failed", "assumption up has failed");
    world.oath("ledger status").exits(2).prints("✗ up  FAILED").prints("owner: ops");
    world.oath("ledger pure").exits(0).omits("assumptions");

    world.sandbox.write("oath.toml", ASSUMPTION.replace("\"up\"", "\"renamed\""));
    assert_eq!(world.state(), "failed");
    world.oath("check").complains("the assumption renamed has failed");
    world.breaks(None);
    world.oath("verify --assumptions").exits(0);
    world.sandbox.edit(
        "app.oath",
        "(. world service) path",
        "(. world service) (str-append path \"/\")",
    );
    world.oath("ledger status").prints("STALE: its property or inputs have changed since it held");
}

#[test]
fn nothing_is_touched_unless_asked_and_no_reply_is_kept() {
    let world = World::new(ASSUMPTION);
    let others = ["check", "ledger status", "report", "verify --all", "evidence export -o e"];
    for line in others.into_iter().chain(["evidence verify e", "prove --all"]) {
        world.oath(line).exits(0);
    }
    world.oath("verify --assumptions down").exits(1).complains("no assumption called `down`");
    assert!(world.take_requests().is_empty() && !world.sandbox.path(RECORD).exists());

    // The record has `emit` too, which could not be supplied here and which the property leaves alone.
    world.breaks(Some("/a"));
    world.oath("verify --assumptions --json").exits(2).omits("secret");
    assert_eq!(world.take_requests(), ["/a", "/b"]);
    world.oath("verify --assumptions --show-calls").prints(r#"/a" gave "a secret""#);
    let record = world.sandbox.read(RECORD);
    assert!(!record.contains("secret") && !record.contains(&world.url));

    let unset = world.sandbox.oath(&["verify", "--assumptions"]);
    unset.exits(1).prints("NOT TRIED").prints("OATH_VALUE_SERVICE");
    assert_eq!(world.sandbox.read(RECORD), record);
}

#[test]
fn a_checked_assumption_proves_nothing() {
    let world = World::new(ASSUMPTION);
    world.oath("verify --assumptions").exits(0);
    world.sandbox.edit(
        "app.oath",
        r#"(=> (is-up world "/a") (== (status world) 0))"#,
        "(== (status world) 0)",
    );
    assert_eq!(world.state(), "checked");
    assert_eq!(world.oath("check --json").exits(2).row("status.is-0-if-up")["verdict"], "refuted");
}

#[test]
fn a_property_that_gives_no_answer_about_the_world_fails() {
    let world = World::new("");
    let properties = [
        ("raises", "(== (/ 1 (if (is-up world \"/a\") 0 1)) 1)", "division by zero"),
        ("spins", "(if (is-up world \"/a\") (spin 0) true)", "out of time"),
        ("skips", "(if true true (is-up world \"/a\"))", "it calls no capability"),
        ("errs", "(== ((. world fetch) \"no address\") \"up\")", "as a failed call does"),
    ];
    let (mut source, mut rules) =
        (format!("{SOURCE}(defn spin [] [(n Int)] Bool (spin n))"), String::new());
    for (name, body, _) in properties {
        source += &format!("(defn {name} [] [(world World)] Bool {body})\n");
        rules += &format!("[[assumption]]\nname = '{name}'\nowner = 'ops'\nproperty = '{name}'\n");
    }
    world.sandbox.write("app.oath", source);
    world.sandbox.write("oath.toml", rules);
    for (name, _, why) in properties {
        let limit = if name == "spins" { " --time-limit 100ms" } else { "" };
        world.oath(&format!("verify --assumptions {name}{limit}")).exits(2).prints(why);
    }
    let record: Value = world.sandbox.read(RECORD).parse().unwrap();
    assert_eq!(record["results"].as_array().unwrap().len(), properties.len());
}

#[test]
fn inputs_reach_the_property_as_they_are_written() {
    let sandbox = Sandbox::new();
    sandbox.write("note", "é");
    sandbox.write(
        "app.oath",
        r#"(import std/list) (import std/string)
        (defn reads [] [(can {readfile (-> Str Str)}) (r {text Str on Bool}) (ns (List Int))] Bool
          (and (== ((. can readfile) "note") (. r text)) (and (. r on) (== ns (list -1 2)))))
        (defn pays [] [(bank {debit (-> Int Int)})] Bool (< 0 ((. bank debit) 1)))"#,
    );
    let assume = |property: &str, inputs: &str| {
        let rules = format!("[[assumption]]\nname = 'a'\nowner = 'o'\nproperty = '{property}'\n");
        sandbox.write("oath.toml", format!("{rules}inputs = [{inputs}]"));
        sandbox.oath(&["verify", "--assumptions"])
    };
    assume("reads", "{ ns = [-1, 2], r = { text = 'é', on = true } }").exits(0);
    assume("reads", "{ ns = [2, -1], r = { text = 'é', on = true } }").exits(2);
    assume("reads", "{ ns = [], r = { text = 1, on = true } }")
        .exits(1)
        .complains("assumption `a`: input 1: r: text: expected a string, found 1");
    assume("pays", "").exits(1).prints("NOT TRIED").prints("`debit`");
}

#[test]
fn a_mistake_in_the_rules_or_the_record_is_named() {
    let world = World::new(ASSUMPTION);
    let both = format!("{ASSUMPTION}{CONTRACT}");
    for (from, to, complaint) in [
        ("\"is-up\"", "\"is-op\"", "did you mean `is-up`?"),
        ("\"is-up\"", "\"ask\"", "give a Bool"),
        ("\"is-up\"", "\"(prop p [] true)\"", "the name of a function"),
        ("\"ops\"", "\" \"", "needs an owner"),
        ("\"up\"", "\"is up\"", "one word"),
        ("path = \"/b\"", "pat = \"/b\"", "input 2: there is no parameter or field called `pat`"),
        ("path = \"/b\"", "", "`path` is missing"),
        ("{ path = \"/a\" }, { path = \"/b\" }", "", "it needs inputs"),
        ("7d", "7", "`max-age` is a duration"),
        ("max-age", "max_age", "unknown field"),
        ("checked up", "checked down*", "matches no assumption"),
        (CONTRACT, ASSUMPTION, "two assumptions have this name"),
    ] {
        world.sandbox.under(&both.replace(from, to)).exits(1).complains(complaint);
    }
    world.sandbox.write("oath.toml", both);
    for (text, complaint) in [
        (r#"{"format": "oath-assumptions/2"}"#, "newer than this oath reads"),
        ("{\n<<<<<<< ours\n", "merge conflict"),
        (r#"{"format": "oath-assumptions/1", "results": [{"#, "delete it and run"),
    ] {
        world.sandbox.write(RECORD, text);
        world.oath("verify --assumptions").exits(1).complains(complaint);
        assert_eq!(world.sandbox.read(RECORD), text);
    }
    assert!(world.take_requests().is_empty());
}

#[test]
fn asking_less_of_the_world_needs_an_acceptance_even_with_a_new_lock() {
    let rules = format!("{ASSUMPTION}{CONTRACT}");
    let world = World::new(&rules);
    let commit = "git init -q && git add . && git -c user.name=a -c user.email=a@b commit -qm base";
    Ran::from(world.sandbox.command("sh", &["-c", commit]).output().unwrap()).exits(0);
    let loosened = |file: &str, from: &str, to: &str| {
        world.sandbox.write("oath.toml", &rules);
        world.sandbox.write("app.oath", SOURCE);
        world.sandbox.edit(file, from, to);
        drop(std::fs::remove_file(world.sandbox.path(LOCK)));
        let report = world.oath("check --update --base HEAD --json").json();
        let law = report["law"].as_array().into_iter().flatten();
        let broken = law.filter(|ruling| ruling["kind"] == "rule");
        String::from_iter(broken.map(|it| format!("{}: {}\n", it["rule"], it["message"])))
    };
    for (file, from, to, said) in [
        ("oath.toml", &*rules, "", "\"assumption up\": \"it is gone"),
        ("oath.toml", CONTRACT, "", "\"criterion fresh\": \"it is gone"),
        ("oath.toml", "checked up", "proven status", "\"criterion fresh\": \"it may mean less"),
        ("oath.toml", ", { path = \"/b\" }", "", "no longer tried on"),
        ("oath.toml", "max-age = \"7d\"", "", "its max-age rose to 30d"),
        ("app.oath", "(ask world path) \"up\"", "(ask world \"/a\") \"up\"", "the code of is-up"),
    ] {
        let found = loosened(file, from, to);
        assert!(found.contains(said), "{from} to {to}: {found}");
    }
    let stricter = rules.replace("7d", "1d").replace("}]", "}, { path = '/c' }]");
    let renamed = stricter.replace("\"up\"", "\"live\"").replace("checked up", "checked *");
    assert_eq!(loosened("oath.toml", &rules, &renamed.replace("ops", "others")), "");

    world.sandbox.write("oath.toml", ASSUMPTION.replace("7d", "8d"));
    world.oath("check --update").exits(2);
    world.oath("check --update --base HEAD --accept weekly-was-too-often").exits(0);
    world.oath("check --base HEAD").exits(0);
}

#[test]
fn a_waiver_of_a_missing_check_does_not_cover_a_failed_one() {
    let world = World::new("");
    world.oath("keygen --out ann").exits(0);
    let signers = format!("[contract.signers]\nann = '{}'\n", world.sandbox.read("ann.pub").trim());
    world.sandbox.write("oath.toml", format!("{ASSUMPTION}{CONTRACT}{signers}"));
    world.oath("evidence waive fresh --reason offline --key ann.key").exits(0);
    world.oath("check --update").exits(0).prints("WAIVED");
    world.oath("ledger status").prints("signed by ann: offline");
    world.breaks(Some("/a"));
    world.oath("verify --assumptions").exits(2);
    world.oath("check").exits(2).prints("its waiver is for other code");
}

#[test]
fn evidence_and_the_report_carry_each_state() {
    let world = World::new(&format!("{ASSUMPTION}{CONTRACT}"));
    world.oath("evidence export -o e").exits(2).prints("NEVER CHECKED").prints("no evidence");
    world.oath("verify --assumptions").exits(0);
    world.oath("evidence export -o e").exits(0);
    world.oath("evidence verify e").exits(0).prints("on the exporter's word").prints("✓ up");

    let exported: Value = world.sandbox.read("e").parse().unwrap();
    assert_eq!(exported["format"], "oath-evidence/2");
    let verify_with = |tried: &str, as_of: &str, hash: Option<&str>| {
        let mut file = exported.clone();
        let part = &mut file["assumptions"];
        (part["results"][0]["time"], part["as_of"]) = (json!(tried), json!(as_of));
        hash.into_iter().for_each(|hash| part["results"][0]["hash"] = json!(hash));
        file["digests"]["assumptions"] = json!(Hash::of(part.to_string().as_bytes()).to_string());
        world.sandbox.write("edited", file.to_string());
        world.oath("evidence verify edited")
    };
    let [first, second, ninth] = [1, 2, 9].map(|day| format!("2020-01-0{day}T00:00:00Z"));
    verify_with(&first, &second, None).exits(0).prints("as of 2020-01-02");
    verify_with(&first, &ninth, None).exits(2).prints("STALE");
    verify_with(&first, &second, Some("other")).exits(2).prints("have changed since");
    verify_with("9000-01-01T00:00:00Z", "9000-01-01T00:00:00Z", None).exits(2);

    world.sandbox.write("oath.toml", ASSUMPTION.replace("ops", "</script>"));
    world.breaks(Some("/a"));
    world.oath("verify --assumptions").exits(2);
    world.oath("report").exits(2).prints("1 failed assumption");
    let page = world.sandbox.read("oath-report.html");
    let data = page.split_once("id=\"assumptions\">").unwrap().1.split_once("</script>").unwrap().0;
    let listed = &data.parse::<Value>().unwrap()[0];
    assert_eq!((&listed["state"], &listed["owner"]), (&json!("failed"), &json!("</script>")));
}

#[test]
fn the_rates_tour_goes_as_it_says() {
    Sandbox::new().tour("rates").prints("✓ rates-are-steady").prints("no longer tried on");
}
