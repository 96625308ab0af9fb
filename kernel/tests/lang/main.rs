//! O1 bytes, the type gate and the evaluator.

mod bytes;
mod eval;
mod gate;

use oath_kernel::lang::{Env, STACK_BYTES};
use oath_syntax::{Names, load};

const PRELUDE: &str = "
    (data List [a] (Nil) (Cons a (List a)))
    (data Box [] (Empty) (Full Int (-> Int Int)))
    (data Tree [] (Leaf) (Node Tree Tree))
    (defn id [a] [(x a)] a x)
    (defn first [] [(a Int) (b Int)] Int a)
    (defn length [a] [(xs (List a))] Int (match xs ((Nil) 0) ((Cons x r) (+ 1 (length r)))))";

/// The prelude and `source`.
fn program(source: &str) -> (Env, Names) {
    let (mut env, mut names) = (Env::new(), Names::new());
    load(&format!("{PRELUDE}\n{source}"), &mut env, &mut names).unwrap_or_else(|e| panic!("{e}"));
    (env, names)
}

fn deep(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(test).unwrap().join().unwrap();
}
