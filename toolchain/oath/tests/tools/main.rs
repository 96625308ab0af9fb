//! The author's tools, end to end, with real Z3.

mod bundles;
mod discovery;
mod equivalents;
mod everyday;
mod help;
mod locks;
mod outputs;
#[allow(dead_code)]
#[path = "../sandbox/mod.rs"]
mod sandbox;
mod serve;
mod serve_project;
#[path = "../shorthand/mod.rs"]
mod shorthand;
mod strength;
mod text;

use std::{collections::BTreeMap, fs, path::PathBuf};

use sandbox::Sandbox;
use shorthand::{bindings, put, run, with};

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
(defn reverse [a] [(xs (List a))] (List a)
  (match xs ((Nil) (Nil)) ((Cons x rest) (append (reverse rest) (list x))))
  (prop involution [(xs (List Int))] (== (reverse (reverse xs)) xs)))
";

const NEW_LENGTH: &str = "(defn length [a] [(xs (List a))] Int (match xs ((Nil) 0) ((Cons x rest) (+ (length rest) 1))))";

/// False at one input, which no test draws.
const FEE: &str = "\
(defn fee [] [(amount Int)] Int (if (== amount 1000) -1 1)
  (prop positive [(amount Int)] (< 0 (fee amount))))";

/// Every file under `folder`, with its bytes.
fn contents(folder: PathBuf) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = folder.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path());
    let each = |path: PathBuf| match fs::read(&path) {
        Ok(bytes) => BTreeMap::from([(path, bytes)]),
        Err(_) => contents(path),
    };
    paths.flat_map(each).collect()
}

#[track_caller]
fn assert_false(sandbox: &Sandbox, witness: &serde_json::Value) {
    sandbox.oath(&["eval", witness.as_str().unwrap()]).exits(0).prints("false : Bool");
}
