//! A goal's text is small, and depends on code alone.

use num_bigint::BigInt;
use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Sort};
use oath_kernel::proof::{Certificate, Claim, Obligation, Source};
use oath_kernel::smt::WIDE;

use crate::{Program, certificate, instance, leaf};

fn text(claim: &Claim, certificate: &Certificate) -> String {
    Obligation::new(claim, certificate).unwrap().goals()[0].script().text
}

#[test]
fn thirty_doubling_lets_give_a_small_goal() {
    for step in ["(+ n n)", "(/ n n)", "(if (< n 0) (double n) n)", "((fn [(m Int)] (* m n)) n)"] {
        let body = format!("{} n {}", format!("(let (n Int {step}) ").repeat(30), ")".repeat(30));
        let program = Program::new(&format!("(defn chain [] [(n Int)] Int {body})"));
        let (chain, double) = (program.fun("chain"), program.fun("double"));
        let claim = program.claim("[(n Int)] (< (chain n) n)");
        let inline = [chain, double].into_iter().chain(chain.definition().safe).collect();
        let equation = instance(Source::Equation(chain), &Expr::vars(0, chain.params()));
        for certificate in
            [Certificate { inline, ..certificate(leaf(&[])) }, certificate(leaf(&[equation]))]
        {
            let length = text(&claim, &certificate).len();
            assert!((300..5_000).contains(&length), "{step}: {length} bytes");
        }
    }
}

#[test]
fn a_long_number_is_written_once() {
    let (long, n) = (BigInt::from(7).pow(2_000), Expr::var(0, Sort::int()));
    let sum = n.binary(Prim::Add, &Expr::int(long.clone()));
    let body = Expr::all((0..50).map(|bound| Expr::int(bound).binary(Prim::Lt, &sum)));
    let claim = Claim::new(vec![Sort::int()], body).unwrap();
    assert_eq!(text(&claim, &certificate(leaf(&[]))).matches(&long.to_string()).count(), 1);
}

#[test]
fn only_code_enters_a_goal() {
    let source = "(data Tree [] (Leaf) (Node Tree Int Tree))
        (defn total [] [(tree Tree)] Int
          (match tree ((Leaf) 0) ((Node left key right) (+ key (+ (total left) (total right)))))
          PROPERTY)
        (defn twice [] [(tree Tree)] Int (* 2 (total tree)))";
    let goal = |edits: &[(&str, &str)]| {
        let edit = |text: &str| {
            let edited = edits.iter().fold(text.to_owned(), |text, (a, b)| text.replace(a, b));
            edited.replace("PROPERTY", "")
        };
        let program = Program::new(&edit(source));
        let claim = program.claim(&edit("[(tree Tree)] (<= (total tree) (twice tree))"));
        let equations = ["twice", "total"].map(|name| {
            let fun = program.fun(&edit(name));
            instance(Source::Equation(fun), &Expr::vars(0, fun.params()))
        });
        (
            program.names.hash(&edit("twice")),
            claim.key(),
            text(&claim, &certificate(leaf(&equations))),
        )
    };
    let original = goal(&[]);
    let names = [("Tree", "Int2"), ("Leaf", "Tip"), ("total", "f0"), ("twice", "select")];
    assert_eq!(goal(&[&names[..], &[("tree", "x0"), ("key", "y0")]].concat()), original);

    let (hash, key, text) = goal(&[("PROPERTY", "(prop empty [] (== (total (Leaf)) 0))")]);
    assert_ne!(hash, original.0);
    assert_eq!((key, &text), (original.1, &original.2));

    let (_, key, text) = goal(&[("(Leaf) 0", "(Leaf) 1")]);
    assert!(key != original.1 && text != original.2);
}

#[test]
fn a_wide_datatype_is_declared_only_for_a_goal_that_uses_a_constructor() {
    for width in [WIDE - 1, WIDE] {
        let kinds: String = (1..width).map(|at| format!("(Op{at} Term (List Term))")).collect();
        let program = Program::new(&format!("(data Term [] (Lit Int) {kinds})"));
        let arms: String = (1..width).map(|at| format!("((Op{at} a b) false)")).collect();
        for (body, uses_one) in [
            ("(== s t)", false),
            ("(== ts (Cons s (Cons t ts)))", false),
            ("(== s (Lit 1))", true),
            ("(== ts (Cons (Op7 s ts) ts))", true),
            (&format!("(match s ((Lit n) true) {arms})"), true),
        ] {
            let claim = program.claim(&format!("[(s Term) (t Term) (ts (List Term))] {body}"));
            let text = text(&claim, &certificate(leaf(&[])));
            let is_declared = text.contains(&format!("c{}f1", width - 1));
            assert_eq!(is_declared, uses_one || width < WIDE, "{body}: {text}");
            assert_eq!(text.contains("declare-sort"), !is_declared, "{body}: {text}");
        }
    }
}
