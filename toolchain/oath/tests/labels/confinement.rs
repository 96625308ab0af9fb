//! A function that a result can still call is not confined.

use crate::{run, with};

#[test]
fn a_function_escapes_through_a_generic_callee_or_a_datatype() {
    let sandbox = with(
        "(data Box [] (Box (-> Int Int)))
         (defn at-zero [a] [(f (-> Int a))] a (f 0))
         (defn number [] [(f (-> Int Int))] Int (at-zero f))
         (defn partial [] [(f (-> Int Int Int))] (-> Int Int) (at-zero f))
         (defn wrapped [] [(f (-> Int Int))] (-> Int Int) (at-zero (fn [(a Int) (b Int)] (f b))))
         (defn boxed [] [(f (-> Int Box))] Box (f 0))",
    );
    run(&sandbox, "get number").prints("f: confined");
    for name in ["partial", "wrapped", "boxed"] {
        run(&sandbox, &format!("get {name}")).prints("f: ESCAPES");
    }
}
