//! Counterexamples that small random tests miss.

use crate::support::refuted;

#[test]
fn the_programs_own_constants_are_tried_and_the_rest_is_shrunk() {
    let inputs =
        refuted("", "(pad Int) (xs (List Int))", "(or (not (has 70001 xs)) (< pad (+ pad 0)))");
    assert!(inputs.starts_with("[Int(0), ") && inputs.matches("Int(").count() == 2, "{inputs}");
}

#[test]
fn long_lists_are_tried() {
    refuted("", "(xs (List Int))", "(== (take 24 xs) xs)");
}

#[test]
fn deep_trees_are_tried() {
    let program = "
        (data Tree [] (Leaf) (Fork Tree Tree))
        (defn depth [] [(t Tree)] Int
          (match t ((Leaf) 0) ((Fork l r) (+ 1 (if (< (depth l) (depth r)) (depth r) (depth l))))))";
    refuted(program, "(t Tree)", "(< (depth t) 9)");
}

#[test]
fn function_values_are_tried() {
    refuted("", "(f (-> Int Int)) (xs (List Int))", "(if (sorted xs) (sorted (map f xs)) true)");
}

#[test]
fn the_solver_finds_a_needle_through_recursion() {
    refuted(
        "",
        "(xs (List Int))",
        "(not (and (== (len xs) 3) (== (* 7 (sum xs)) (+ 86400 (len (keep (fn [(x Int)] (< 0 x)) xs))))))",
    );
}
