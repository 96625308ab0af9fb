use oath_kernel::lang::{FUEL, Generated, Term, Value, eval};
use oath_syntax::{Naming, expression, witness};

use crate::Program;

#[test]
fn terms_print_as_people_write_them() {
    let program = Program::new("");
    for text in [
        r#"(Pair (list 1 2) "a \"é\"\n")"#,
        "(SCons 7 \"\")",
        "(length (Nil [Int]))",
        "(Left [Int Bool] 1)",
        "(== (Nil) (list 1/2 -3.0))",
        "(fn [(xs (List Int))] (Cons 1 (Cons 2 xs)))",
        "(let (f (-> Int Int Int) (fn [(n Int) (n2 Int)] (. {a n b n2} a))) (id f 1))",
        "(match (list 1f) ((Nil) nanf) ((Cons x rest) x))",
    ] {
        let (term, _) = expression(text, &program.env, &program.names).unwrap();
        assert_eq!(program.printer().term(&term, &[""; 0]), text);
    }
}

#[test]
fn an_open_term_uses_the_given_names_and_the_authors() {
    let program = Program::new("");
    let hash = program.hash("length");
    let Term::Lam(_, body) = &program.env.func(&hash).unwrap().body else { panic!("a parameter") };
    let text = program.printer().inside(&hash).term(body, &["x"]);
    assert_eq!(text, "(match x ((Nil) 0) ((Cons x2 tail) (+ 1 (length tail))))");
}

#[test]
fn a_definition_is_indented() {
    let source = "\
(defn sum [] [(items (List Int))] Int
  (match items
    ((Nil) 0)
    ((Cons item more) (+ item (sum more))))
  (prop of-one [(k Int)]
    (== (sum (list k)) k)))";
    let program = Program::new(source);
    let (hash, naming) = program.names.get("sum").unwrap();
    assert_eq!(program.printer().def(program.env.get(&hash).unwrap(), naming), source);
}

#[test]
fn awkward_names_read_back() {
    for source in [
        "(defn f [] [(list (-> Int Int))] Int (id list 1) (prop p [(if (-> Int Bool))] ((fn [] if) 1)))",
        "(defn n [] [] Int 1) (defn f [] [] (-> Int Int) (id (fn [(k Int)] (+ k n))))",
        "(defn f [] [(- Int)] Int (let (- Int -) (builtin.- - -)))",
        "(defn f [] [(a Int)] (-> Int Int) (fn [(b Int)] (+ a b)))",
        "(data A [] (X) (Y Int)) (data B [] (Y) (X)) (defn f [] [(b B)] B (match b ((X) Y) ((Y) X)))",
        "(defn f [] [] (List (Either Int Bool)) (id (list (Left 1) (Right true))))",
    ] {
        let mut program = Program::new("");
        let hash = program.load(source).unwrap();
        program.assert_reads_back(hash);
        // Stores may hold no names but the definition's own.
        program.names.bind(hash, Naming { name: "f".into(), ..Naming::default() });
        program.assert_reads_back(hash);
    }
}

#[test]
fn values_print_as_upstream_prints_them() {
    let program = Program::new("");
    for float in
        "100000f 1e+06f 1.234567e+06f 0.0001f 1e-05f 5e-324f -0f inff -inff nanf".split(' ')
    {
        assert_eq!(program.eval(float), format!("{float} : Float"));
    }
    assert_eq!(
        program.eval("{f (id [Int]) q 4/2 r {}}"),
        "{f <fn> q 2 r {}} : {f (-> Int Int) q Rat r {}}"
    );
    let entries = vec![(Value::Bool(false), Value::Int(0)), (Value::Bool(true), Value::Int(-2))];
    for (function, text) in [
        (Generated::Identity, "<fn x. x>"),
        (Generated::Affine(-3, -1), "<fn x. -3*x + -1>"),
        (Generated::Table(entries, Value::Int(0)), "<fn {false→0 true→-2} else 0>"),
    ] {
        assert_eq!(program.printer().value(&Value::generated(function)), text);
    }
}

#[test]
fn a_witness_binds_the_authors_names_until_one_that_it_needs_moves() {
    let mut program = Program::new(
        "(defn cap [] [] Int 400)
         (defn f [] [(n Int)] Int n (prop p [(x Int) (s Str)] (<= (f x) cap)))",
    );
    let (hash, inputs) =
        (program.hash("f"), [Value::Int(401), Value::data(program.hash("Str"), 0, [])]);
    let text = witness(&program.env, &program.names, &hash, 0, &inputs).unwrap();
    assert_eq!(text, r#"(let (x Int 401) (let (s Str "") (<= (f x) cap)))"#);
    assert_eq!(program.eval(&text), "false : Bool");
    program.load("(defn cap [] [] Int 0)").unwrap();
    assert_eq!(witness(&program.env, &program.names, &hash, 0, &inputs), None);
}

#[test]
fn a_witness_spells_out_functions() {
    let program = Program::new(
        "(defn f [] [] Int 0
           (prop p [(g (-> Int Int)) (h (-> (List (-> Int Int)) Int)) (k (-> Int Int))]
             (not (== (list (g 2) (h Nil) (h (list g)) (k 1)) (list -5 1 3 2)))))",
    );
    let (env, names, hash) = (&program.env, &program.names, program.hash("f"));
    let affine = Value::generated(Generated::Affine(-3, 1));
    let nil = Value::data(program.hash("List"), 0, []);
    let one = Value::data(program.hash("List"), 1, [affine.clone(), nil.clone()]);
    let table = Generated::Table(vec![(one, Value::Int(2)), (nil, Value::Int(1))], Value::Int(3));
    let lambda = expression("(fn [(n Int)] (+ n 1))", env, names).unwrap().0;
    let inputs = [affine, Value::generated(table), eval(env, &lambda, None, &[], FUEL).unwrap()];
    let claim = &env.func(&hash).unwrap().props[0].body;
    assert_eq!(eval(env, claim, Some(hash), &inputs, FUEL), Ok(Value::Bool(false)));
    assert_eq!(program.eval(&witness(env, names, &hash, 0, &inputs).unwrap()), "false : Bool");
}
