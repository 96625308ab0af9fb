//! `oath call`.

use std::{
    fs::File,
    io::{BufRead, BufReader, Write},
    process::Stdio,
};

use serde_json::{Value, json};

use crate::{
    put, run,
    sandbox::{OATH, Ran, Sandbox},
    with,
};

const SOURCE: &str = r#"(import std/list) (import std/string) (import std/option)
(data Color [] (Black) (Red)) (data Light [] (Red) (Green)) (data Bits [] (End) (Bit Int Bits))
(data Shape [] (Dot) (Circle Rat) (Box Int Float))
(type Item {name Str shape Shape ok? Bool})
(defn items [] [(xs (List Item))] (List Item) xs)
(defn int [] [(n Int)] Int (+ n 1))
(defn rat [] [(q Rat)] Rat q)
(defn float [] [(x Float)] Float x)
(defn paint [] [(light Light)] Color (match light ((Red) (Color.Red)) ((Green) (Black))))
(defn bits [] [(b Bits)] Bits b)
(defn ratio [] [(a Int) (b Int)] Int (/ a b))
(defn letter [] [(n Int)] Str (SCons n (SNil)))
(defn answer [] [] (Option Int) (Some 42))
(defn twins [a] [(x a) (y a)] (List a) (if (== x y) (list x) (list x y)))
(defn total [] [(xs (List Int))] Int (match xs ((Nil) 0) ((Cons x rest) (+ x (total rest)))))"#;

fn lines(sandbox: &Sandbox, name: &str, input: impl AsRef<[u8]>) -> Ran {
    sandbox.write("input", input);
    let mut command = sandbox.command(OATH, &["call", name]);
    command.stdin(File::open(sandbox.path("input")).unwrap()).output().unwrap().into()
}

/// Each case is the arguments, and the result or else the error's path and message.
#[track_caller]
fn answers(sandbox: &Sandbox, name: &str, cases: &[(&str, &str)]) {
    let input: String = cases.iter().map(|(arguments, _)| format!("{arguments}\n")).collect();
    let output = lines(sandbox, name, input).out;
    let shown = |line: &str| match line.strip_prefix(r#"{"result":"#) {
        Some(rest) => rest.strip_suffix('}').unwrap().to_owned(),
        None => {
            let error = &serde_json::from_str::<Value>(line).unwrap()["error"];
            let place = error["path"].as_str().unwrap_or("raised");
            format!("{place}: {}", error["message"].as_str().unwrap())
        }
    };
    let expected = Vec::from_iter(cases.iter().map(|(_, expected)| *expected));
    assert_eq!(Vec::from_iter(output.lines().map(shown)), expected);
}

#[test]
fn no_number_loses_a_digit() {
    let sandbox = with(SOURCE);
    let long = format!(r#"{{"n": {}}}"#, "9".repeat(100_001));
    let too_long =
        format!("$.n: expected an Int of at most 100,000 digits, found {}…", "9".repeat(40));
    let ints = [
        (r#"{"n": 9007199254740990}"#, "9007199254740991"),
        (r#"{"n": 9007199254740991}"#, r#""9007199254740992""#),
        (r#"{"n": -123456789012345678901234567891}"#, r#""-123456789012345678901234567890""#),
        (r#"{"n": "18446744073709551615"}"#, r#""18446744073709551616""#),
        (r#"{"n": 2.0}"#, "3"),
        (r#"{"n": 2.5}"#, "$.n: expected an Int, found 2.5"),
        (r#"{"n": 1e30}"#, "$.n: expected an Int with all its digits written out, found 1e30"),
        (r#"{"n": 1e999999999}"#, "$.n: expected an Int, found 1e999999999"),
        (r#"{"n": "1_000"}"#, r#"$.n: expected an Int, found "1_000""#),
        (&long, &too_long),
    ];
    answers(&sandbox, "int", &ints);
    let rats = [
        (
            r#"{"q": 0.1000000000000000000001}"#,
            r#""1000000000000000000001/10000000000000000000000""#,
        ),
        (r#"{"q": "-6/4"}"#, r#""-3/2""#),
        (r#"{"q": -0.25E+2}"#, r#""-25""#),
        (r#"{"q": "1/0"}"#, r#"$.q: expected a Rat whose denominator is not 0, found "1/0""#),
    ];
    answers(&sandbox, "rat", &rats);
    let floats = [
        (r#"{"x": -0}"#, "-0.0"),
        (r#"{"x": 2.2250738585072011e-308}"#, "2.225073858507201e-308"),
        (r#"{"x": "-Infinity"}"#, r#""-Infinity""#),
        (r#"{"x": "NaN"}"#, r#""NaN""#),
        (r#"{"x": 1e999}"#, "$.x: expected a number within the range of a Float, found 1e999"),
    ];
    answers(&sandbox, "float", &floats);
}

#[test]
fn values_have_the_names_of_their_own_type() {
    let sandbox = with(SOURCE);
    let wrong = r#"$.light: expected a value of Light ("Red", "Green"), found "Black""#;
    let lights = [
        (r#"{"light": "Red"}"#, r#""Red""#),
        (r#"{"light": "Green"}"#, r#""Black""#),
        (r#"{"light": "Black"}"#, wrong),
    ];
    answers(&sandbox, "paint", &lights);
    answers(&sandbox, "bits", &[(r#"{"b": {"Bit": [-1, "End"]}}"#, r#"{"Bit":[-1,"End"]}"#)]);
    answers(&sandbox, "answer", &[("{}", r#"{"Some":42}"#)]);
    let any = [
        (
            r#"{"x": {"b": [1, null], "a": "\u0041"}, "y": {"a":"A","b":[1,null]}}"#,
            r#"[{"a":"A","b":[1,null]}]"#,
        ),
        (r#"{"x": 100000000000000000001, "y": true}"#, "[100000000000000000001,true]"),
    ];
    answers(&sandbox, "twins", &any);
}

#[test]
fn a_wrong_value_is_an_error_that_gives_its_path() {
    let sandbox = with(SOURCE);
    let good = r#"{"name":"é\"😀","ok?":true,"shape":{"Box":[1,0.5]}}"#;
    let shapes = r#"expected a value of Shape ("Dot", {"Circle": _}, {"Box": [_, _]})"#;
    let cases = [
        ("", "", format!("[{good},{good}]")),
        ("0.5", "null", r#"$.xs[1].shape.Box[1]: expected a Float: a number, "NaN", "Infinity" or "-Infinity", found null"#.to_owned()),
        (",0.5", "", "$.xs[1].shape.Box: expected an array of 2 fields, found 1".to_owned()),
        ("0.5", "0.5,2", "$.xs[1].shape.Box: expected an array of 2 fields, found more".to_owned()),
        ("Box", "Dot", format!(r#"$.xs[1].shape: {shapes}, found {{"Dot": _}}"#)),
        (r#"{"Box":[1,0.5]}"#, r#""Box""#, format!(r#"$.xs[1].shape: {shapes}, found "Box""#)),
        (r#"{"Box":[1,0.5]}"#, "{}", format!("$.xs[1].shape: {shapes}, found an object")),
        ("]}", r#"],"Circle":1}"#, r#"$.xs[1].shape: expected no member but the constructor "Box""#.to_owned()),
        ("true", "1", r#"$.xs[1]["ok?"]: expected true or false, found 1"#.to_owned()),
        (r#""ok?":true,"#, "", r#"$.xs[1]["ok?"]: this is missing"#.to_owned()),
        ("ok?", "name", "$.xs[1].name: this is given twice".to_owned()),
        ("ok?", "ok", r#"$.xs[1].ok: there is no such member; expected "name", "ok?", "shape""#.to_owned()),
        ("é", r"\ud800", "$.xs[1].name: a string holds half of a surrogate pair".to_owned()),
    ];
    let cases = cases.map(|(old, new, expected)| {
        (format!(r#"{{ "xs" : [ {good} , {} ] }}"#, good.replace(old, new)), expected)
    });
    answers(&sandbox, "items", &Vec::from_iter(cases.iter().map(|(a, b)| (&**a, &**b))));
    let not_text = "raised: a Str holds a number that is not a Unicode scalar value";
    answers(&sandbox, "letter", &[(r#"{"n": 55296}"#, not_text), (r#"{"n": 155}"#, r#""\u009b""#)]);
}

#[test]
fn one_call_prints_the_bare_result() {
    let sandbox = with(SOURCE);
    assert_eq!(run(&sandbox, r#"call ratio {"b":2,"a":7}"#).exits(0).out, "3\n");
    let raised = run(&sandbox, r#"call ratio {"a":7,"b":0}"#).exits(1);
    assert_eq!((&*raised.out, &*raised.err), ("", "error: division by zero\n"));
    run(&sandbox, r#"call ratio {"a":7}"#).exits(1).complains("at $.b: this is missing");
    run(&sandbox, "call ratio 7").exits(1).complains(r#"expected an object with "a", "b""#);
    let report = run(&sandbox, r#"call ratio {"a":7,"b":2} --json"#).exits(0).json();
    assert_eq!(report, json!({"format": "oath-call/1", "result": 3}));

    let schema = run(&sandbox, "call items --schema").exits(0).json();
    assert_eq!(schema["required"], json!(["xs"]));
    assert_eq!(schema["properties"]["xs"], schema["$defs"]["result"]);
    assert_eq!(schema["$defs"]["result"]["items"]["properties"]["shape"]["$ref"], "#/$defs/Shape");
    assert_eq!(schema["$defs"]["Shape"]["oneOf"][0], json!({"const": "Dot"}));
}

#[test]
fn lines_are_answered_one_by_one_and_a_bad_one_stops_nothing() {
    let sandbox = with(SOURCE);
    let mut input = "\u{feff}{\"n\":1}\r\n\r\n{n:2}\n".as_bytes().to_vec();
    input.extend(b"\xe9\n");
    input.extend([&vec![b' '; 17 << 20][..], b"{}\n{\"n\":5}"].concat());
    let ran = lines(&sandbox, "int", input).exits(1).prints("not UTF-8").prints("more than 16 MiB");
    let replies = ran.out.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let gist = Value::from_iter(replies.map(|it| json!([it["result"], it["line"]])));
    assert_eq!(gist, json!([[2, null], [null, 3], [null, 4], [null, 5], [6, null]]));
    lines(&sandbox, "int", b"\xff\xfe{\0").exits(1).complains("UTF-16");

    let mut command = sandbox.command(OATH, &["call", "int"]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut replies = BufReader::new(child.stdout.take().unwrap()).lines();
    for n in 0..3 {
        writeln!(child.stdin.as_ref().unwrap(), r#"{{"n":{n}}}"#).unwrap();
        assert_eq!(replies.next().unwrap().unwrap(), format!(r#"{{"result":{}}}"#, n + 1));
    }
    assert!(child.wait().unwrap().success());
}

#[test]
fn long_and_deep_values_need_no_fuel() {
    let sandbox = with(SOURCE);
    let ones = format!(r#"{{"xs":[{}]}}"#, ["1"; 200_000].join(","));
    answers(&sandbox, "total", &[(&ones, "200000")]);
    let deep = format!(r#"{}"End"{}"#, r#"{"Bit":[1,"#.repeat(50_000), "]}".repeat(50_000));
    answers(&sandbox, "bits", &[(&format!(r#"{{"b":{deep}}}"#), &deep)]);
}

#[test]
fn what_cannot_be_called_is_refused_with_the_reason() {
    let sandbox = with(
        "(data List [a] (Nil) (Cons a (List a))) (data Nest [a] (Flat a) (Deep (Nest (List a))))
        (defn flat [] [(n Int)] (Nest Int) (Flat n))
        (defn use [] [(can {ask (-> Int Int)})] Int ((. can ask) 1))
        (defn adder [] [(n Int)] (-> Int Int) (fn [(m Int)] (+ n m)))",
    );
    run(&sandbox, "call use {}").exits(1).complains("the parameter `can` holds a function");
    run(&sandbox, "call adder {}").exits(1).complains("the result holds a function");
    run(&sandbox, "call flat {}").exits(1).complains("uses `Nest` at too many different types");
    run(&sandbox, "call List {}").exits(1).complains("is a datatype");
    let wrong = "(defn one [] [] Int 1 (prop two [] (== (one) 2))) (defn user [] [] Int (one))";
    put(&sandbox, wrong).exits(2);
    run(&sandbox, "call user {}").exits(2).complains("calls `one`, which is FALSIFIED");
}

#[test]
fn a_function_of_the_library_is_called_whether_or_not_it_is_imported() {
    for sandbox in [with(SOURCE), Sandbox::new()] {
        answers(&sandbox, "std/sort/sort", &[(r#"{"xs":[3,1,2]}"#, "[1,2,3]")]);
        run(&sandbox, "call std/list/List {}").exits(1).complains("is a datatype");
        run(&sandbox, "call std/list/revers {}").exits(1).complains("mean `std/list/reverse`");
    }
}
