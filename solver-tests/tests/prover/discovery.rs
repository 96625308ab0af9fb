//! Lemmas that the author did not write.

use oath_kernel::lang::Term;
use oath_prover::{Lemma, Origin};

use crate::support::{proven, proven_by_discovery};

#[test]
fn a_stuck_case_becomes_a_lemma() {
    proven_by_discovery("", "(xs (List Int))", "(== (rev (rev xs)) xs)");
}

#[test]
fn a_constant_accumulator_becomes_a_variable() {
    let program = "
        (defn onto [] [(xs (List Int)) (acc (List Int))] (List Int)
          (match xs ((Nil) acc) ((Cons h t) (onto t (Cons h acc)))))";
    proven_by_discovery(program, "(xs (List Int))", "(== (onto xs (Nil [Int])) (rev xs))");
}

#[test]
fn a_bound_is_found() {
    proven_by_discovery("", "(xs (List Int)) (ys (List Int))", "(<= (len xs) (len (cat xs ys)))");
}

#[test]
fn a_conditional_law_is_found() {
    let program = "
        (defn place [] [(x Int) (xs (List Int))] (List Int)
          (match xs ((Nil) (list x)) ((Cons h t) (if (<= x h) (Cons x xs) (Cons h (place x t))))))
        (defn arrange [] [(xs (List Int))] (List Int)
          (match xs ((Nil) xs) ((Cons h t) (place h (arrange t)))))";
    proven_by_discovery(program, "(xs (List Int))", "(sorted (arrange xs))");
}

#[test]
fn an_invariant_that_each_step_keeps_is_found() {
    let program = "
        (defn distinct [] [(xs (List Int))] Bool
          (match xs ((Nil) true) ((Cons h t) (and (not (has h t)) (distinct t)))))
        (defn enrol [] [(xs (List Int)) (roll (List Int))] (List Int)
          (match xs ((Nil) roll) ((Cons h t) (enrol t (if (has h roll) roll (Cons h roll))))))";
    proven_by_discovery(program, "(xs (List Int))", "(distinct (enrol xs (Nil [Int])))");
}

#[test]
fn a_count_is_related_to_a_length() {
    proven_by_discovery("", "(xs (List Int))", "(== (take (len xs) (rev xs)) (rev xs))");
}

#[test]
fn a_field_of_a_result_gets_its_invariant() {
    let program = "
        (data Streak [] (Never) (Since Int))
        (defn streak [] [(xs (List Int))] Streak
          (match xs ((Nil) (Never))
            ((Cons h t) (match (streak t) ((Never) (Since 1)) ((Since n) (Since (+ n 1)))))))
        (defn marks [] [(n Int)] (List Int) (if (<= n 0) (Nil [Int]) (Cons 0 (marks (- n 1)))))
        (defn tally [] [(s Streak)] (List Int) (match s ((Never) (Nil [Int])) ((Since n) (marks n))))";
    proven_by_discovery(program, "(xs (List Int))", "(== (len (tally (streak xs))) (len xs))");
}

#[test]
fn a_law_at_one_type_is_restated_and_proven_at_another() {
    // The law's right side is larger than any term that exploration builds.
    let program = "
        (data Op [] (Push Int) (Pop))
        (defn echo [a] [(xs (List a)) (x a)] (List a)
          (match xs ((Nil) (list x x x x x x)) ((Cons h t) (echo t x)))
          (prop six [(xs (List Int)) (x Int)] (== (echo xs x) (list x x x x x x))))";
    let proof = proven(
        program,
        "(ops (List Op))",
        "(== (len (cat (echo (rev ops) (Pop)) ops)) (+ 6 (len ops)))",
    );
    let is_restated = |lemma: &Lemma| match &lemma.origin {
        Origin::Discovered(Some(prop)) => {
            prop.body.subterms().filter(|term| matches!(term, Term::Ctor(..))).count() == 7
        }
        _ => false,
    };
    assert!(proof.lemmas.iter().any(is_restated), "{:?}", proof.lemmas);
}

#[test]
fn an_index_into_two_lists_in_a_row_is_an_index_into_one() {
    let program = "
        (data Rope [] (Piece (List Int)) (Knot Rope Rope))
        (defn text [] [(r Rope)] (List Int)
          (match r ((Piece xs) xs) ((Knot a b) (cat (text a) (text b)))))
        (defn blot [] [(i Int) (xs (List Int))] (List Int)
          (match xs ((Nil) xs) ((Cons h t) (Cons (if (== i 0) 0 h) (blot (- i 1) t)))))
        (defn erase [] [(i Int) (r Rope)] Rope
          (match r
            ((Piece xs) (Piece (blot i xs)))
            ((Knot a b)
              (if (< i (len (text a))) (Knot (erase i a) b) (Knot a (erase (- i (len (text a))) b))))))";
    let claim = "(== (text (erase i r)) (blot i (text r)))";
    proven_by_discovery(program, "(i Int) (r Rope)", claim);
}
