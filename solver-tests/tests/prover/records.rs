//! A record is a hint: only its replay proves anything.

use oath_prover::{Record, Verdict};

use crate::support::{claim, run};

const INVOLUTION: &str = "(== (rev (rev xs)) xs)";

fn recorded() -> Vec<Record> {
    run(&claim("(xs (List Int))", INVOLUTION), |_| {}).records
}

fn replay(records: Vec<Record>) -> Verdict {
    run(&claim("(xs (List Int))", INVOLUTION), |request| {
        (request.records, request.search) = (records.into_iter().map(Into::into).collect(), false)
    })
    .verdict
}

#[test]
fn records_replay_without_search() {
    assert!(matches!(replay(recorded()), Verdict::Proven(proof) if proof.replayed));
}

#[test]
fn a_proof_needs_each_of_its_lemmas_records() {
    let records = recorded();
    assert!(records.len() > 1);
    for missing in 0..records.len() {
        let mut rest = records.clone();
        rest.remove(missing);
        assert!(matches!(replay(rest), Verdict::Open(_)));
    }
}

#[test]
fn a_record_that_rests_on_itself_proves_nothing() {
    let mut records = recorded();
    let property = records.last().unwrap().value.clone();
    records.iter_mut().for_each(|record| record.value = property.clone());
    assert!(matches!(replay(records), Verdict::Open(_)));
}

#[test]
fn a_record_of_the_wrong_shape_is_passed_over() {
    for junk in [serde_json::json!(null), serde_json::json!({"format": "oath-plan/1"})] {
        let mut records = recorded();
        records.last_mut().unwrap().value = junk;
        assert!(matches!(replay(records), Verdict::Open(_)));
    }
}
