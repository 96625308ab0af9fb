//! The command line, end to end, with real Z3.

#[cfg(feature = "browser")]
mod browser;
#[cfg(feature = "nats")]
#[path = "../cluster/mod.rs"]
mod cluster;
mod commands;
mod damage;
#[cfg(feature = "neovim")]
mod editor;
mod faults;
mod input;
mod interruptions;
mod large;
#[cfg(feature = "nats")]
mod logins;
mod prove;
mod report;
mod reuse;
#[allow(dead_code)]
#[path = "../sandbox/mod.rs"]
mod sandbox;
mod search;
mod story;
mod why;
#[cfg(feature = "nats")]
mod workers;

use sandbox::Sandbox;

const LISTS: &str = "\
(data List [a] (Nil) (Cons a (List a)))
(defn length [a] [(xs (List a))] Int
  (match xs ((Nil) 0) ((Cons x rest) (+ 1 (length rest))))
  (prop non-negative [(xs (List Int))] (<= 0 (length xs))))
(defn append [a] [(xs (List a)) (ys (List a))] (List a)
  (match xs ((Nil) ys) ((Cons x rest) (Cons x (append rest ys))))
  (prop right-unit [(xs (List Int))] (== (append xs (Nil)) xs))
  (prop adds-lengths [(xs (List Int)) (ys (List Int))]
    (== (length (append xs ys)) (+ (length xs) (length ys)))))
";

/// False at one input, which no test draws.
const SUBTLE: &str = "\
(defn fee [] [(amount Int)] Int (if (== amount 1000) -1 1)
  (prop positive [(amount Int)] (< 0 (fee amount))))
";

const WRONG: &str =
    "(defn twice [] [(n Int)] Int (* n n) (prop adds [(n Int)] (== (twice n) (+ n n))))";

/// A sandbox with three source files, of which `lists.oath` is in the store.
fn with_lists() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("lists.oath", LISTS);
    sandbox.write("subtle.oath", SUBTLE);
    sandbox.write("wrong.oath", WRONG);
    sandbox.oath(&["put", "lists.oath"]).exits(0);
    sandbox
}

/// `count` functions, each with a property that is quick to prove.
fn functions(prefix: &str, first: usize, count: usize) -> String {
    let function = |n| {
        format!(
            "(defn {prefix}{n} [] [(x Int)] Int (+ x {n}) (prop grows [(x Int)] (<= x ({prefix}{n} x))))\n"
        )
    };
    (first..first + count).map(function).collect()
}

fn hash(sandbox: &Sandbox, name: &str) -> String {
    sandbox.oath(&["get", name, "--json"]).exits(0).json()["hash"].as_str().unwrap().to_owned()
}

fn names(sandbox: &Sandbox) -> Vec<String> {
    sandbox.oath(&["ls", "--json"]).exits(0).column("definitions", "name")
}
