//! Solvers and goals that the tests share.

use std::path::{Path, PathBuf};

use oath_scheduler::{Answer, Config, Farm, Query};

pub const UNSAT: Answer = Answer::Unsat { core: vec![] };

pub fn z3() -> PathBuf {
    let installed = Path::new(env!("CARGO_MANIFEST_DIR")).join("../.tools/bin/z3");
    let path = std::env::var_os("OATH_Z3").map_or(installed, PathBuf::from);
    assert!(path.is_file(), "no Z3 at {}: run `make build`, or set OATH_Z3", path.display());
    path
}

pub fn farm(jobs: usize) -> Farm {
    Farm::start(Config { jobs, ..Config::new(z3()) }).unwrap()
}

pub fn cached_farm(solver: &Path, cache: &Path) -> Farm {
    Farm::start(Config { jobs: 2, cache: Some(cache.into()), ..Config::new(solver) }).unwrap()
}

pub fn query(text: &str) -> Query {
    Query::new(text, 100_000)
}

/// A query that instantiates quantifiers only through their triggers.
pub fn triggered(text: &str) -> Query {
    let options = [("auto_config", "false"), ("smt.mbqi", "false"), ("smt.case_split", "3")];
    Query { options: options.map(|(k, v)| (k.into(), v.into())).into(), ..query(text) }
}

/// An unsatisfiable goal, different for each `n`.
pub fn contradiction(n: usize) -> Query {
    query(&format!("(declare-const x Int) (assert (< {n} x {n}))"))
}

/// Lists with `append` and `length`, followed by `rest`.
pub fn lists(rest: &str) -> Query {
    triggered(&format!(
        "(declare-datatypes ((L 0)) (((nil) (cons (head Int) (tail L)))))
         (declare-fun append (L L) L)
         (declare-fun length (L) Int)
         (assert (forall ((y L)) (! (= (append nil y) y) :pattern ((append nil y)))))
         (assert (forall ((h Int) (t L) (y L))
           (! (= (append (cons h t) y) (cons h (append t y))) :pattern ((append (cons h t) y)))))
         (assert (= (length nil) 0))
         (assert (forall ((h Int) (t L))
           (! (= (length (cons h t)) (+ 1 (length t))) :pattern ((length (cons h t))))))
         (declare-const h Int) (declare-const t L) (declare-const y L)
         {rest}"
    ))
}

/// A goal whose one axiom triggers itself twice over, until the budget is gone.
pub fn matching_loop(budget: u64) -> Query {
    let text = "(declare-sort U 0) (declare-fun f (U) Int) (declare-fun l (U) U)
        (declare-fun r (U) U) (declare-const u U)
        (assert (forall ((x U)) (! (> (f x) (+ (f (l x)) (f (r x)))) :pattern ((f x)) :qid loop)))
        (assert (> (f u) 0))";
    Query { budget, ..triggered(text) }
}
