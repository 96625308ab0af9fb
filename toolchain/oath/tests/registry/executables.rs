//! `build`, `run` and `provenance`.

use std::{fs, path::Path};

use oath_kernel::lang::Hash;

use crate::{
    run,
    sandbox::{OATH, Ran, Sandbox},
    with,
};

pub const TYPES: &str =
    "(data List [a] (Nil) (Cons a (List a))) (data Str [] (SNil) (SCons Int Str))";

/// Builds in the one folder that all tests share, and unoptimised, which is far cheaper.
pub fn build(sandbox: &Sandbox, name: &str) -> Ran {
    let mut command = sandbox.command(OATH, &["build", name, "--json"]);
    command.args(["--cache", env!("CARGO_TARGET_TMPDIR")]);
    command.env("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0").output().unwrap().into()
}

/// Runs the executable, and requires `oath run` to do exactly the same.
#[track_caller]
pub fn both(sandbox: &Sandbox, name: &str, arguments: &[&str], env: &[(&str, &str)]) -> Ran {
    let start = |program: &str, before: &[&str]| -> Ran {
        let mut command = sandbox.command(program, before);
        command.args(arguments).envs(env.iter().copied()).output().unwrap().into()
    };
    let built = start(sandbox.path(name).to_str().unwrap(), &[]);
    let interpreted = start(OATH, &["run", name, "--"]);
    assert_eq!(format!("{built:?}"), format!("{interpreted:?}"));
    built
}

fn links_http(file: &Path) -> bool {
    String::from_utf8_lossy(&fs::read(file).unwrap()).contains("ureq")
}

#[test]
fn a_program_gets_the_capabilities_that_it_declares_and_no_others() {
    let sandbox = with(&format!(
        r#"{TYPES} (data Outcome [] (Done Str) (Failed Int Str))
        (defn relay [] [(can {{emit (-> Str Str) env (-> Str Str) readfile (-> Str Str) motto Str}})
                        (args (List Str))] Outcome
          (match args
            ((Nil) (Failed 300 (. can motto)))
            ((Cons name rest) (Done ((. can emit) ((. can readfile) ((. can env) name)))))))"#
    ));
    let built = build(&sandbox, "relay").exits(0).json();
    sandbox.write("letter", "héllo");
    let env = [("OATH_EMIT", "records"), ("OATH_VALUE_MOTTO", "no name"), ("FILE", "letter")];
    both(&sandbox, "relay", &["FILE"], &env[1..]).exits(70).complains("cannot supply `emit`");
    both(&sandbox, "relay", &["FILE"], &env[..1]).exits(70).complains("OATH_VALUE_MOTTO");
    both(&sandbox, "relay", &[], &env).exits(255).complains("no name");
    assert_eq!(both(&sandbox, "relay", &["FILE"], &env).exits(0).out, "ok\n");
    assert_eq!(sandbox.read("records"), "héllo\nhéllo\n");
    assert!(!links_http(&sandbox.path("relay")));

    let text = run(&sandbox, "provenance relay").exits(0);
    assert_eq!(built["digest"], Hash::of(text.out.as_bytes()).to_string());
    assert_eq!(text.column("requirements", "field"), ["emit", "env", "motto", "readfile"]);
    assert_eq!(text.json()["entry_hash"], run(&sandbox, "get relay --json").json()["hash"]);
    run(&sandbox, "provenance letter").exits(1).complains("holds no manifest");
}

#[test]
fn what_cannot_be_built_is_refused_with_the_reason() {
    let sandbox = with(&format!(r#"{TYPES} (defn hi [] [(args (List Str))] Str "hi")"#));
    let wrong = r#"(defn word [] [(n Int)] Str "a" (prop empty [(n Int)] (== (word n) "")))
        (defn user [] [(args (List Str))] Str (word 1))
        (defn own [] [(args (List Str))] Str "a" (prop empty [(n Int)] (== (own (Nil)) "")))"#;
    crate::put(&sandbox, wrong).exits(2);
    run(&sandbox, "build own").exits(2).complains("`own` is FALSIFIED: empty");
    run(&sandbox, "build user").exits(2).complains("calls `word`, which is FALSIFIED");
    run(&sandbox, "run user").exits(2).complains("FALSIFIED");
    run(&sandbox, "build word").exits(1).complains("has type (-> Int Str)");

    let bare = |args| Ran::from(sandbox.command(OATH, args).env("PATH", "").output().unwrap());
    bare(&["build", "hi"]).exits(1).complains("needs a Rust toolchain");
    assert_eq!(bare(&["run", "hi", "--json"]).exits(0).json()["output"], "hi");
    sandbox.write("hi", "my notes");
    run(&sandbox, "build hi").exits(1).complains("is not a program that");
    assert_eq!(sandbox.read("hi"), "my notes");
}

#[cfg(feature = "shared")]
#[test]
fn the_programs_of_the_corpus_agree_with_eval() {
    use std::io::{BufRead, BufReader, Write};

    let sandbox = Sandbox::new();
    let store = crate::sandbox::workspace().join("../shared/upstream/codebase");
    let copy = ["-R", "--no-preserve=mode", store.to_str().unwrap(), "codebase"];
    assert!(sandbox.command("cp", &copy).status().unwrap().success());

    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().map(Result::unwrap) {
            BufReader::new(&stream).lines().find(|line| line.as_ref().unwrap().is_empty());
            stream.write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 6\r\n\r\nserved").unwrap();
        }
    });
    let net = format!(r#"{{fetch (fn [(url Str)] (if (== url "{url}") "served" ""))}}"#);
    let cases: [(&str, &str, &[&[&str]]); 3] = [
        ("main-echo", "", &[&[], &["a", "bé"], &["three", "to"]]),
        ("circle", "", &[&[], &["10"], &["123456789012345678901"]]),
        ("main-fetch", &net, &[&[], &[&url], &["no address"]]),
    ];
    for (name, record, runs) in cases {
        build(&sandbox, name).exits(0);
        assert_eq!(links_http(&sandbox.path(name)), name == "main-fetch");
        for arguments in runs {
            let output = both(&sandbox, name, arguments, &[]).exits(0).out;
            let cons = |rest, item| format!("(Cons {item:?} {rest})");
            let list = arguments.iter().rfold("(Nil [Str])".to_owned(), cons);
            let claim = format!("(== ({name} {record} {list}) {:?})", &output[..output.len() - 1]);
            sandbox.oath(&["eval", &claim]).exits(0).prints("true : Bool");
        }
    }
}
