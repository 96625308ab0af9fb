//! Choosing an induction.

use oath_prover::Method;

use crate::support::proven;

#[test]
fn a_claim_without_recursion_needs_no_induction() {
    assert_eq!(proven("", "(a Int)", "(< a (+ a 1))").method, Method::Direct);
}

#[test]
fn the_variable_that_the_functions_take_apart_is_chosen() {
    let proof = proven(
        "",
        "(ys (List Int)) (xs (List Int))",
        "(== (len (cat xs ys)) (+ (len xs) (len ys)))",
    );
    assert_eq!(proof.method, Method::Induction(vec![1]));
}

#[test]
fn two_variables_are_taken_apart_at_once() {
    let program = "
        (defn weave [] [(xs (List Int)) (ys (List Int))] (List Int)
          (match xs ((Nil) ys) ((Cons a r) (match ys ((Nil) xs)
            ((Cons b s) (if (< a b) (Cons a (weave r ys)) (Cons b (weave xs s))))))))";
    let proof = proven(
        program,
        "(xs (List Int)) (ys (List Int))",
        "(== (sum (weave xs ys)) (+ (sum xs) (sum ys)))",
    );
    assert_eq!(proof.method, Method::Induction(vec![0, 1]));
}

#[test]
fn a_function_that_takes_two_steps_is_followed() {
    let program = "
        (defn swaps [] [(xs (List Int))] (List Int)
          (match xs ((Nil) xs) ((Cons a r) (match r ((Nil) xs) ((Cons b s) (Cons b (Cons a (swaps s))))))))";
    proven(program, "(xs (List Int))", "(== (swaps (swaps xs)) xs)");
}

#[test]
fn a_count_is_followed_by_its_own_recursion() {
    let program = "
        (defn upto [] [(a Int) (b Int)] (List Int) (if (< a b) (Cons a (upto (+ a 1) b)) (Nil [Int])))";
    let proof = proven(
        program,
        "(a Int) (b Int) (x Int)",
        "(== (has x (upto a b)) (and (<= a x) (< x b)))",
    );
    assert!(matches!(proof.method, Method::Recursion(_)));
}

#[test]
fn a_nested_datatype_is_taken_apart_through_its_list() {
    let program = "
        (data Rose [] (Rose Int (List Rose)))
        (defn total [] [(ts (List Rose))] Int
          (match ts ((Nil) 0) ((Cons (Rose v kids) more) (+ v (+ (total kids) (total more))))))
        (defn negated [] [(ts (List Rose))] (List Rose)
          (match ts ((Nil) ts) ((Cons (Rose v kids) more) (Cons (Rose (neg v) (negated kids)) (negated more)))))";
    proven(program, "(ts (List Rose))", "(== (total (negated ts)) (neg (total ts)))");
}
