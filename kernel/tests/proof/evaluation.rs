//! What evaluation within a goal works out, and what it leaves as it is.

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Op};
use oath_kernel::proof::{Claim, View, evaluate};

use crate::{Program, on_large_stack};

const FUNCTIONS: &str = "
    (defn at [] [(f (-> Int Int)) (n Int)] Int (f n))
    (defn over [] [(a Int) (b Int)] Int (/ a b))
    (defn risky [] [(n Int)] Int (if (<= n 0) (/ 1 n) (risky (- n 1))))
    (defn once [] [(b Bool) (n Int)] Int (if b (once false n) (down n)))
    (defn square [] [(k Int) (n Int)] Int (if (<= k 0) n (square (- k 1) (* n n))))";

/// The value of an Int expression over `n` and `xs`, without its safety.
fn term(text: &str) -> Expr {
    let source = format!("{FUNCTIONS} (defn it [] [(n Int) (xs (List Int))] Int {text})");
    Program::new(&source).fun("it").definition().body.clone().unwrap()
}

fn value(term: &Expr, view: &View) -> Option<Expr> {
    evaluate(term, view, &mut 10_000)
}

#[test]
fn a_call_unfolds_as_far_as_its_arguments_decide() {
    on_large_stack(|| {
        for (text, expected) in [
            ("(double 21)", Some("42")),
            ("(down 100)", Some("0")),
            ("(at (over 12) 4)", Some("3")),
            ("(length (list n n))", Some("2")),
            ("(length (Cons n xs))", Some("(+ 1 (length xs))")),
            ("(at (fn [(k Int)] (- n k)) (length xs))", Some("(- n (length xs))")),
            ("(if (== (list 1 2) (list 1 3)) 1 0)", Some("0")),
            ("(if (== (list n 2) (list 1 2 3)) 1 0)", Some("0")),
            ("(if (== (list 1 2) (list 1 (double 1))) 1 0)", Some("1")),
            ("(if (== (Cons 1 xs) (list n)) 1 0)", Some("(if (== (Cons 1 xs) (list n)) 1 0)")),
            ("(length xs)", Some("(length xs)")),
            ("(down n)", Some("(down n)")),
            ("(over 1 0)", Some("(/ 1 0)")),
            ("(risky 2)", Some("(risky 2)")),
            ("(down 100000)", None),
            ("(spin 0)", None),
            ("(square 20 3)", None),
        ] {
            let found = value(&term(text), &View::default());
            assert_eq!(found, expected.map(term), "{text}");
        }
    });
}

#[test]
fn a_guard_is_dropped_only_for_a_function_that_is_total() {
    let program = Program::new(FUNCTIONS);
    let call = term("(once true n)");
    let assuming = |name| View::new(&[], [&Claim::total(program.fun(name))]).unwrap();
    assert_eq!(value(&call, &assuming("spin")), Some(call.clone()));
    assert_eq!(value(&call, &assuming("once")), Some(term("(down n)")));
}

#[test]
fn a_wrong_field_an_equation_of_functions_and_a_lambdas_safety_stay_undecided() {
    let program = Program::new(FUNCTIONS);
    let nil = term("(length (Nil))").args()[0].clone();
    let lambda = |body| term(&format!("(at (fn [(k Int)] {body}) 0)")).args()[0].clone();
    let equation = lambda("(+ k k)").binary(Prim::Eq, &lambda("(* 2 k)"));
    let safety = program.claim("[] (let (f (-> Int Int) (fn [(k Int)] (/ 1 k))) true)");
    assert_eq!(*safety.body().op(), Op::Always);
    for stuck in [&nil.fields(1)[0], &equation, safety.body()] {
        assert_eq!(value(stuck, &View::default()).as_ref(), Some(stuck));
    }
}
