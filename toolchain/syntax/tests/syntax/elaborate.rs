use oath_syntax::{Elaborator, Source, expression, property};

use crate::Program;

#[test]
fn sugar_hashes_as_what_it_stands_for() {
    let program = Program::new("(defn p [] [] (Pair (Pair Int (Pair Int Int)) (Pair Int Int)) p)");
    let read =
        |text| expression(text, &program.env, &program.names).unwrap_or_else(|e| panic!("{e}"));
    for (sugar, plain) in [
        ("(list 1 2)", "(Cons [Int] 1 (Cons [Int] 2 (Nil [Int])))"),
        (r#""é\n""#, "(SCons 233 (SCons 10 SNil))"),
        ("(== Nil (list true))", "(== (Nil [Bool]) (Cons [Bool] true (Nil [Bool])))"),
        ("(list (Left 1) (Right 1f))", "(list (Left [Int Float] 1) (Right [Int Float] 1f))"),
        ("(id id 1)", "((id [(-> Int Int)] (id [Int])) 1)"),
        ("(fn [(a Int) (b Rat)] a)", "(fn [(x Int)] (fn [(y Rat)] (fn [] (x))))"),
        ("{b 1 a 2}", "{a 2 b 1}"),
        ("(list 2.50 .5 5. 1e3 -4/2 +25E-1)", "(list 5/2 1/2 5/1 1000/1 -2/1 5/2)"),
        ("(list 007 +7 -0)", "(list 7 7 0)"),
        ("(list 1.f .5e1f INFINITYf -nanf)", "(list 1f 5f inff nanf)"),
        ("(match (list 1) ((Cons x r) x) ((Nil) 0))", "(match (list 1) ((Nil) 0) ((Cons y _) y))"),
        (
            "(match p ((Pair (Pair a (Pair b c)) (Pair d e)) (list a b c d e)))",
            "(match p ((Pair l r) (match l ((Pair a m) (match m ((Pair b c)
               (match r ((Pair d e) (list a b c d e)))))))))",
        ),
    ] {
        assert_eq!(read(sugar), read(plain), "{sugar}");
    }
}

#[test]
fn an_alias_is_expanded_and_ends_with_its_submission() {
    let mut program = Program::new("");
    let aliased = program.load(
        "(type Table [v] (List (Pair Str v))) (type Ages (Table Int)) (defn f [] [(t Ages)] Ages t)",
    );
    let spelled = program.load("(defn f [] [(t (List (Pair Str Int)))] (List (Pair Str Int)) t)");
    assert_eq!(aliased.unwrap(), spelled.unwrap());
    assert!(
        program.load("(defn g [] [(t Ages)] Int 0)").unwrap_err().message.contains("unknown type")
    );
}

#[test]
fn each_file_may_declare_the_same_alias() {
    let (mut program, mut elaborator) = (Program::new(""), Elaborator::new());
    for text in ["(type N Int) (defn a [] [] N 1)", "(type N Bool) (defn b [] [] N true)"] {
        for form in Source::new("file", text).unwrap().forms().unwrap() {
            elaborator.admit(&form, &mut program.env, &mut program.names).unwrap();
        }
    }
    assert_eq!(program.eval("(Pair a b)"), "(Pair 1 true) : (Pair Int Bool)");
}

#[test]
fn a_definition_keeps_its_authors_names() {
    let program = Program::new(
        "(defn size [t] [(items (List t))] Int (match items ((Nil) 0) ((Cons _ more) (size more)))
           (prop p [(a Int) (b Int)] true) (prop p [] true) (prop p#2 [] true))",
    );
    let (_, naming) = program.names.get("size").unwrap();
    assert_eq!(naming.tyvar_names, ["t"]);
    assert_eq!(naming.param_names, ["items"]);
    assert_eq!(naming.prop_names, ["p", "p#3", "p#2"]);
    assert_eq!(naming.binder_names[0], ["a", "b"]);
    assert_eq!(naming.field_names["Cons"], ["_", "more"]);
}

#[test]
fn a_lone_property_is_as_it_would_be_inside_the_definition() {
    let text = "(prop grows [(n Int)] (< n (inc n)))";
    let program = Program::new(&format!("(defn inc [] [(n Int)] Int (+ n 1) {text})"));
    let lone = property(text, Some("inc"), &program.env, &program.names).unwrap();
    assert_eq!(program.env.func(&program.hash("inc")).unwrap().props, [lone.prop]);
    assert_eq!((lone.name, lone.binder_names), ("grows".into(), vec!["n".into()]));
    assert!(property(text, Some("List"), &program.env, &program.names).is_err());
}

#[test]
fn an_error_shows_its_place_and_the_line() {
    let error = Program::new("").load("(defn 長 [] [] Int\n\t(+ 長 (length 5)))").unwrap_err();
    let expected = [
        "<input>:2:15: expected (List _), found Int",
        "  2 |  (+ 長 (length 5)))",
        "    |                ^",
    ];
    assert_eq!(error.to_string(), expected.join("\n"));
}

/// `@` marks the place that the error must point at.
#[track_caller]
pub fn assert_error(marked: &str, message: &str) {
    let error = Program::new("").load(&marked.replace('@', "")).expect_err(marked);
    assert!(error.message.contains(message), "{marked}\n{error}");
    assert_eq!(error.column, marked.find('@').unwrap() + 1, "{marked}\n{error}");
}

#[test]
fn wrong_terms_are_explained() {
    for (body, message) in [
        ("(@lenght xs)", "unknown name `lenght`; did you mean `length`?"),
        ("(+ 1 @1.5)", "expected Int, found Rat"),
        ("(floor (* 1.5f @2))", "write a Float as"),
        ("@length", "is an argument missing?"),
        ("(@length xs 1)", "`length` takes 1 argument, not 2"),
        ("(@xs 1)", "has type (List a), so it cannot be called"),
        ("(@length [Int Int] xs)", "takes 1 type argument, not 2"),
        ("(@xs [Int])", "takes 0 type arguments, not 1"),
        ("(@length Nil)", "cannot infer the type arguments of `length`"),
        ("(length (@Cons 1))", "`Cons` has 2 fields, not 1"),
        ("@(- 1)", "negation is `neg`"),
        ("(if (< @xs xs) 1 2)", "`<` takes Int, Rat or Float, not (List a)"),
        ("(if (== @f f) 1 2)", "no function in them"),
        ("(id @+ 1 2)", "can only be called"),
        ("@–1", "typographic dash"),
        ("(. {a 1} @b)", "{a Int} has no field `b`"),
        ("(. {a 1 @a 2} a)", "given twice"),
        ("@(match xs ((Nil) 0))", "no arm for `Cons`"),
        ("(match xs ((Nil) 0) (@(Nil) 1) (_ 2))", "already an arm for `Nil`"),
        ("(match xs (@(SNil) 0))", "expected (List a), found Str"),
        ("(match xs ((Nil) 0) ((Cons @1 r) 1))", "expected a, found Int"),
        ("(match Nil ((Nil) 0) ((Cons g r) (g @g)))", "expected _, found (-> _ Int)"),
        ("@(let (x) x)", "(let [(name VALUE)"),
        ("@1e999f", "too large for a Float"),
        (r#"(length "a@\q")"#, "unknown escape"),
    ] {
        assert_error(&format!("(defn f [a] [(xs (List a))] Int {body})"), message);
    }
}

#[test]
fn wrong_forms_are_explained() {
    for (form, message) in [
        ("(defn f @[(x Int)] Int x)", "type parameters come first"),
        ("@(defn f [] [(x Int)] x (prop p [] true))", "RESULT-TYPE"),
        ("(defn f [] [(x @List)] Int 0)", "`List` takes 1 type argument, not 0"),
        ("(defn f [] [(x @int)] Int 0)", "did you mean `Int`?"),
        ("(defn f [a] [(x a)] a x (prop p [(x @a)] true))", "concrete types"),
        ("(defn f [] [(x Int)] Int x (prop p [] (== @x 1)))", "unknown name `x`"),
        ("(defn f [] [] Int 0) @(prop p [] true)", "belongs inside"),
        ("(defn f [] [] Int 0)@)", "nothing to close"),
        ("(defn f [] [(x Int@] Int 0)", "cannot close the `(` on line 1"),
        ("@(defn f [] [] Int (+ 1 2)\n(defn g [] [] Int (+ 1 2", "never closed"),
        ("(data T [] (A) (@A Int))", "declared twice"),
        ("(data @T [])", "needs a constructor"),
        ("(data @T [] (A (-> T Int)))", "not strictly positive"),
        ("(data T [] (A)) (type @T Int)", "already the name of a type"),
        ("(type N Int) (type @N Int)", "already a type alias"),
        (
            "(data T [] (A)) (defn s [] [] T A) (data T [] (B Int)) (defn t [] [] T @s)",
            "of the same name",
        ),
    ] {
        assert_error(form, message);
    }
}
