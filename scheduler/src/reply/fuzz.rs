//! Seeded fuzzing of the reply reader: it never panics, and says `unsat` only to a clean reply.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use super::*;

const REPLIES: &[&str] = &[
    "unsat\n(:rlimit 12)\n(:reason-unknown \"\")\n",
    "sat\n(:rlimit 12)\n(:reason-unknown \"\")\n",
    "unknown\n(:rlimit 99)\n(:reason-unknown \"(incomplete (theory arithmetic))\")\n",
    "unsat\n",
    "(a |b c|)\n",
    "((x (- 1))\n (f (lambda ((x!1 Int)) (fp #b0 #b01 #x0f))))\n",
];

const ERROR: &str = "(error \"line 1 column 2: no\")";

#[rustfmt::skip]
const FRAGMENTS: &[&str] = &[
    "(", ")", "\"", "|", ";", "\\", "\n", "\r", " ", "\0", "é", "#x", ":", "1.", "_", "let", "un",
    "unsat", "unsatisfied", "99999999999999999999999999999999999999999", ERROR,
];

/// A real reply with a few spans replaced.
fn mangled() -> impl Strategy<Value = String> {
    let fragment = prop_oneof![4 => select(FRAGMENTS).prop_map(String::from), 1 => ".{0,3}"];
    let edits = prop::collection::vec((any::<Index>(), 0..3usize, fragment), 0..4);
    (select(REPLIES), edits).prop_map(|(reply, edits)| {
        let mut text: Vec<char> = reply.chars().collect();
        for (at, length, fragment) in edits {
            let start = at.index(text.len() + 1);
            text.splice(start..text.len().min(start + length), fragment.chars());
        }
        text.into_iter().collect()
    })
}

fn stop() -> impl Strategy<Value = Stop> {
    let others = vec![Stop::Watchdog, Stop::Flooded, Stop::Cancelled, Stop::Died("died".into())];
    prop_oneof![3 => Just(Stop::Finished), 1 => select(others)]
}

fn query() -> Query {
    Query { core: true, ..Query::new("(assert (! p :named a)) (assert (! q :named |b c|))", 50) }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 10_000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn only_a_clean_reply_is_unsat(stdout in mangled(), stop in stop()) {
        let output = Output { stdout, stderr: String::new(), stop };
        if let Answer::Unsat { .. } = check(&output, &query()).answer {
            prop_assert_eq!(output.stdout.split_whitespace().next(), Some("unsat"));
            prop_assert!(!output.stdout.contains(ERROR));
            prop_assert!(matches!(output.stop, Stop::Finished | Stop::Watchdog));
        }
        if let Ok(names) = core(&output, &query()) {
            prop_assert!(names.iter().all(|name| name == "a" || name == "|b c|"));
        }
        if let Ok(Some(values)) = values(&output, 2) {
            prop_assert_eq!(values.len(), 2);
        }
    }

    #[test]
    fn what_is_read_prints_as_it_reads(text in mangled()) {
        if let Some(items) = Sexp::parse_all(&text) {
            let list = Sexp::List(items);
            prop_assert_eq!(Sexp::parse_all(&list.to_string()), Some(vec![list]));
        }
    }
}

#[test]
fn deep_nesting_is_refused_before_it_can_overflow_the_stack() {
    let nested = |depth| Sexp::parse_all(&("(".repeat(depth) + &")".repeat(depth)));
    assert!(nested(200).is_some());
    assert!(nested(201).is_none());
    assert!(nested(1_000_000).is_none());
}
