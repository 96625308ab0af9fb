use num_bigint::BigInt;
use num_rational::BigRational;
use oath_kernel::lang::*;
use oath_syntax::{Printer, expression};

use crate::{deep, program};

const FUNCTIONS: &str = "
    (defn spin [] [(n Int)] Bool (spin n))
    (defn down [] [(n Int)] Int (if (<= n 0) 0 (down (- n 1))))
    (defn square [] [(k Int) (n Int)] Int (if (<= k 0) n (square (- k 1) (* n n))))
    (defn halve [] [(k Int) (q Rat)] Rat (if (<= k 0) q (halve (- k 1) (* q (+ q 1/3)))))
    (defn full [] [(k Int)] Tree (if (<= k 0) Leaf (let (t Tree (full (- k 1))) (Node t t))))
    (defn same [a] [(x a)] Bool (== x x))
    (defn countdown [] [(n Int)] (-> Int Int)
      (fn [(k Int)] (if (<= n 0) k (id (countdown (- n 1)) (+ k 2)))))";

fn run(text: &str, fuel: u64) -> Result<String, EvalError> {
    let (env, names) = program(FUNCTIONS);
    let (term, _) = expression(text, &env, &names).unwrap_or_else(|error| panic!("{error}"));
    eval(&env, &term, None, &[], fuel).map(|value| Printer::new(&env, &names).value(&value))
}

#[test]
fn terms_have_their_documented_values() {
    for (text, value) in [
        ("{q (/ -7 2) r (% -7 2) s (% 7 -2)}", "{q -3 r -1 s 1}"),
        ("(+ 9223372036854775807 1)", "9223372036854775808"),
        ("(/ -9223372036854775808 -1)", "9223372036854775808"),
        ("(% -9223372036854775808 -1)", "0"),
        ("(neg -9223372036854775808)", "9223372036854775808"),
        ("(== (- 9223372036854775808 1) 9223372036854775807)", "true"),
        ("(% -100000000000000000000 7)", "-2"),
        ("(list (- 0.1 1/3) (/ 1/2 -1/4) (to-rat 0.25f))", "(Cons -7/30 (Cons -2 (Cons 1/4 Nil)))"),
        ("{a (< -1/2 -1/3) b (<= 1/2 1/3) c (== 2/4 0.5)}", "{a true b false c true}"),
        ("{a (floor -1/2) b (floor -2.5f) c (floor 3.0)}", "{a -1 b -3 c 3}"),
        ("{a (== (/ 0f 0f) (neg nanf)) b (== 0f -0f)}", "{a true b false}"),
        ("{a (fp-eq nanf nanf) b (fp-eq 0f -0f) c (<= nanf inff)}", "{a false b true c false}"),
        ("{a (/ -1f 0f) b (+ 0.1f 0.2f)}", "{a -inff b 0.30000000000000004f}"),
        ("(to-float 9007199254740993)", "9.007199254740992e+15f"),
        ("(bytes-eq-ct (list 1 2) (list 1 2))", "true"),
        ("(or (bytes-eq-ct (list 1 2) (list 1)) (bytes-eq-ct (list 1 2) (list 1 3)))", "false"),
        ("(if true 1 (/ 1 0))", "1"),
        ("(== (Full 1 (first 1)) (Full 2 (first 1)))", "false"),
        (
            "(let (a Int 1) (let (f (-> Int Int) (fn [(b Int)] (- a b))) (let (a Int 9) (f a))))",
            "-8",
        ),
        ("(match (list 5) ((Nil) 0) ((Cons x r) (match r ((Nil) x) ((Cons y s) y))))", "5"),
        ("(id first 4 5)", "4"),
        ("(countdown 3 0)", "6"),
    ] {
        assert_eq!(run(text, FUEL).as_deref(), Ok(value), "{text}");
    }
}

#[test]
fn errors_are_raised_strictly_and_left_to_right() {
    use EvalError::*;
    for (text, error) in [
        ("(and false (== 0 (/ 1 0)))", DivisionByZero),
        ("(or true (== 0 (% 1 0)))", ModuloByZero),
        ("(let (unused Rat (/ 1.0 0.0)) 1)", DivisionByZero),
        ("(first (% 1 0) (/ 1 0))", ModuloByZero),
        ("{b (% 1 0) a (/ 1 0)}", DivisionByZero),
        ("(to-rat nanf)", ToRatNotFinite),
        ("(floor -inff)", FloorNotFinite),
        ("(same (first 1))", FunctionEquality),
        ("(same (Full 1 (first 1)))", FunctionEquality),
        ("(bytes-eq-ct (list) (list 256))", NotAByte),
        ("(hmac-sha256 (list -1) (list))", NotAByte),
    ] {
        assert_eq!(run(text, FUEL), Err(error), "{text}");
        assert!(!error.is_limit());
    }
}

#[test]
fn hmac_gives_the_second_vector_of_rfc_4231() {
    let list = |bytes: &[u8]| {
        format!("(list {})", bytes.iter().map(|b| format!("{b} ")).collect::<String>())
    };
    let digest =
        hex::decode("5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843").unwrap();
    let (key, message) = (list(b"Jefe"), list(b"what do ya want for nothing?"));
    let text = format!("(== (hmac-sha256 {key} {message}) {})", list(&digest));
    assert_eq!(run(&text, FUEL).as_deref(), Ok("true"));
}

/// Each rational is a tie between two floats, or a hair to one side of it.
#[test]
fn to_float_rounds_to_nearest_and_ties_to_even() {
    let exact = |float: f64| BigRational::from_float(float).unwrap();
    let hair = BigRational::new(1.into(), BigInt::from(3).pow(900));
    let rounded = |rat: BigRational| Prim::ToFloat.apply(&[Value::rat(rat)]).unwrap();
    let exponents = (0..2047_u64).step_by(31).chain([1, 2, 1075, 1076]);
    for bits in exponents.flat_map(|e| [0, 1, 2, 1 << 51, (1 << 52) - 1].map(|m| e << 52 | m)) {
        let (low, high) = (f64::from_bits(bits), f64::from_bits(bits + 1));
        let gap = if high.is_finite() { high - low } else { low - low.next_down() };
        let tie = exact(low) + exact(gap) / exact(2.0);
        assert_eq!(rounded(&tie - &hair), Value::float(low), "below {bits:x}");
        assert_eq!(rounded(-&tie - &hair), Value::float(-high), "above {bits:x}");
        assert_eq!(
            rounded(tie),
            Value::float(if bits % 2 == 0 { low } else { high }),
            "at {bits:x}"
        );
    }
}

#[test]
fn fuel_is_one_for_each_node_and_each_application() {
    for (text, fuel) in [
        ("(+ 1 2)", 3),
        ("(list 1 2)", 5),
        ("first", 2),
        ("(first 1)", 6),
        ("(first 1 2)", 10),
        ("((if true first first) 1 2)", 12),
        ("(. {a 1 b 2} a)", 4),
        ("(match Leaf ((Leaf) 1) ((Node l r) 2))", 3),
    ] {
        assert!(run(text, fuel).is_ok(), "{text}");
        assert_eq!(run(text, fuel - 1), Err(EvalError::OutOfFuel), "{text}");
    }
}

#[test]
fn depth_counts_tail_calls() {
    deep(|| {
        // The last call's `if` is at depth 2n + 2, and the operands of its test are two deeper.
        assert_eq!(run("(down 49998)", FUEL).as_deref(), Ok("0"));
        assert_eq!(run("(down 49999)", FUEL), Err(EvalError::TooDeep));
        assert_eq!(run("(spin 0)", FUEL), Err(EvalError::TooDeep));
    });
}

#[test]
fn little_fuel_cannot_buy_unbounded_work() {
    for text in ["(square 60 3)", "(halve 60 1/7)", "(same (full 60))"] {
        assert_eq!(run(text, 50_000), Err(EvalError::TooLarge), "{text}");
    }
}

#[test]
fn generated_functions_apply() {
    let (env, names) = program(FUNCTIONS);
    let apply = |function, arg| {
        let call = Term::App(Term::Var(1).into(), Term::Var(0).into());
        eval(&env, &call, None, &[Value::generated(function), arg], 4).unwrap()
    };
    let int = Value::Int;
    assert_eq!(apply(Generated::Identity, int(4)), int(4));
    assert_eq!(
        apply(Generated::Affine(-3, 1), int(i64::MAX)),
        Value::int(BigInt::from(i64::MAX) * -3 + 1)
    );
    let table =
        |key: &Value| Generated::Table(vec![(key.clone(), int(1)), (key.clone(), int(2))], int(3));
    assert_eq!(apply(table(&int(7)), int(7)), int(1));
    assert_eq!(apply(table(&int(7)), int(8)), int(3));
    let boxed =
        Value::data(names.hash("Box").unwrap(), 1, [int(0), Value::generated(Generated::Identity)]);
    assert_eq!(apply(table(&boxed), boxed), int(3));
}
