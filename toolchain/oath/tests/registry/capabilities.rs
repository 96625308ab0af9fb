//! What a running program's capabilities do with awkward data.

use std::{
    ffi::OsStr,
    fs::{self, File},
    io::Write,
    os::unix::ffi::OsStrExt,
    process::{Command, Stdio},
};

use crate::{
    executables::TYPES,
    proxies::site,
    run,
    sandbox::{OATH, Ran, eventually, wait},
    with,
};

pub const FETCH: &str = r#"(defn get [] [(can {fetch (-> Str Str)}) (args (List Str))] Str
  (match args ((Nil) "") ((Cons url rest) ((. can fetch) url))))"#;

/// Emits its first argument, and then what the file `gate` holds.
const RECORD: &str = r#"(defn record [] [(can {emit (-> Str Str) readfile (-> Str Str)}) (args (List Str))] Str
  (match args
    ((Nil) "")
    ((Cons first rest)
      (if (== ((. can emit) first) "ok") ((. can emit) ((. can readfile) "gate")) "failed"))))"#;

fn output(command: &mut Command) -> Ran {
    command.output().unwrap().into()
}

#[test]
fn text_that_is_not_utf8_never_passes_for_a_failed_call() {
    let reader = |field| FETCH.replace("fetch", field).replace("get", &format!("by-{field}"));
    let sandbox = with(&format!("{TYPES} {FETCH} {} {}", reader("env"), reader("readfile")));
    let latin1 = b"caf\xE9";
    sandbox.write("menu", latin1);
    run(&sandbox, "run by-readfile -- menu").exits(70).complains("`readfile` read is not UTF-8");
    assert_eq!(run(&sandbox, "run by-readfile -- missing").exits(0).out, "\n");

    let mut by_env = sandbox.command(OATH, &["run", "by-env", "--", "MENU"]);
    assert_eq!(output(by_env.env_remove("MENU")).exits(0).out, "\n");
    output(by_env.env("MENU", OsStr::from_bytes(latin1))).exits(70).complains("`env` read is not");

    let url = format!("http://127.0.0.1:{}/", site(latin1.into()));
    run(&sandbox, &format!("run get -- {url}")).exits(70).complains("`fetch` read is not");
}

#[test]
fn a_record_goes_to_the_file_that_has_the_name_now() {
    let sandbox = with(&format!("{TYPES} {RECORD}"));
    output(&mut sandbox.command("mkfifo", &["gate"])).exits(0);
    let mut command = sandbox.command(OATH, &["run", "record", "--", "before"]);
    let child = command.env("OATH_EMIT_PATH", "log").stdout(Stdio::piped()).spawn().unwrap();
    eventually("the first record", || {
        fs::read(sandbox.path("log")).is_ok_and(|log| !log.is_empty())
    });
    fs::rename(sandbox.path("log"), sandbox.path("log.1")).unwrap();
    File::create(sandbox.path("gate")).unwrap().write_all(b"after").unwrap();
    wait(child).exits(0).prints("ok");
    assert_eq!([sandbox.read("log.1"), sandbox.read("log")], ["before\n", "after\n"]);
}

#[test]
fn one_record_never_passes_as_two() {
    let sandbox = with(&format!("{TYPES} {RECORD}"));
    for record in ["paid 1\npaid 2", "paid 1\rpaid 2"] {
        let mut command = sandbox.command(OATH, &["run", "record", "--", record]);
        output(command.env("OATH_EMIT_PATH", "log")).exits(70).complains("line break");
        assert_eq!(sandbox.read("log"), "");
    }
}
