//! A name means what its author meant, or is an error that gives both readings.

use oath_kernel::lang::{Term, Ty, Value};
use oath_syntax::{Diagnostic, Elaborator, Naming, References, Source, load, order, witness};

use crate::Program;

const TWINS: &str = "(data Color [] (Black) (Red)) (data Light [] (Red) (Green))";

#[track_caller]
fn assert_refused(source: &str, words: &[&str]) {
    let message = Program::new("").load(source).expect_err(source).message;
    assert!(words.iter().all(|word| message.contains(word)), "{source}\n{message}");
}

/// Loads files called `0`, `1` and so on, and checks that the reverse order gives the same.
fn together(files: &[&str]) -> Result<Program, Diagnostic> {
    let forms = |(name, text): (usize, _)| Source::new(name.to_string(), text)?.forms();
    let files = files.iter().enumerate().map(forms).collect::<Result<Vec<_>, _>>()?;
    let [forward, backward] = [files.clone(), files.into_iter().rev().collect()].map(|files| {
        let (mut program, mut elaborator) = (Program::new(""), Elaborator::new());
        for form in order(files) {
            elaborator.admit(&form, &mut program.env, &mut program.names)?;
        }
        Ok(program)
    });
    let bindings = |it: &Result<Program, Diagnostic>| {
        it.as_ref().ok().map(|it| Vec::from_iter(it.names.iter().map(|(hash, _)| hash)))
    };
    assert_eq!(bindings(&forward), bindings(&backward));
    forward
}

#[test]
fn a_shared_constructor_belongs_to_the_expected_declaration() {
    let program = Program::new(&format!(
        "{TWINS} (defn stop [] [] Light Red) (defn paint [] [] Color Red) (data Lamp [] (Lamp Light))"
    ));
    assert_eq!(program.hash("Color"), program.hash("Light"));
    for (text, result) in [
        ("(== stop Green)", "false : Bool"),
        ("(== Red stop)", "true : Bool"),
        ("(== Red paint)", "true : Bool"),
        ("(if true Red Green)", "Red : Light"),
        ("(match stop ((Green) 1) ((Red) 2))", "2 : Int"),
        (
            "(Pair (Lamp Red) {c (list paint Black)})",
            "(Pair (Lamp Red) {c (Cons Red (Cons Black Nil))}) : (Pair Lamp {c (List Color)})",
        ),
        ("Color.Red", "Red : Color"),
    ] {
        assert_eq!(program.eval(text), result, "{text}");
    }
}

#[test]
fn datatypes_of_one_shape_do_not_pass_for_each_other() {
    for form in [
        "(defn f [] [(c Color)] Light c)",
        "(defn f [] [(c (List Color))] (List Light) (id c))",
        "(defn f [] [(c Color)] Bool (== c Green))",
        "(defn f [] [(c Color)] Int (match c ((Red) 0) ((Green) 1)))",
        "(defn f [] [(g (-> {c Color} Int))] Int (g {c Green}))",
        "(data Box [] (Box Color)) (defn f [] [] Box (Box Green))",
        "(type Hue Color) (defn f [] [(c Hue)] Light c)",
        "(defn c [] [] Color Black) (defn l [] [] Light Red) (defn f [] [] Light c)",
    ] {
        assert_refused(&format!("{TWINS} {form}"), &["Color", "Light"]);
    }
}

#[test]
fn a_datatype_that_is_declared_again_in_other_words_is_another() {
    let same_name = ["another type of the same name"];
    assert_refused(
        "(data V [] (Yes) (No)) (defn no [] [] V No) (data V [] (No) (Yes)) (defn f [] [] V no)",
        &same_name,
    );
    assert_refused(
        &format!(
            "{TWINS} (data B [] (B Color)) (defn b [] [] B (B Red)) (data B [] (B Light)) (defn f [] [] B b)"
        ),
        &same_name,
    );
    Program::new(
        "(data V [] (Yes) (No)) (defn no [] [] V No) (data V [] (Yes) (No)) (defn f [] [] V no)",
    );
}

#[test]
fn a_name_with_two_readings_is_refused() {
    for (source, words) in [
        ("(defn f [] [(true Bool)] Bool true)", &["`true` is a Bool"][..]),
        ("(defn f [] [] Int (let (false Int 1) 1))", &["`false` is a Bool"]),
        (
            "(defn f [] [(p (List Bool))] Int (match p ((Nil) 0) ((Cons true r) 1)))",
            &["(Cons false _)"],
        ),
        (
            "(defn f [] [(p (List Int))] Int (match p ((Nil) 0) ((Cons x Nil) 1)))",
            &["write `(Nil)`"],
        ),
        ("(defn f [] [] Int ((fn [(Nil Int)] 1) 1))", &["`Nil` is a constructor"]),
        ("(defn f [] [(Off Int)] Int 1) (data S [] (Off))", &["`Off` is a constructor"]),
        ("(defn f [] [(p (Pair Int Int))] Int (match p ((Pair x x) 1)))", &["bound twice"]),
        ("(defn f [] [] Int 1 (prop p [(x Int) (x Int)] true))", &["bound twice"]),
        ("(defn true [] [] Bool false)", &["already a Bool"]),
        ("(data B [] (false) (Yes))", &["built in"]),
        ("(data Bool [] (Yes) (No))", &["built-in type"]),
        ("(defn f [Int] [(x Int)] Int x)", &["built in"]),
        ("(defn neg [] [(x Int)] Int (neg x))", &["primitive", "definition"]),
        ("(defn f [] [(x Int)] Int (neg x)) (defn neg [] [(x Int)] Int x)", &["primitive"]),
        ("(defn f [] [(not (-> Bool Bool))] Bool (not true))", &["primitive", "variable"]),
        ("(defn list [] [(x Int)] Int x) (defn f [] [] Int (length (list 1)))", &["built-in form"]),
        ("(data E [] (One) (and E E)) (defn f [] [] E (and One One))", &["`E.and`"]),
        ("(defn Left [] [] Int 1) (defn f [] [] Int Left)", &["function", "`Either.Left`"]),
        ("(data A [] (X)) (data B [] (X) (Y)) (defn f [] [] Bool (== X X))", &["`A.X`", "`B.X`"]),
        ("(defn f [] [] Int (id 1)) (defn id [] [(x Int)] Int 2)", &["further down"]),
    ] {
        assert_refused(source, words);
    }
}

#[test]
fn a_name_with_one_reading_stands_and_prints_so_that_it_reads_back() {
    for source in [
        "(defn f [] [(x Int)] Int (let (x Int 1) (let (length Int x) length)))",
        "(defn f [] [(list (List Int))] Int (length (list 1 (length list))))",
        "(defn f [] [(p (Pair Int Int))] Int (match p ((Pair _ _) 1)))",
        "(defn neg [] [(x Int)] Int (builtin.neg ((fn [] neg) x)))",
        "(data E [] (One) (and E E)) (defn f [] [(e E)] E (match e ((One) (E.and e e)) ((and a b) a)))",
        &format!(
            "{TWINS} (defn f [] [(c Color) (l Light)] Bool (== (Pair Light.Red c) (Pair l Red)))"
        ),
        &format!(
            "{TWINS} (defn c [] [] Color Black) (defn l [] [] Light Red) (defn f [] [] (Pair Light Color) (Pair l c))"
        ),
    ] {
        let mut program = Program::new("");
        let hash = program.load(source).unwrap_or_else(|error| panic!("{error}"));
        program.assert_reads_back(hash);
    }
}

#[test]
fn a_files_own_names_come_first_in_any_order() {
    let program = together(&[
        "(type N Rat) (data A [] (X) (Y)) (defn one [] [] Int 1) (defn a [] [] N (to-rat two))
         (defn x [] [] Bool (== X X))",
        "(type N Bool) (data B [] (Y) (X)) (defn two [] [] Int (+ one one)) (defn b [] [] N true)",
        "(type Str Int) (defn c [] [] Str 3)",
    ]);
    assert_eq!(program.unwrap().eval("{a a b b c c}"), "{a 2 b true c 3} : {a Rat b Bool c Int}");
}

#[test]
fn a_name_that_other_files_disagree_on_is_refused_in_any_order() {
    for (files, words) in [
        (&["(type N Rat)", "(defn f [] [(n N)] Int 0)", "(type N Bool)"][..], "could be the alias"),
        (&["(type N Rat)", "(defn f [] [(n N)] Int 0)", "(data N [] (Z))"], "the datatype"),
        (
            &["(data A [] (X))", "(defn f [] [] Bool (== X X))", "(data B [] (X) (Y))"],
            "both A and B",
        ),
        (&["(defn f [] [] Int 1)", "(defn f [] [] Int 2)"], "another definition at 0:1"),
        (&["(data V [] (Y) (N))", "(data V [] (N) (Y))"], "another definition"),
        (&["(defn f [] [(Off Int)] Int 1)", "(data S [] (Off))"], "is a constructor"),
        (&["(defn f [] [] Int (neg 1))", "(defn neg [] [(x Int)] Int x)"], "primitive"),
        (&["(type N Rat)", "(defn f [] [(n N)] Int 0) (type N Bool)"], "further down"),
    ] {
        let message = together(files).err().expect(files[1]).message;
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn a_witness_keeps_each_input_in_its_own_names() {
    let program = Program::new(&format!(
        "{TWINS} (defn dark [] [(c Color)] Bool (== c Black)) (defn stop [] [(l Light)] Bool (== l Red))
         (defn f [] [] Int 0 (prop p [(c Color) (l (Pair Light Color))]
           (match l ((Pair a b) (or (dark c) (stop a))))))"
    ));
    let second = Value::data(program.hash("Color"), 1, []);
    let inputs = [second.clone(), Value::data(program.hash("Pair"), 0, [second.clone(), second])];
    let text = witness(&program.env, &program.names, &program.hash("f"), 0, &inputs).unwrap();
    assert!(
        text.starts_with("(let (c Color (Red)) (let (l (Pair Light Color) (Pair (Green) (Red)))"),
        "{text}"
    );
    assert_eq!(program.eval(&text), "false : Bool");
}

#[test]
fn a_definition_stored_without_references_fits_any_twin_that_reads_alike() {
    let mut program = Program::new("(data A [] (X) (Y)) (defn y [] [] A Y) (data B [] (P) (Q))");
    let (hash, naming) = program.names.get("y").unwrap();
    program.names.bind(hash, Naming { references: References::default(), ..naming.clone() });
    assert_eq!(program.eval("(and (== y Y) (== y Q))"), "true : Bool");
    let error = program.load("(data C [] (Y) (X)) (defn f [] [] C y)").unwrap_err();
    assert!(error.message.contains("order the same constructors differently"), "{error}");
}

#[test]
fn a_lemma_is_its_generic_claim_with_one_property_at_int() {
    let mut program = Program::new("");
    let source = "(lemma same [t] [(xs (List t))] (== (length (id xs)) (length xs)))";
    let hash = program.load(source).unwrap();
    let plain = "(defn same [t] [(xs (List t))] Bool (== (length (id xs)) (length xs))
                   (prop claim [(xs (List Int))] (== (length (id xs)) (length xs))))";
    assert_eq!(load(plain, &mut program.env, &mut program.names.clone()).unwrap()[0].0, hash);
    let func = program.env.func(&hash).unwrap();
    assert!(matches!(func.body, Term::Lam(..)));
    assert_eq!(func.props[0].binders, [Ty::Data(program.hash("List"), vec![Ty::Int])]);
    program.assert_reads_back(hash);
    assert!(program.names.get("same").unwrap().1.lemma);

    assert_refused(&format!("{source} (defn f [] [] Bool (same (list 1)))"), &["cannot be called"]);
    assert_refused("(lemma l [] [(x Int)] x)", &["expected Bool"]);
    assert_refused("(lemma l [] true)", &["expected (lemma"]);
}
