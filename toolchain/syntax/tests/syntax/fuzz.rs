//! Seeded edits of a good file. Each must give a diagnostic or a definition, never a panic.

use oath_kernel::lang::TypeError;
use oath_syntax::{Elaborator, Source, order};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{RngSeed, TestRunner};

use crate::Program;

const SAMPLE: &str = r#"(type Both [t] (Pair t t))
(data Rose [t] (Bud) (Rose t (List (Rose t)) {é (-> Int t)}))
(defn f [t] [(x t) (n Int) (p (Both (Both Int)))] (Either (List t) Str) ; why
  (let (g (-> Int Int) (fn [(k Int)] (+ k (floor (* 1.5 (to-rat 2e3f))))))
    (match p ((Pair (Pair a b) q)
      (if (< (g a) (length (list (id b) n (. {m n o true} m) (length [t] Nil))))
        (match (Rose x Nil {é (fn [(k Int)] x)}) ((Bud) (Right "a\n")) ((Rose y r s) (Left (list y))))
        (f x (neg n) (Pair q q))))))
  (prop p [(p (Both (Both Int)))] (== (f true 1 p) (Left Nil))))"#;

/// Returns how many definitions it admitted.
fn admit_what_reads(bytes: &[u8]) -> usize {
    let Ok(forms) = Source::new("fuzz", bytes).and_then(|source| source.forms()) else { return 0 };
    let (mut program, mut elaborator, mut admitted) = (Program::new(""), Elaborator::new(), 0);
    for form in order(vec![forms]) {
        let Ok(Some((def, naming))) = elaborator.elaborate(&form, &program.env, &program.names)
        else {
            continue;
        };
        match program.env.add(def) {
            Ok(hash) => {
                program.names.bind(hash, naming);
                program.assert_reads_back(hash);
                admitted += 1;
            }
            Err(TypeError::NotPositive) => {}
            Err(error) => panic!("only the gate refused it: {error}\n{}", form.text()),
        }
    }
    admitted
}

fn fuzz(cases: u32, edited: impl Strategy<Value = Vec<u8>>) {
    assert_eq!(admit_what_reads(SAMPLE.as_bytes()), 2);
    let config = ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    };
    let outcome = TestRunner::new(config).run(&edited, |bytes| {
        admit_what_reads(&bytes);
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn edited_bytes() {
    let edited = vec(any::<(Index, u8)>(), 1..4).prop_map(|edits| {
        let mut bytes = SAMPLE.as_bytes().to_vec();
        edits.into_iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = byte);
        bytes
    });
    fuzz(3000, edited);
}

#[test]
fn exchanged_words() {
    let edited = vec(any::<(Index, Index)>(), 1..3).prop_map(|edits| {
        let spaced =
            "()[]{}".chars().fold(SAMPLE.to_owned(), |text, c| text.replace(c, &format!(" {c} ")));
        let mut words: Vec<&str> = spaced.split(' ').collect();
        let places = Vec::from_iter((0..words.len()).filter(|&at| !"()[]{}\n".contains(words[at])));
        edits
            .into_iter()
            .for_each(|(to, from)| words[*to.get(&places)] = words[*from.get(&places)]);
        words.join(" ").into_bytes()
    });
    fuzz(6000, edited);
}
