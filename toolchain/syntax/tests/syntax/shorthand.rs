use oath_syntax::expression;

use crate::{Program, deep, elaborate::assert_error};

const VALUES: &str = "(data Color [] (Red) (Green) (Blue Int Int))
    (defn n [] [] Int 1) (defn p [] [] Bool true) (defn s [] [] Str \"\")
    (defn c [] [] Color Red) (defn xs [] [] (List Int) Nil)
    (defn r [] [] {a Int b {c Bool} d Int} r)";

#[test]
fn each_shorthand_is_its_longhand() {
    let program = Program::new(VALUES);
    let read =
        |text| expression(text, &program.env, &program.names).unwrap_or_else(|e| panic!("{e}"));
    for (short, long) in [
        ("(> n 2)", "(< 2 n)"),
        ("(>= 1.5 2.5)", "(<= 2.5 1.5)"),
        ("(!= Nil xs)", "(not (== Nil xs))"),
        ("(=> p false)", "(if p false true)"),
        ("(and p true false)", "(and p (and true false))"),
        ("(or p true false p)", "(or p (or true (or false p)))"),
        ("(+ 1 (* 2 3 n) 4)", "(+ 1 (+ (* 2 (* 3 n)) 4))"),
        ("(cond (p 1) ((< n 2) 2) (else 3))", "(if p 1 (if (< n 2) 2 3))"),
        (
            "(let [(y xs) (z Int (length y))] z)",
            "(let (y (List Int) xs) (let (z Int (length y)) z))",
        ),
        ("(let (y Nil) (== y xs))", "(let (y (List Int) Nil) (== y xs))"),
        ("(with r a 5)", "{a 5 b (. r b) d (. r d)}"),
        ("(with r d 6 a 5)", "{a 5 b (. r b) d 6}"),
        ("(. r b c)", "(. (. r b) c)"),
        (r#"(list 'a' ' ' '(' ';' '"' '\n' '\'' '\\' 'é')"#, "(list 97 32 40 59 34 10 39 92 233)"),
        (
            "(fn [(k Int)] (match c ((Green) 0) (_ k)))",
            "(fn [(k Int)] (match c ((Red) k) ((Green) 0) ((Blue x y) k)))",
        ),
        (
            "(match xs ((Cons a (Cons b _)) (+ a b)) ((list a) a) (_ 0))",
            "(match xs ((Nil) 0) ((Cons a t) (match t ((Nil) a) ((Cons b u) (+ a b)))))",
        ),
        (
            "(match (Pair xs c) ((Pair (Nil) _) 1) ((Pair _ (Red)) 2) (_ 3))",
            "(match (Pair xs c) ((Pair l k) (match l ((Nil) 1)
               ((Cons h t) (match k ((Red) 2) ((Green) 3) ((Blue x y) 3))))))",
        ),
        (
            "(fn [(k Int)] (match k (0 10) ('a' 11) (_ k)))",
            "(fn [(k Int)] (if (== k 0) 10 (if (== k 97) 11 k)))",
        ),
        ("(match n (0 1) (1 2) (_ 3))", "(let (k Int n) (if (== k 0) 1 (if (== k 1) 2 3)))"),
        ("(match s (\"a\" 1) (_ 2))", "(if (== s \"a\") 1 2)"),
        ("(match p (false 1) (true 2))", "(if p 2 1)"),
        (
            "(match c ((Blue 0 y) y) ((Blue x _) x) (_ 0))",
            "(match c ((Red) 0) ((Green) 0) ((Blue x y) (if (== x 0) y x)))",
        ),
    ] {
        assert_eq!(read(short), read(long), "{short}");
    }
}

#[test]
fn a_new_word_gives_way_to_a_definition() {
    let program = Program::new(
        "(defn > [] [(a Int) (b Int)] Int (- a b)) (defn with [] [(a Int)] Int a)
         (data Clause [] (cond Int)) (defn 'a' [] [] Int 5)",
    );
    assert_eq!(program.eval("(cond (with (> 'a' 2)))"), "(cond 3) : Clause");
    assert_eq!(program.eval("(builtin.> 'b' 2)"), "true : Bool");
    assert_eq!(program.eval("((fn [(=> (-> Int Int))] (=> 1)) with)"), "1 : Int");
}

#[test]
fn wrong_shorthand_is_explained() {
    for (body, message) in [
        ("@(match xs ((Nil) 0) ((list x) 1))", "no arm for `(Cons _ (Cons _ _))`"),
        ("@(match xs ((Nil) 0) ((Cons 1 _) 1))", "no arm for `(Cons _ _)`"),
        ("@(match (Pair 1 true) ((Pair 1 true) 0))", "no arm for `(Pair 1 false)`"),
        ("(match xs ((Nil) 0) ((Cons x r) 1) (@_ 2))", "never reached"),
        ("(match xs (_ 0) (@(Cons 1 r) 1))", "never reached"),
        ("(match 1 (0 0) (@0 1) (_ 2))", "never reached"),
        ("(match xs ((Nil) 0) (@other 1))", "a pattern is a constructor in parentheses"),
        ("(cond @(true 1))", "ends in (else RESULT)"),
        ("(cond (@else 1) (else 2))", "comes last"),
        ("(. (with {a 1} @b 2) a)", "has no field `b`"),
        ("(. (with {a 1} a @true) a)", "expected Int, found Bool"),
        ("(with @1 a 2)", "not a record"),
        ("(if @(> 1 2 3) 1 2)", "`>` takes 2 operands, not 3"),
        ("@(- 1 2 3)", "`-` takes 2 operands, not 3"),
        ("@'ab'", "a character is one letter"),
    ] {
        assert_error(&format!("(defn f [] [(xs (List Int))] Int {body})"), message);
    }
}

#[test]
fn shorthand_that_would_double_at_each_level_is_refused() {
    deep(|| {
        for (open, middle, close) in
            [("(with ", "r", " a 1)"), ("(match c ((Red) r) (_ ", "r", "))")]
        {
            let body = [open.repeat(60), middle.to_owned(), close.repeat(60)].concat();
            let source = format!("(defn f [] [] Int (. {body} a))");
            let error = Program::new(VALUES).load(&source).unwrap_err();
            assert!(error.message.contains("too large once it is written out"), "{error}");
        }
    });
}
