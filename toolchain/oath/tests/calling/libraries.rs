//! `oath build --lib`, as its users meet it. The compiler's own tests compare the answers.

use std::{fs, path::Path};

use oath_kernel::lang::Hash;

use crate::{
    put, run,
    sandbox::{Ran, Sandbox, workspace},
    with,
};

fn example(file: &str) -> String {
    fs::read_to_string(workspace().join("examples/calling").join(file)).unwrap()
}

#[test]
fn the_examples_call_the_shop_from_rust_and_from_python() {
    let sandbox = with(&example("shop.oath"));
    run(&sandbox, "prove invoice --require-proven").exits(0);
    let written = run(&sandbox, "build --lib --c share invoice -o shop --json").exits(0).json();
    let source = sandbox.read("shop/src/lib.rs");
    assert!(source.contains("/// - `adds-up`: PROVEN\n"), "{source}");
    assert!(source.contains("/// - `covers-the-bill`: not proven (tested)\n"), "{source}");

    let package = "[package]\nname = \"checkout\"\nedition = \"2024\"\n[workspace]\n";
    sandbox.write("Cargo.toml", format!("{package}[dependencies]\nshop.path = \"shop\"\n"));
    sandbox.write("src/main.rs", example("checkout.rs"));
    fs::copy(workspace().join("Cargo.lock"), sandbox.path("Cargo.lock")).unwrap();
    // The compiler's tests have built the same dependencies here.
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("libraries/target");
    let mut cargo = sandbox.command("cargo", &["build", "--quiet", "--workspace"]);
    cargo.env("CARGO_TARGET_DIR", &target).env("CARGO_PROFILE_DEV_DEBUG", "0");
    assert_eq!(Ran::from(cargo.env("CARGO_INCREMENTAL", "0").output().unwrap()).exits(0).err, "");

    let output = |program: &Path, arguments: &[&str]| {
        Ran::from(sandbox.command(program.to_str().unwrap(), arguments).output().unwrap())
            .exits(0)
            .out
    };
    assert_eq!(
        output(&target.join("debug/checkout"), &[]),
        "Invoice { discount: 135, subtotal: 1350, total: 1215 }\neach of 4 pays 304\n"
    );
    sandbox.write("shop.py", example("shop.py"));
    let shared = target.join(format!("debug/libshop{}", std::env::consts::DLL_SUFFIX));
    let shared = shared.to_str().unwrap();
    assert_eq!(
        output(Path::new("python3"), &["shop.py", shared]),
        "{'discount': 135, 'subtotal': 1350, 'total': 1215}\n333333333333333333333333333334\n\
         share: division by zero\n$.people: expected an Int, found \"two\"\n"
    );

    for holder in ["shop", "shop/provenance.json", shared] {
        let manifest = sandbox.oath(&["provenance", holder]).exits(0);
        assert_eq!(written["digest"], Hash::of(manifest.out.as_bytes()).to_string());
        assert_eq!(manifest.column("exports", "entry"), ["invoice", "share"]);
    }
}

#[test]
fn only_an_earlier_crate_is_replaced() {
    let sandbox = with("(defn one [] [] Int 1)");
    for own in ["Cargo.toml", "src/lib.rs", "provenance.json"] {
        let folder = own.replace(['.', '/'], "-");
        sandbox.write(&format!("{folder}/{own}"), "mine");
        run(&sandbox, &format!("build --lib one -o {folder}"))
            .exits(1)
            .complains("it exists, and is not");
        assert_eq!(sandbox.read(&format!("{folder}/{own}")), "mine");
        assert_eq!(fs::read_dir(sandbox.path(&folder)).unwrap().count(), 1);
    }
    run(&sandbox, "build --lib --c one -o rules").exits(0).prints("header: include/rules.h");
    sandbox.write("rules/include/mine.h", "mine");
    run(&sandbox, "build --lib one -o rules").exits(0);
    assert!(!sandbox.path("rules/include/rules.h").exists());
    assert_eq!(sandbox.read("rules/include/mine.h"), "mine");
}

#[test]
fn a_function_gives_a_result_unless_it_is_sure_not_to_raise() {
    let sandbox = Sandbox::new();
    sandbox.write("oath.toml", "format = 1\n");
    sandbox.write(
        "rules.oath",
        "(type Span {from Int to Int}) (defn scale [] [] Int 100)
        (defn middle [] [(s Span)] Int (/ (+ (. s from) (. s to)) (scale)))
        (defn down [] [(n Int)] Int (if (< n 1) 0 (+ 1 (down (- n 1)))))
        (defn pair [] [(n Int)] {a Int} {a (% 1 n)})",
    );
    run(&sandbox, "build --lib middle down pair -o out --crate-name rules").exits(0);
    let source = sandbox.read("out/src/lib.rs");
    assert_eq!(
        Vec::from_iter(source.lines().filter(|line| line.starts_with("pub fn"))),
        [
            "pub fn down(n: impl Into<Int>) -> Result<Int, Error> {",
            "pub fn middle(s: &Span) -> Int {",
            "pub fn pair(n: impl Into<Int>) -> Result<PairResult, Error> {",
        ]
    );
}

#[test]
fn a_doc_comment_has_the_authors_text_only_while_that_is_what_is_built() {
    let text = "(defn most [] [(a Int) (b Int)] Int (cond ((> a b) a) (else b)))";
    let sandbox = Sandbox::new();
    let built = || {
        run(&sandbox, "build --lib most -o rules").exits(0);
        sandbox.read("rules/src/lib.rs")
    };
    sandbox.write("most.oath", text);
    run(&sandbox, "put most.oath").exits(0);
    assert!(built().contains(text));
    let edited = text.replace('>', "<");
    sandbox.write("most.oath", &edited);
    assert!(built().contains("(if (< b a) a b)"));
    sandbox.write("oath.toml", "");
    assert!(built().contains(&edited));
}

#[test]
fn a_library_refuses_what_a_program_does() {
    let sandbox = with("(defn twice [] [(f (-> Int Int))] Int (f (f 0))) (defn zero [] [] Int 0)");
    put(&sandbox, "(defn one [] [] Int 1 (prop two [] (== (one) 2))) (defn user [] [] Int (one))")
        .exits(2);
    run(&sandbox, "build --lib zero user -o out")
        .exits(2)
        .complains("calls `one`, which is FALSIFIED");
    run(&sandbox, "build --lib twice -o out").exits(1).complains("`f` holds a function");
    run(&sandbox, "build --lib zero -o serde").exits(1).complains("give --crate-name");
    run(&sandbox, "build --lib zero").exits(1).complains("--output");
    run(&sandbox, "build zero user").exits(1).complains("--lib takes several");
    assert!(!sandbox.path("out").exists());
}
