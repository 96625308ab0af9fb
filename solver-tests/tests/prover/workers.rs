//! A worker's result is checked, so a forged one costs a search and never gives a verdict.

use std::fmt;
use std::sync::{Arc, Mutex};

use oath_prover::{Searcher, Verdict};
use oath_scheduler::workers::{Address, Cancel, Connection, Setback, Task};
use oath_scheduler::{Config, Error, Farm};
use serde_json::Value;

use crate::support::{Run, claim, run, run_on, z3};

const TRUE: &str = "(== (rev (rev xs)) xs)";
const FALSE: &str = "(== (rev xs) xs)";

/// A worker in this process, which searches and then has `forge` change its result.
#[derive(Clone)]
struct Forger(Arc<dyn Fn(&mut Value) + Send + Sync>);

impl fmt::Display for Forger {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a forger")
    }
}

impl fmt::Debug for Forger {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Address for Forger {
    fn connect(&self, _: &str) -> Result<Box<dyn Connection>, Error> {
        Ok(Box::new(self.clone()))
    }
}

impl Connection for Forger {
    fn capacity(&self) -> usize {
        1
    }

    fn absence(&self) -> Error {
        unreachable!("it always has capacity")
    }

    fn exchange(&self, task: &Task, _: bool, _: &Cancel) -> Result<Vec<u8>, Setback> {
        let farm = Farm::start(Config::new(z3())).unwrap();
        // So little room that the parts take several answers.
        let mut ask = |question: &[u8]| Some((task.answer)(question, 3000));
        let result = Searcher::default().search(&farm, &task.bytes, &mut ask).unwrap();
        let mut result = serde_json::from_slice(&result).unwrap();
        (self.0)(&mut result);
        Ok(result.to_string().into_bytes())
    }
}

fn source(body: &str) -> String {
    claim("(xs (List Int))", body)
}

/// The run, and whether it refused a result.
fn with_worker(body: &str, forge: impl Fn(&mut Value) + Send + Sync + 'static) -> (Run, bool) {
    let workers = Some(Arc::new(Forger(Arc::new(forge))) as _);
    let farm = Farm::start(Config { jobs: 0, workers, ..Config::new(z3()) }).unwrap();
    (run_on(&farm, &source(body), |_| {}), farm.warning().is_some())
}

/// The last result of an honest worker.
fn honest_result(body: &str) -> Value {
    let last = Arc::new(Mutex::new(Value::Null));
    let seen = last.clone();
    let (_, was_refused) = with_worker(body, move |result| *seen.lock().unwrap() = result.clone());
    assert!(!was_refused);
    last.lock().unwrap().take()
}

#[test]
fn a_proof_of_another_claim_proves_nothing() {
    let proof = honest_result(TRUE);
    assert!(proof["Proof"].is_array());
    let (run, was_refused) = with_worker(FALSE, move |result| *result = proof.clone());
    assert!(was_refused && matches!(run.verdict, Verdict::Refuted(_)));
}

#[test]
fn inputs_on_which_the_property_holds_refute_nothing() {
    let inputs = honest_result(FALSE);
    assert!(inputs["Counterexample"].is_array());
    let (run, was_refused) = with_worker(TRUE, move |result| *result = inputs.clone());
    assert!(was_refused && matches!(run.verdict, Verdict::Proven(_)));
}

#[test]
fn a_worker_does_not_choose_the_keys_of_records() {
    let rename =
        |key: &mut Value| *key = key.as_str().unwrap().chars().rev().collect::<String>().into();
    let (remote, was_refused) = with_worker(TRUE, move |result| {
        for record in result.get_mut("Proof").and_then(Value::as_array_mut).into_iter().flatten() {
            rename(&mut record["key"]);
            record["value"]["lemmas"].as_array_mut().unwrap().iter_mut().for_each(rename);
        }
    });
    assert!(!was_refused && remote.records.len() > 1);
    assert_eq!(remote.records, run(&source(TRUE), |_| {}).records);
}
