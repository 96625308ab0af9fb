use crate::{
    holding,
    shorthand::{bindings, run},
};

const STACK: &str = "(module stack)
(data Items [] (Empty) (Push Int Items))
(type Count Int)
(defn size [] [(items Items)] Count (match items ((Empty) 0) ((Push _ rest) (+ 1 (size rest))))
  (prop natural [(items Items)] (>= (size items) 0)))";

const SQUARE: &str = "(module square)
(data Shape [] (Empty) (Square Int))
(defn size [] [(shape Shape)] Int (match shape ((Empty) 0) ((Square side) (* 4 side))))";

fn project(user: &str) -> crate::Sandbox {
    holding(&[("oath.toml", ""), ("a.oath", user), ("stack.oath", STACK), ("square.oath", SQUARE)])
}

#[test]
fn two_modules_may_define_one_word() {
    let sandbox = project(
        "(import stack) (defn both [] [] Count (+ (size (Push 1 (Empty))) (square/size (Square 2))))",
    );
    run(&sandbox, "eval both").exits(0).prints("9 : Int");
    sandbox.oath(&["eval", "(stack/size Empty)"]).exits(0).prints("0 : Int");
    sandbox.oath(&["eval", "(size Empty)"]).exits(1).complains("`square/size` or `stack/size`");
    run(&sandbox, "prove size").exits(1).complains("/size`?");
    run(&sandbox, "check --update --require-proven").exits(0);
    assert!(sandbox.read("oath-proofs.lock").contains("property stack/size.natural"));
}

#[test]
fn a_module_changes_names_and_no_hash() {
    let sandbox =
        holding(&[("in.oath", STACK), ("out.oath", &STACK.replace("(module stack)", ""))]);
    run(&sandbox, "put in.oath").exits(0);
    run(&sandbox, "put out.oath").exits(0);
    let hashes = bindings(&sandbox, "codebase");
    assert_eq!(hashes["stack/size"], hashes["size"]);

    sandbox.write("later.oath", "(import stack) (defn none [] [] Int (size (Empty)))");
    run(&sandbox, "put later.oath").exits(0);
    run(&sandbox, "get none").exits(0).prints("(stack/size (Empty))");
    run(&sandbox, "resolve later.oath").exits(0).prints("stack/size");
}

#[test]
fn a_word_with_two_readings_or_none_is_an_error() {
    for (user, message) in [
        (
            "(import stack) (import square) (defn f [] [] Int (size Empty))",
            "`stack/size` or `square/size`",
        ),
        (
            "(import stack) (import square) (defn f [] [] Bool (== Empty Empty))",
            "of both square/Shape and stack/Items",
        ),
        ("(defn f [] [] Int (size Empty))", "unknown name `size`"),
        ("(defn f [] [] Bool (== (Square 1) (Square 1)))", "unknown name `Square`"),
        (
            "(import stak) (defn f [] [] Int (size Empty))",
            "unknown module `stak`; did you mean `stack`?",
        ),
        ("(import std/lists)", "the standard library has std/int,"),
        ("(type T Int) (module late)", "`module` comes first"),
    ] {
        let errors = run(&project(user), "ls").exits(1).complains(message).err;
        assert!(errors.matches("error: ").count() <= 2, "{errors}");
    }
    let sandbox = project("(import stack) (defn f [] [] Int (size Empty))");
    sandbox.write("z.oath", "(defn size [] [(n Int)] Int n)");
    run(&sandbox, "ls").exits(1).complains("`stack/size` or the `size` at z.oath:1");
}

#[test]
fn a_files_own_word_comes_before_an_import() {
    let sandbox =
        project("(import stack) (defn size [] [(n Int)] Int n) (defn f [] [] Int (size 7))");
    run(&sandbox, "eval f").exits(0).prints("7 : Int");
}
