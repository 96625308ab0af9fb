//! Programs that are large in one way: many constructors, or a long literal.

use oath_prover::{Effort, Verdict};

use crate::support::{claim, proven, refuted, run};

/// A syntax tree with this many operators, an evaluator, and a pass that drops each `Twice`.
fn language(operators: usize) -> String {
    let each = |text: &dyn Fn(usize) -> String| (0..operators).map(text).collect::<String>();
    format!(
        "(data Term [] (Lit Int) (Var) (Twice Term) {})
         (defn value [] [(t Term) (x Int)] Int
           (match t ((Lit n) n) ((Var) x) ((Twice a) (* 2 (value a x))) {}))
         (defn nodes [] [(t Term)] Int (match t ((Lit n) 1) ((Var) 1) ((Twice a) (nodes a)) {}))
         (defn lower [] [(t Term)] Term
           (match t ((Lit n) t) ((Var) t) ((Twice a) (Op0 (lower a) (lower a))) {}))",
        each(&|at| format!("(Op{at} Term Term)")),
        each(&|at| format!("((Op{at} a b) (+ {at} (+ (value a x) (value b x))))")),
        each(&|at| format!("((Op{at} a b) (+ 1 (+ (nodes a) (nodes b))))")),
        each(&|at| format!("((Op{at} a b) (Op{at} (lower a) (lower b)))")),
    )
}

#[test]
fn like_cases_of_a_wide_datatype_are_one_question() {
    let source = language(1_000) + &claim("(t Term)", "(< 0 (nodes t))");
    let verdict = run(&source, |request| request.effort = Effort::Quick).verdict;
    assert!(matches!(verdict, Verdict::Proven(_)), "{verdict:?}");
}

#[test]
fn a_pass_over_a_wide_datatype_keeps_its_values() {
    proven(&language(300), "(t Term) (x Int)", "(== (value (lower t) x) (value t x))");
}

#[test]
fn one_odd_arm_of_a_wide_datatype_is_not_passed_over() {
    let program = language(100).replace("((Op77 a b) (+ 1 (+", "((Op77 a b) (+ 1 (-");
    refuted(&program, "(t Term)", "(< 0 (nodes t))");
}

#[test]
fn a_long_literal_is_run_through() {
    let items: String = (0..25_000).map(|at| format!("{} ", at % 90)).collect();
    let program = format!("(defn framed [] [(xs (List Int))] (List Int) (cat (list {items}) xs))");
    proven(&program, "(xs (List Int))", "(== (len (framed xs)) (+ 25000 (len xs)))");
}
