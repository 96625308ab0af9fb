//! What reaches Z3 again, and what a verdict does not depend on.

use crate::sandbox::{Ran, Sandbox};

const SOURCE: &str = "
(data List [a] (Nil) (Cons a (List a)))
(defn length [a] [(xs (List a))] Int (match xs ((Nil) 0) ((Cons head tail) (+ 1 (length tail))))
  MORE)
(defn append [a] [(xs (List a)) (ys (List a))] (List a)
  (match xs ((Nil) ys) ((Cons head tail) (Cons head (append tail ys))))
  (prop adds [(xs (List Int)) (ys (List Int))] (== (length (append xs ys)) (+ (length xs) (length ys)))))
(defn reverse [a] [(xs (List a))] (List a)
  (match xs ((Nil) xs) ((Cons head tail) (append (reverse tail) (Cons head (Nil [a])))))
  (prop same-size [(xs (List Int))] (== (length (reverse xs)) (length xs)))
  (prop twice [(xs (List Int))] (== (reverse (reverse xs)) xs)))";

fn prove(sandbox: &Sandbox, source: &str, flags: &[&str]) -> Ran {
    sandbox.write("a.oath", source);
    sandbox.oath(&[&["prove", "a.oath", "--json", "--require-proven"], flags].concat()).exits(0)
}

fn calls(ran: &Ran) -> u64 {
    ran.json()["solver"]["calls"].as_u64().unwrap()
}

#[test]
fn after_renaming_everything_no_goal_reaches_the_solver() {
    let (sandbox, source) = (Sandbox::new(), SOURCE.replace("MORE", ""));
    assert!(calls(&prove(&sandbox, &source, &[])) > 0);
    let names =
        ["List", "Nil", "Cons", "length", "append", "reverse", "xs", "ys", "head", "tail", "twice"];
    let renamed = names.iter().fold(source, |text, name| text.replace(name, &format!("{name}2")));
    assert_eq!(calls(&prove(&sandbox, &renamed, &[])), 0);
    assert_eq!(calls(&prove(&sandbox, &renamed, &["--store", "another"])), 0);
}

#[test]
fn a_new_property_of_a_dependency_sends_no_old_proof_to_the_solver() {
    let sandbox = Sandbox::new();
    let before = prove(&sandbox, &SOURCE.replace("MORE", ""), &[]);
    let after =
        prove(&sandbox, &SOURCE.replace("MORE", "(prop one [] (== (length (list 7)) 1))"), &[]);
    assert_ne!(
        before.column("properties", "hash").last(),
        after.column("properties", "hash").last()
    );
    assert_eq!(calls(&after), 0);
}

#[test]
fn neither_the_order_of_names_nor_the_jobs_change_a_proof() {
    let proofs = |jobs: &str, first: &[&str]| {
        let sandbox = Sandbox::new();
        sandbox.write("a.oath", SOURCE.replace("MORE", ""));
        sandbox.oath(&["put", "a.oath"]).exits(0);
        for name in first {
            sandbox.oath(&["prove", name]).exits(0);
        }
        sandbox.oath(&["prove", "--all", "--require-proven", "-j", jobs]).exits(0);
        let mut plans: Vec<String> =
            sandbox.read("codebase/notes/proofs.jsonl").lines().map(str::to_owned).collect();
        plans.sort();
        plans
    };
    let alone = proofs("1", &[]);
    assert_eq!(proofs("4", &[]), alone);
    assert_eq!(proofs("2", &["reverse.twice", "append"]), alone);
}
