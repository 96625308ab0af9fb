//! Contracts of inner functions and invariants of runs, none of which the author states.

use crate::support::{proven, proven_by_discovery, refuted};

const TILL: &str = "
    (data Move [] (Pay Int) (Refund Int) (Close))
    (type Till {cash Int owed Int})
    (defn step [] [(t Till) (m Move)] Till
      (match m
        ((Pay n) (if (< 0 n) {cash (+ (. t cash) n) owed (+ (. t owed) n)} t))
        ((Refund n)
          (if (and (< 0 n) (<= n (. t owed))) {cash (- (. t cash) n) owed (- (. t owed) n)} t))
        ((Close) {cash (. t cash) owed 0})))
    (defn day [] [(t Till) (ms (List Move))] Till
      (match ms ((Nil) t) ((Cons m r) (day (step t m) r))))";

#[test]
fn an_invariant_of_a_run_is_strengthened() {
    proven_by_discovery(TILL, "(ms (List Move))", "(<= 0 (. (day {cash 0 owed 0} ms) cash))");
}

#[test]
fn a_false_invariant_is_refuted() {
    let claim = "(<= (. (day {cash 0 owed 0} ms) cash) (. (day {cash 0 owed 0} ms) owed))";
    assert!(!refuted(TILL, "(ms (List Move))", claim).is_empty());
}

#[test]
fn a_fact_about_every_item_is_invented() {
    let program = "
        (defn bank [] [(kept (List Int)) (ns (List Int))] (List Int)
          (match ns
            ((Nil) kept)
            ((Cons n r) (bank (if (< 0 n) (Cons n kept) (drop 1 kept)) r))))";
    proven_by_discovery(program, "(ns (List Int))", "(<= 0 (sum (bank (Nil [Int]) ns)))");
}

#[test]
fn each_stage_of_a_pipeline_gets_a_contract() {
    let program = "
        (defn squeeze [] [(xs (List Int))] (List Int)
          (match xs ((Nil) xs) ((Cons h t) (if (has h t) (squeeze t) (Cons h (squeeze t))))))
        (defn until-zero [] [(xs (List Int))] (List Int)
          (match xs ((Nil) xs) ((Cons h t) (if (== h 0) (Nil) (Cons h (until-zero t))))))";
    let claim = "(<= (len (squeeze (until-zero (rev (squeeze xs))))) (len xs))";
    proven_by_discovery(program, "(xs (List Int))", claim);
}

#[test]
fn a_sum_has_its_closed_form() {
    let program = "(defn odds [] [(n Int)] Int (if (<= n 0) 0 (+ (- (* 2 n) 1) (odds (- n 1)))))";
    proven(program, "(n Int)", "(if (<= 0 n) (== (odds n) (* n n)) true)");
}

#[test]
fn a_remainder_ignores_a_multiple_of_its_divisor() {
    let claim = "(if (and (< 0 m) (and (<= 0 a) (<= 0 k))) (== (% (+ a (* m k)) m) (% a m)) true)";
    proven("", "(a Int) (k Int) (m Int)", claim);
}

#[test]
fn a_truth_value_among_the_inputs_can_be_tested() {
    let program = "
        (defn flips [] [(on Bool) (xs (List Int))] Bool
          (match xs ((Nil) on) ((Cons h t) (flips (not on) t))))";
    let claim = "(== (flips on (rev xs)) (flips on xs))";
    proven_by_discovery(program, "(on Bool) (xs (List Int))", claim);
}

#[test]
fn a_chain_of_calls_is_proven_from_a_summary_of_each() {
    let program = "
        (defn place [] [(x Int) (xs (List Int))] (List Int)
          (match xs ((Nil) (Cons x xs)) ((Cons h t) (if (<= x h) (Cons x xs) (Cons h (place x t))))))
        (defn order [] [(xs (List Int))] (List Int)
          (match xs ((Nil) xs) ((Cons h t) (place h (order t)))))
        (defn evict [] [(x Int) (xs (List Int))] (List Int)
          (match xs ((Nil) xs) ((Cons h t) (if (== h x) (evict x t) (Cons h (evict x t))))))";
    let claim = "(not (has x (order (rev (evict x (cat xs ys))))))";
    proven_by_discovery(program, "(x Int) (xs (List Int)) (ys (List Int))", claim);
}

#[test]
fn a_numeral_is_reasoned_about_as_the_number_that_it_stands_for() {
    let program = "
        (data Tally [] (Zero) (Stroke Tally))
        (defn plus [] [(a Tally) (b Tally)] Tally (match a ((Zero) b) ((Stroke n) (Stroke (plus n b)))))
        (defn times [] [(a Tally) (b Tally)] Tally (match a ((Zero) a) ((Stroke n) (plus b (times n b)))))";
    let claim = "(== (times a (plus b c)) (plus (times c a) (times b a)))";
    proven_by_discovery(program, "(a Tally) (b Tally) (c Tally)", claim);
}

#[test]
fn a_shuffle_of_records_is_a_permutation() {
    let program = "
        (data Card [] (Card Int Bool))
        (defn holds [] [(hand (List Card)) (c Card)] Bool
          (match hand ((Nil) false) ((Cons h t) (if (== h c) true (holds t c)))))
        (defn play [] [(hand (List Card)) (c Card)] (List Card)
          (match hand ((Nil) hand) ((Cons h t) (if (== h c) t (Cons h (play t c))))))
        (defn same-cards [] [(hand (List Card)) (dealt (List Card))] Bool
          (match dealt
            ((Nil) (== hand (Nil)))
            ((Cons c rest) (and (holds hand c) (same-cards (play hand c) rest)))))
        (defn shuffle [] [(deck (List Card))] (List Card)
          (match deck ((Nil) deck) ((Cons c rest) (Cons c (rev (shuffle rest))))))";
    proven_by_discovery(program, "(deck (List Card))", "(same-cards (shuffle (rev deck)) deck)");
}
