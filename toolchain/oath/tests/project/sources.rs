//! In a project, commands answer about the sources as they are now, with what the lock records.

use std::fs;

use crate::{
    FALSE, LOCK, SHOP, locked,
    sandbox::{OATH, Ran, Sandbox},
};

const GREET: &str = "\
(data Str [] (SNil) (SCons Int Str))
(defn greet [] [(args (List Str))] Str (if (< 0 (fee 1)) \"hello\" \"bye\"))";

/// Only this input refutes it, and no test draws it.
const RARE: &str = "\
(defn fee [] [(amount Int)] Int (if (== (* 7 amount) 6913578) -1 1)
  (prop positive [(amount Int)] (< 0 (fee amount))))";

impl Sandbox {
    /// What a teammate gets from git: the sources and the lock, with no store and no cache.
    fn cloned(&self, files: &[&str]) -> Self {
        let clone = Self::new();
        files.iter().chain([&LOCK]).for_each(|file| clone.write(file, self.read(file)));
        clone
    }

    fn oath_in(&self, folder: &str, args: &[&str]) -> Ran {
        self.command(OATH, args).current_dir(self.path(folder)).output().unwrap().into()
    }

    fn names(&self) -> Vec<String> {
        self.oath(&["ls", "--json"]).exits(0).column("definitions", "name")
    }
}

#[test]
fn a_fresh_clone_needs_no_put_and_reading_writes_nothing() {
    let clone = locked(SHOP).cloned(&["shop.oath"]);
    clone.oath(&["eval", "(total (list 1 -2 3))"]).exits(0).prints("4 : Int");
    clone.oath(&["get", "total"]).exits(0).prints("; from: shop.oath:3").prints("PROVEN");
    let levels = clone.oath(&["ls", "--json"]).exits(0).column("definitions", "level");
    assert_eq!(levels[2..], ["proven", "proven"]);
    assert!(!clone.path("codebase").exists());

    clone.oath(&["why", "total.non-negative"]).exits(0).prints("PROVEN");
    clone.oath(&["prove", "--all", "--require-proven"]).exits(0);
    clone.oath(&["report"]).exits(0).prints("3 proven");
    clone.oath(&["mutate", "double"]).exits(0);
    clone.oath(&["doctor"]).exits(0);
}

#[test]
fn an_edit_shows_at_once_and_every_see_line_works() {
    let sandbox = locked(SHOP);
    sandbox.oath(&["prove", "shop.oath"]).exits(0);
    sandbox.edit("shop.oath", "(if (< n 0) 0 n)", "n");
    sandbox.oath(&["get", "total"]).exits(0).omits("PROVEN");
    for command in [&["check"][..], &["why", "total"], &["prove", "total"]] {
        let out = sandbox.oath(command).exits(2).prints("REFUTED").out;
        let see = out.lines().find_map(|line| line.split_once(": oath eval ")).unwrap().1;
        let mut shell = sandbox.command("sh", &["-c", &format!("\"$0\" eval {see}"), OATH]);
        Ran::from(shell.output().unwrap()).exits(0).prints("false : Bool");
    }
}

#[test]
fn one_file_sees_its_siblings_as_they_are_now() {
    let sandbox = Sandbox::new();
    sandbox.write("oath.toml", "format = 1");
    sandbox.write("rate.oath", "(type Cents Int) (defn rate [] [] Cents 5)");
    sandbox.write("fee.oath", "(defn fee [] [] Cents (rate) (prop positive [] (< 0 (fee))))");
    sandbox.oath(&["prove", "fee.oath"]).exits(0).prints("fee.positive  PROVEN");
    sandbox.oath(&["put", "fee.oath"]).exits(0);
    sandbox.oath(&["eval", "(let (x Cents 2) (* x (fee)))"]).exits(0).prints("10 : Int");
    sandbox.edit("rate.oath", " 5)", " -5)");
    sandbox.oath(&["prove", "fee.oath"]).exits(2).prints("fee.positive  REFUTED");
    sandbox.oath(&["doctor"]).exits(0);
}

#[test]
fn a_deleted_definition_is_gone_though_it_was_put() {
    let sandbox = locked(SHOP);
    sandbox.write("src/more.oath", "(defn one [] [] Int 1) (defn two [] [] Int 2)");
    sandbox.write("src/user.oath", "(defn four [] [] Int (double (two)))");
    sandbox.oath_in("src", &["put", "more.oath", "user.oath"]).exits(0);
    sandbox.write("src/more.oath", "(defn one [] [] Int 1)");
    sandbox.oath(&["eval", "(four)"]).exits(1).complains("src/user.oath:1").complains("`two`");
    fs::remove_dir_all(sandbox.path("src")).unwrap();
    assert_eq!(sandbox.names(), ["List", "clamp", "double", "total"]);
    sandbox.oath(&["get", "one"]).exits(1).complains("no definition called `one`");
}

#[test]
fn what_was_imported_or_published_stays() {
    let (library, sandbox) = (Sandbox::new(), locked(SHOP));
    library.write("a.oath", "(defn triple [] [(n Int)] Int (* 3 n))");
    library.oath(&["put", "a.oath"]).exits(0);
    library.oath(&["export", "triple"]).exits(0);
    let bundle = library.path("triple.oathpkg");
    let import = ["import", bundle.to_str().unwrap()];
    sandbox.oath(&[&import[..], &["--as", "double"]].concat()).exits(2).prints("name is taken");
    sandbox.oath(&import).exits(0);
    sandbox.write("nine.oath", "(defn nine [] [] Int (triple 3) (prop is [] (== (nine) 9)))");
    sandbox.oath(&["keygen", "--out", "me"]).exits(0);
    sandbox.oath(&["publish", "nine", "--key", "me.key"]).exits(0);
    sandbox.oath(&["prove", "nine.oath"]).exits(0).prints("PROVEN");

    // The sources may take a name over, and it comes back when they let go of it.
    sandbox.write("nine.oath", "(defn triple [] [(n Int)] Int 0)");
    sandbox.oath(&["prove", "."]).exits(0);
    sandbox.oath(&["eval", "(triple 1)"]).exits(0).prints("0 : Int");
    fs::remove_file(sandbox.path("nine.oath")).unwrap();
    sandbox.oath(&["eval", "(triple (nine))"]).exits(0).prints("27 : Int");
}

#[test]
fn a_store_outside_the_project_is_used_as_it_is() {
    let (elsewhere, sandbox) = (Sandbox::new(), locked(SHOP));
    elsewhere.write("a.oath", "(defn double [] [(n Int)] Int 7)");
    elsewhere.oath(&["put", "a.oath"]).exits(0);
    let store = format!("--store={}", elsewhere.path("codebase").display());
    sandbox.oath(&["eval", "(double 1)", &store]).exits(0).prints("7 : Int");
    sandbox.oath(&["get", "total", &store]).exits(1);
}

#[test]
fn the_project_is_the_nearest_one_upward() {
    let sandbox = locked(SHOP);
    fs::create_dir_all(sandbox.path("docs/deep")).unwrap();
    sandbox.oath_in("docs/deep", &["prove", "double"]).exits(0);
    sandbox.oath_in("docs/deep", &["get", "double"]).exits(0).prints("from: ../../shop.oath:6");
    sandbox.oath_in("docs/deep", &["check"]).exits(0).prints("3 proven");
    assert!(sandbox.path("codebase").exists() && !sandbox.path("docs/deep/codebase").exists());

    sandbox.write("docs/oath.toml", "format = 1");
    sandbox.write("docs/a.oath", "(defn double [] [(n Int)] Int 7)");
    sandbox.oath_in("docs/deep", &["eval", "(double 1)"]).exits(0).prints("7 : Int");
}

#[test]
fn the_locks_counterexample_stops_a_program_even_after_a_rename() {
    let sandbox = Sandbox::new();
    sandbox.write("shop.oath", format!("{SHOP}{RARE}{GREET}"));
    sandbox.oath(&["check", "--update", "--accept=known"]).exits(0);
    let clone = sandbox.cloned(&["shop.oath"]);
    clone.oath(&["get", "fee"]).exits(0).prints("987654");
    clone.oath(&["run", "greet"]).exits(2).complains("`fee`, which is FALSIFIED");
    clone.oath(&["build", "greet"]).exits(2).complains("`fee`, which is FALSIFIED");
    clone.edit("shop.oath", "fee", "toll");
    clone.oath(&["run", "greet"]).exits(2).complains("`toll`, which is FALSIFIED");
    clone.edit("shop.oath", "-1 1)", "2 1)");
    clone.oath(&["run", "greet"]).exits(0).prints("hello");
}

#[test]
fn a_counterexample_outlives_an_edit_that_leaves_the_fault() {
    let sandbox = locked(SHOP);
    sandbox.write("fee.oath", format!("{RARE}{GREET}"));
    sandbox.oath(&["run", "greet"]).exits(0);
    sandbox.oath(&["prove", "fee"]).exits(2);
    sandbox.edit("fee.oath", "-1 1)", "-1 2)");
    sandbox.oath(&["run", "greet"]).exits(2).complains("FALSIFIED");
}

#[test]
fn the_locks_hints_are_used_and_its_word_is_not_taken() {
    let (sandbox, hint) = (locked(SHOP), "(prop floor [(n Int)] (<= 0 (clamp n)))");
    sandbox.oath(&["hint", "total", "non-negative", hint]).exits(0);
    sandbox.oath(&["check", "--update"]).exits(0);
    let clone = sandbox.cloned(&["shop.oath"]);
    clone.oath(&["hint"]).exits(0).prints(hint);
    let why = clone.oath(&["why", "total.non-negative", "--json"]).exits(0);
    assert_eq!(why.row("total.non-negative")["hints"].as_array().unwrap().len(), 1);

    clone.edit("shop.oath", "(+ k k)", "(if (== (* 7 k) 6913578) 0 (+ k k))");
    clone.oath(&["get", "double"]).exits(0).prints("prop grows: tested");
}

#[test]
fn other_source_cannot_take_a_name_from_the_project() {
    let sandbox = Sandbox::new();
    sandbox.write("oath.toml", "format = 1\nsources = [\"src\"]");
    sandbox.write("src/fee.oath", FALSE);
    sandbox.write("mine.oath", FALSE.replace("-1", "2"));
    sandbox.oath(&["put", "mine.oath"]).exits(2).prints("the project defines it in src/fee.oath");
    sandbox.oath(&["prove", "mine.oath"]).exits(2).omits("PROVEN");

    sandbox.write("mine.oath", "(defn once [] [] Int (fee 1) (prop one [] (== (once) 1)))");
    sandbox.oath(&["prove", "mine.oath"]).exits(0).prints("PROVEN");
    sandbox.edit("src/fee.oath", "-1 1", "-1 3");
    sandbox.oath(&["prove", "once"]).exits(0).prints("once uses an old `fee`");
}
