//! Truncating `/` and `%`, and what they owe.

use oath_prover::Reason;

use crate::support::{open, proven, refuted};

#[test]
fn remainder_takes_the_sign_of_the_dividend() {
    proven("", "(a Int)", "(if (< a 0) (<= (% a 3) 0) true)");
    refuted("", "(a Int)", "(<= 0 (% a 3))");
}

#[test]
fn a_variable_divisor_obeys_its_laws() {
    proven(
        "",
        "(a Int) (n Int)",
        "(if (and (<= 0 a) (< 0 n)) (== (/ (+ a n) n) (+ (/ a n) 1)) true)",
    );
    proven("", "(a Int) (n Int)", "(if (== n 0) true (== (% (% a n) n) (% a n)))");
    refuted("", "(a Int) (n Int)", "(if (< 0 n) (== (% (+ a n) n) (% a n)) true)");
}

#[test]
fn a_length_may_be_the_divisor() {
    proven(
        "",
        "(k Int) (xs (List Int))",
        "(if (<= 0 k) (<= (% k (len (Cons 0 xs))) (len xs)) true)",
    );
}

#[test]
fn a_claim_that_may_divide_by_zero_is_not_proven() {
    let reason = open("", "(n Int)", "(== (* 0 (/ 1 n)) 0)");
    assert!(matches!(reason, Reason::MayRaise { inputs: Some(_), .. }), "{reason:?}");
}

#[test]
fn a_common_divisor_survives_remainders_of_clamped_numbers() {
    let program = "
        (defn size [] [(n Int)] Int (if (< n 0) (neg n) n))
        (defn goes-into [] [(d Int) (n Int)] Bool (if (== d 0) (== n 0) (== (% n d) 0)))
        (defn tile [] [(w Int) (h Int)] Int (if (<= w 0) h (tile (% h w) w)))";
    let claim = "(=> (and (goes-into d w) (goes-into d h)) (goes-into d (tile (size w) (size h))))";
    proven(program, "(w Int) (h Int) (d Int)", claim);
}
