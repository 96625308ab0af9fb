//! No output file destroys anything but an earlier output of its kind.

use std::{
    fs,
    os::unix::fs::{PermissionsExt, symlink},
};

use crate::sandbox::{OATH, Ran, Sandbox};

const SOURCE: &str = "(defn id [] [(n Int)] Int n (prop same [(n Int)] (== (id n) n)))";

/// Each takes the file to write as its last argument.
const WRITERS: [&str; 8] = [
    "check --junit",
    "check --markdown",
    "check --html",
    "report -o",
    "cache export",
    "export id -o",
    "evidence export -o",
    "resolve user.txt --from codebase --store other -o",
];

fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("id.oath", SOURCE);
    sandbox.write("user.txt", "(defn one [] [] Int (id 1))");
    sandbox.write("oath.toml", "[contract.criteria]\nall = \"proven *\"\n");
    for line in ["prove id.oath", "check --update", "keygen --out me"] {
        shell(&sandbox, &format!("oath {line}")).exits(0);
    }
    sandbox
}

fn shell(sandbox: &Sandbox, script: &str) -> Ran {
    let script = format!("oath() {{ \"$0\" \"$@\"; }}; {script}");
    sandbox.command("sh", &["-c", &script, OATH]).output().unwrap().into()
}

#[test]
fn an_output_replaces_its_own_kind_and_nothing_else() {
    let sandbox = project();
    sandbox.write("README.md", "## oath check and us\n");
    sandbox.write(".empty.oath", "");
    symlink("me.key", sandbox.path("link")).unwrap();
    let outputs = Vec::from_iter((0..WRITERS.len()).map(|at| format!("out/{at}")));
    for (writer, output) in WRITERS.iter().zip(&outputs) {
        shell(&sandbox, &format!("oath {writer} {output} && oath {writer} {output}")).exits(0);
    }
    let precious = "id.oath .empty.oath me.key link oath-proofs.lock oath.toml README.md \
                    codebase/names.json";
    for (writer, own) in WRITERS.iter().chain(&["build id -o"]).zip(0..) {
        let others = outputs.iter().filter(|output| **output != format!("out/{own}"));
        for file in precious.split(' ').chain(others.map(String::as_str)) {
            let before = fs::read(sandbox.path(file)).unwrap();
            shell(&sandbox, &format!("oath {writer} {file}")).exits(1).complains(file);
            assert_eq!(fs::read(sandbox.path(file)).unwrap(), before, "{writer} {file}");
        }
    }
}

#[test]
fn a_stream_is_written_through() {
    let sandbox = project();
    for (name, redirection) in [("/dev/stdout", ">>"), ("/dev/stderr", "2>>"), ("/dev/fd/3", "3>>")]
    {
        sandbox.write("log", "earlier\n");
        shell(&sandbox, &format!("oath check --markdown {name} {redirection}log")).exits(0);
        let log = sandbox.read("log");
        assert!(log.starts_with("earlier\n") && log.contains("## oath check passed"), "{log}");
    }
    shell(&sandbox, "oath check --markdown /dev/stdout >log; echo later >>log").exits(0);
    assert_eq!(sandbox.read("log").matches("check passed").count(), 2);
    shell(&sandbox, "oath check --markdown /dev/stdin <oath.toml").exits(1);
}

#[test]
fn a_replaced_output_keeps_its_link_and_its_mode() {
    let sandbox = project();
    sandbox.write("real.xml", "");
    fs::set_permissions(sandbox.path("real.xml"), fs::Permissions::from_mode(0o600)).unwrap();
    symlink("real.xml", sandbox.path("link.xml")).unwrap();
    shell(&sandbox, "oath check --junit link.xml").exits(0);
    assert!(sandbox.path("link.xml").is_symlink() && sandbox.read("real.xml").contains("same"));
    assert_eq!(sandbox.path("real.xml").metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_write_that_fails_names_the_cause_and_leaves_what_was_there() {
    let sandbox = project();
    sandbox.write("out/id.oathpkg", "");
    shell(&sandbox, "ulimit -f 1; oath export id -o out/id.oathpkg")
        .exits(1)
        .complains("cannot write out/id.oathpkg: File too large");
    assert_eq!(sandbox.read("out/id.oathpkg"), "");
    assert_eq!(sandbox.path("out").read_dir().unwrap().count(), 1);
    #[cfg(target_os = "linux")]
    shell(&sandbox, "oath export id -o /dev/full").exits(1).complains("/dev/full: No space left");
}
