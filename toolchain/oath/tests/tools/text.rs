//! Users' text stays text, and what travels says nothing of this machine.

use crate::sandbox::{OATH, Ran, Sandbox};

const FORGED: &str = "x\u{1b}[2J\u{9b}\u{202e}\r\nforged";

#[track_caller]
fn assert_is_text(ran: &Ran) {
    let all = format!("{}{}", ran.out, ran.err);
    assert!(all.contains("forged"), "{all}");
    assert!(!all.contains(['\u{1b}', '\u{9b}', '\u{202e}', '\r']), "{all:?}");
    assert!(!all.lines().any(|line| line.starts_with("forged")), "{all}");
}

#[test]
fn no_author_file_or_argument_steers_the_terminal_or_forges_a_line() {
    let (sandbox, file) = (Sandbox::new(), format!("{FORGED}.oath"));
    sandbox.write(&file, "(defn f [] [(n Int)] Int n (prop p [(n Int)] (< (f n) 3)))");
    assert_is_text(&sandbox.oath(&["prove", &file, "--author", FORGED]).exits(2));
    let commands: [&[&str]; 8] = [
        &["log"],
        &["log", "--json"],
        &["get", "f"],
        &["get", FORGED],
        &["put", FORGED],
        &["ls", &format!("--{FORGED}")],
        &["export", "f", "-o", FORGED],
        &["note", "tell", "f", "text", "--topic", FORGED],
    ];
    commands.iter().for_each(|args| assert_is_text(&sandbox.oath(args)));
    assert_eq!(sandbox.oath(&["log", "--json"]).column("entries", "author")[0], FORGED);
}

#[test]
fn a_printed_command_can_be_pasted() {
    for name in ["int->str", "it's$HOME", "a|b&c", "-minus", "~", "a*"] {
        let sandbox = Sandbox::new();
        let source =
            format!("(defn {name} [] [(n Int)] Int n (prop p [(n Int)] (== ({name} n) n)))");
        sandbox.write("f.oath", source);
        sandbox.write("str", "kept");
        sandbox.oath(&["put", "f.oath", "--store=first"]).exits(0);
        sandbox.oath(&["export", "--store=first", "-o", "bundle", "--", name]).exits(0);
        let imported = sandbox.oath(&["import", "bundle"]).exits(0).out;
        let command = imported.split_once("next: oath ").unwrap().1;
        let mut shell = sandbox.command("sh", &["-c", &format!("\"$0\" {command}"), OATH]);
        Ran::from(shell.output().unwrap()).exits(0).prints(&format!("{name}.p  PROVEN"));
        assert_eq!(sandbox.read("str"), "kept");
    }
}

#[test]
fn no_report_holds_an_absolute_path_and_no_evidence_holds_the_journal() {
    let sandbox = Sandbox::new();
    let absolute = |file| sandbox.path(file).display().to_string();
    let (source, lock) = (absolute("app/src/id.oath"), absolute("app/oath-proofs.lock"));
    sandbox.write(&source, "(defn id [] [(n Int)] Int n (prop p [(n Int)] (== (id n) n)))");
    sandbox.write("app/oath.toml", "[contract.criteria]\nall = \"proven *\"\n");
    sandbox.write("other.oath", "(defn unrelated [] [] Int 1)");
    sandbox.oath(&["put", &source, "other.oath"]).exits(0);
    sandbox.oath(&["note", "tell", "id", "confidential", "--author=whistler"]).exits(0);
    let reports = ["--junit=junit", "--markdown=markdown", "--html=html", "--json", "--update"];
    let check = sandbox.oath(&[&["check", "--lock", &lock], &reports[..]].concat()).exits(0);
    sandbox.oath(&["evidence", "export", "--lock", &lock, "-o", "evidence"]).exits(0);
    sandbox.oath(&["report", "-o", "page"]).exits(0);
    let prove = sandbox.oath(&["prove", &source, "--json"]).exits(0);
    assert_eq!(prove.column("properties", "file"), ["app/src/id.oath"]);
    let files = ["junit", "markdown", "html", "evidence", "page"].map(|file| sandbox.read(file));
    for text in files.iter().chain([&check.out, &prove.out]) {
        assert!(!text.contains(&absolute("")), "{text:.2000}");
    }
    for word in ["confidential", "whistler", "unrelated"] {
        assert!(!sandbox.read("evidence").contains(word), "{word}");
    }
    sandbox.oath(&["evidence", "verify", "evidence"]).exits(0);
}
