//! Recursion that is not structural.

use oath_prover::Reason;

use crate::support::{open, proven};

#[test]
fn a_filtered_list_is_no_longer() {
    let program = "
        (defn quick [] [(xs (List Int))] (List Int)
          (match xs ((Nil) xs) ((Cons p r)
            (cat (quick (keep (fn [(x Int)] (< x p)) r)) (Cons p (quick (keep (fn [(x Int)] (<= p x)) r)))))))";
    proven(program, "(xs (List Int))", "(== (len (quick xs)) (len xs))");
}

#[test]
fn half_a_list_is_shorter() {
    let program = "
        (defn halves [] [(xs (List Int))] (List Int)
          (if (<= (len xs) 1) xs
            (let (h Int (/ (len xs) 2)) (cat (halves (drop h xs)) (halves (take h xs))))))";
    proven(program, "(xs (List Int))", "(== (sum (halves xs)) (sum xs))");
}

#[test]
fn a_remainder_is_nearer_zero() {
    let program = "
        (defn euclid [] [(a Int) (b Int)] Int (if (== b 0) a (euclid b (% a b))))";
    proven(program, "(a Int) (b Int)", "(if (and (<= 0 a) (<= 0 b)) (<= 0 (euclid a b)) true)");
}

#[test]
fn a_work_list_of_trees_shrinks_in_depth() {
    let program = "
        (data Rose [] (Rose Int (List Rose)))
        (defn total [] [(ts (List Rose))] Int
          (match ts ((Nil) 0) ((Cons (Rose v kids) more) (+ v (+ (total kids) (total more))))))
        (defn visit [] [(ts (List Rose))] Int
          (match ts ((Nil) 0) ((Cons (Rose v kids) more) (+ v (visit (cat kids more))))))";
    proven(program, "(ts (List Rose))", "(== (visit ts) (total ts))");
}

#[test]
fn a_call_that_may_not_end_blocks_even_a_truism() {
    let program = "
        (defn sink [] [(n Int)] Int (if (== n 0) 0 (sink (- n 1))))";
    let reason = open(program, "(n Int)", "(== (sink n) (sink n))");
    assert!(matches!(reason, Reason::Termination(_)), "{reason:?}");
}

const FOLDERS: &str = "(data Folder [] (Folder Int (List Folder)))";

#[test]
fn a_function_may_pass_itself_to_map() {
    let program = format!(
        "{FOLDERS}
        (defn files [] [(f Folder)] Int
          (match f ((Folder size inner) (+ 1 (sum (map files inner))))))"
    );
    proven(&program, "(f Folder)", "(< 0 (files f))");
}

#[test]
fn a_function_that_map_calls_may_still_raise() {
    let program = format!(
        "{FOLDERS}
        (defn share [] [(f Folder)] Int
          (match f ((Folder size inner) (/ (sum (map share inner)) size))))"
    );
    let claim = "(match f ((Folder size inner) (if (== size 0) true (== (share f) (share f)))))";
    let reason = open(&program, "(f Folder)", claim);
    assert!(matches!(reason, Reason::MayRaise { .. }), "{reason:?}");
}
