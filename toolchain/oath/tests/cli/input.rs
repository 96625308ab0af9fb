//! Odd and extreme input, from the file to the verdict.

use oath_kernel::lang::Hash;

use crate::{LISTS, hash, sandbox::Sandbox, with_lists};

#[test]
fn a_file_from_windows_under_any_path_has_the_same_hashes() {
    let (clean, sandbox) = (with_lists(), Sandbox::new());
    let text = format!("\u{FEFF}{}", LISTS.trim_end().replace('\n', "\r\n"));
    sandbox.write(
        "größe 数/LISTS.OATH",
        Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes)),
    );
    sandbox.oath(&["prove", "größe 数", "--require-proven"]).exits(0);
    assert_eq!(hash(&sandbox, "append"), hash(&clean, "append"));
    sandbox.oath(&["get", "append"]).exits(0).prints("größe 数/LISTS.OATH:5");
}

#[test]
fn two_properties_with_one_name_get_a_verdict_each() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "f.oath",
        "(defn f [] [(x Int)] Int x
           (prop p [(x Int)] (== x (f x))) (prop p [(x Int)] (not (== 99991 (f x)))))",
    );
    let ran = sandbox.oath(&["prove", "f.oath", "--json"]).exits(2);
    assert_eq!(ran.column("properties", "property"), ["p", "p#2"]);
    assert_eq!(ran.column("properties", "verdict"), ["proven", "refuted"]);
    sandbox.oath(&["prove", "f.p"]).exits(0);
    sandbox.oath(&["prove", "f.p#2"]).exits(2);
}

#[test]
fn thirty_doubling_lets_are_proven_and_refuted() {
    let doubled = |last: &str| {
        let lets = (0..30).map(|n| format!("(let (x{} Int (+ x{n} x{n})) ", n + 1));
        format!("{}{last}{}", String::from_iter(lets), ")".repeat(30))
    };
    let source = format!(
        "(data List [a] (Nil) (Cons a (List a)))
         (defn big [] [(x0 Int)] Int {}
           (prop scales [(x0 Int)] {})
           (prop skips [(x Int)] (not (== (big x) (* 1073741824 123457)))))
         (defn sum [] [(xs (List Int))] Int (match xs ((Nil) 0) ((Cons x0 rest) {}))
           (prop even [(xs (List Int))] (== 0 (% (sum xs) 2))))",
        doubled("x30"),
        doubled("(and (== x30 (big x0)) (== x30 (* 1073741824 x0)))"),
        doubled("(+ x30 (sum rest))"),
    );
    let sandbox = Sandbox::new();
    sandbox.write("lets.oath", source);
    let ran = sandbox.oath(&["prove", "lets.oath", "--json"]).exits(2);
    assert_eq!(ran.column("properties", "verdict"), ["proven", "refuted", "proven"]);
}

#[test]
fn the_executable_has_the_stack_for_its_limits() {
    let sandbox = with_lists();
    let items: String = (0..100_000).map(|n| format!(" {n}")).collect();
    let long = format!(
        "(defn long [] [] (List Int) (list{items}))
         (defn count [] [] Int (length long) (prop all [] (== count 100000)))"
    );
    sandbox.write("long.oath", long);
    sandbox.oath(&["prove", "long.oath", "--require-proven"]).exits(0);
    sandbox.oath(&["get", "long"]).exits(0).prints("99999");
    sandbox.write("deep.oath", "(".repeat(1_000_000));
    sandbox.oath(&["put", "deep.oath"]).exits(1).complains("deep.oath:1:250001: nested deeper");
}

#[test]
fn an_object_that_claims_four_billion_items_is_damage() {
    let sandbox = Sandbox::new();
    let bytes = b"O1\x01\0\0\0\0\xff\xff\xff\xff";
    let hash = Hash::of(bytes);
    sandbox.write(&format!("codebase/objects/{hash}.bin"), bytes);
    sandbox.write("codebase/names.json", format!(r#"{{"Huge": "{hash}"}}"#));
    for args in [&["ls"][..], &["get", "Huge"], &["prove", "--all"]] {
        sandbox.oath(args).exits(1).complains("is not a definition");
    }
}
