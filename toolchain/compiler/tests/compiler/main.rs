//! Built programs and the interpreter, against the kernel's evaluator.

mod crates;
mod differential;
mod inputs;
mod library;
mod support;

use oath_compiler::{Entry, EntryError, Exit, Manifest, ProvenanceError};
use support::{Program, on_deep_stack};

fn seeded() -> fastrand::Rng {
    fastrand::Rng::with_seed(std::env::var("OATH_TEST_SEED").map_or(1, |it| it.parse().unwrap()))
}

#[test]
fn deep_recursion_and_long_loops_need_no_fuel_and_runaway_recursion_is_an_error() {
    let source = format!(
        r#"(defn upto [] [(n Int)] (List Int) (if (== n 0) (Nil) (Cons n (upto (- n 1)))))
        (defn sum [] [(xs (List Int))] Int (match xs ((Nil) 0) ((Cons x rest) (+ x (sum rest)))))
        (defn count [] [(n Int) (total Int)] Int (if (== n 0) total (count (- n 1) (+ total 2))))
        (defn away [] [(n Int)] Int (+ 1 (away n)))
        (defn size [] [(s Str)] Int (match s ((SNil) 0) ((SCons c rest) (+ 1 (size rest)))))
        (defn main [] [(args (List Str))] Str
          (match args
            ((Cons a rest) (show (away 0)))
            ((Nil) (let (xs (List Int) (upto 1000000))
              (if (== xs (upto 1000000))
                (show (+ (size "{}") (+ (sum xs) (count 100000000 0)))) "differ")))))"#,
        "x".repeat(50_000)
    );
    let built = on_deep_stack(|| Program::new(&source).build());
    assert_eq!(built.run(&[]), Exit { status: 0, text: "500200550000".to_owned() });
    assert_eq!(built.run(&["away"]).text, "error: recursion too deep (likely non-termination)");
}

#[test]
fn only_a_program_type_is_an_entry() {
    let refusal = |parameters: &str, result: &str| {
        let body = if result == "Str" { "\"\"" } else { "0" };
        let program = Program::new(&format!("(defn main [] [{parameters}] {result} {body})"));
        Entry::new(&program.env, program.main).err()
    };
    let with = |record: &str| refusal(&format!("(c {record}) (a (List Str))"), "Str");
    assert!(with("{env (-> Str Str) token Str}").is_none());
    assert!(matches!(refusal("(a (List Str))", "Int"), Some(EntryError::Type)));
    assert!(matches!(refusal("(a (List Int))", "Str"), Some(EntryError::Type)));
    assert!(matches!(with("{exec (-> Str Str)}"), Some(EntryError::Field(name)) if name == "exec"));
    assert!(matches!(with("{env (-> Str Int)}"), Some(EntryError::Field(_))));
    assert!(matches!(with("{a-b Str a_b Str}"), Some(EntryError::Clash(..))));
}

#[test]
fn a_file_must_hold_exactly_one_manifest() {
    let marked = |text: &str| format!("..\0oath-provenance-begin\0{text}\0oath-provenance-end\0..");
    let [one, other] = [1, 2].map(|n| format!(r#"{{"schema":"oath-provenance/1","n":{n}}}"#));
    let find = |file: String| Manifest::find(file.as_bytes()).map(str::to_owned);
    assert_eq!(find(marked("junk") + &marked(&one) + &marked(&one)), Ok(one.clone()));
    assert_eq!(find(marked(&one) + &marked(&other)), Err(ProvenanceError::Several(2)));
    assert_eq!(find(marked(&one).replace("-end", "")), Err(ProvenanceError::Absent));
    assert!(matches!(find(marked(&one.replace("/1", "/2"))), Err(ProvenanceError::Newer(_))));
}
