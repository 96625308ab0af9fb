//! `find --equiv`, and the MCP tools `find_equiv` and `hint`.

use serde_json::{Value, json};

use crate::{
    LISTS, run,
    sandbox::Sandbox,
    serve::{Client, text},
    with,
};

/// Each function that is compared with `name`, and how it stands.
fn compared(sandbox: &Sandbox, name: &str) -> Value {
    let found = run(sandbox, &format!("find --equiv {name} --effort quick --json")).exits(0);
    let names = found.column("functions", "name").into_iter();
    names.zip(found.column("functions", "equivalence")).collect()
}

#[test]
fn equivalence_is_proven_or_only_tested() {
    let sandbox = with(
        "(defn shift [] [(a Int) (b Int) (c Int)] Int (+ a (+ b c)))
         (defn turned [] [(x Int) (y Int) (z Int)] Int (+ (+ z y) x))
         (defn rare [] [(a Int) (b Int) (c Int)] Int (if (== a 987654) 0 (+ a b c)))
         (defn raises [] [(a Int) (b Int) (c Int)] Int (if (== a 987654) (/ 1 0) (+ a b c)))
         (defn stalls [] [(a Int) (b Int) (c Int)] Int (if (== a 987654) (stalls a b c) (+ a b c)))
         (defn spins [] [(a Int) (b Int) (c Int)] Int (spins a b c))
         (defn other-type [] [(a Rat) (b Rat) (c Rat)] Rat (+ a b c))",
    );
    let mut found = compared(&sandbox, "shift");
    found.as_object_mut().unwrap().retain(|name, _| !name.starts_with("std/"));
    let expected = json!({"turned": "proven", "stalls": "tested", "spins": "unknown",
        "rare": "different", "raises": "different"});
    assert_eq!(found, expected);
    let brief =
        run(&sandbox, "find --equiv shift --effort quick").prints("only tested, in 200 cases");
    assert!(brief.out.contains("✓ turned") && !brief.out.contains("rare"), "{}", brief.out);
    let details = run(&sandbox, "find --equiv shift --effort quick --details");
    details.prints("a = 987654").prints("raises gives an error: division by zero");
}

#[test]
fn the_library_is_searched_and_datatypes_of_one_shape_are_apart() {
    let sandbox = with(&format!(
        "{LISTS} (data Color [] (Black) (Red)) (data Light [] (Stop) (Go))
         (defn dark [] [] Color (Black)) (defn night [] [] Color (Black)) (defn halt [] [] Light (Stop))
         (defn ratio [] [(a Rat) (b Rat)] Rat (/ a b))
         (defn quotient [] [(x Rat) (y Rat)] Rat (/ x y) (prop unit [] (== (quotient 1.0 1.0) 1.0)))
         (defn float [] [(a Float)] Float (+ a 0f)) (defn itself [] [(a Float)] Float a)"
    ));
    assert_eq!(compared(&sandbox, "length")["std/list/length"], "proven");
    assert_eq!(compared(&sandbox, "std/list/length")["length"], "proven");
    run(&sandbox, "find --equiv length").prints("with Int for each type parameter");
    assert_eq!(compared(&sandbox, "dark"), json!({"night": "proven"}));
    assert_eq!(compared(&sandbox, "ratio"), json!({"quotient": "proven"}));
    assert_eq!(compared(&sandbox, "float"), json!({"itself": "different"}));
    run(&sandbox, "find --equiv halt").exits(0).prints("no other function has the type of halt");
    run(&sandbox, "find --equiv List").exits(1).complains("is a datatype");
    run(&sandbox, "find --equiv lenght").exits(1).complains("did you mean `length`");
}

#[test]
fn an_assistant_finds_equivalents_and_keeps_hints() {
    let sandbox = with(LISTS);
    let mut client = Client::new(&sandbox, &[]);
    let found = client.call("find_equiv", json!({"name": "length"}));
    assert_eq!(text(&found), run(&sandbox, "find --equiv length").out);
    assert_eq!(found["result"]["structuredContent"]["functions"][0]["equivalence"], "proven");

    let mut hint = |arguments: Value| client.call("hint", arguments)["result"].take();
    let keep = |lemma| json!({"name": "reverse", "property": "involution", "lemma": lemma});
    assert_eq!(hint(keep("append.right-unit"))["structuredContent"]["action"], "kept");
    assert_eq!(hint(keep("(prop no [(n Int)] (< n 0))"))["structuredContent"]["action"], "refused");
    let listed = run(&sandbox, "hint --json").prints("right-unit").json();
    assert_eq!(hint(json!({}))["structuredContent"], listed);
    for bad in [json!({"name": "reverse", "lemma": "append"}), json!({"clear": true})] {
        assert_eq!(hint(bad)["isError"], true);
    }
    assert_eq!(hint(json!({"name": "reverse", "clear": true}))["isError"], false);
    run(&sandbox, "hint").prints("0 hints");
    client.close();
}
