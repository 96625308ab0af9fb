//! Files stay as other programs expect them.

use oath_kernel::lang::Hash;
use oath_store::{Error, Spelling, Store, journal::Journal};
use serde_json::{Value, json};

use crate::{constant, edit, put, store_with};

#[test]
fn unknown_members_of_metadata_survive_a_rename() {
    let (_folder, store) = store_with(&[("one", 1)]);
    let file = format!("meta/{}.json", constant(1).hash());
    edit(&store, &file, |_| {
        json!({"name": "one", "guarantee": {"level": "asserted", "x": 1}, "y": [2]}).to_string()
    });
    put(&store, &[("uno", 1)]).unwrap();
    let meta: Value =
        serde_json::from_slice(&std::fs::read(store.root().join(file)).unwrap()).unwrap();
    let guarantee = json!({"level": "asserted", "x": 1});
    assert_eq!(
        meta,
        json!({"name": "uno", "prop_names": ["holds"], "aliases": {"one": {}}, "guarantee": guarantee, "y": [2]})
    );
}

#[test]
fn a_falsified_property_stays_falsified_under_a_new_name() {
    let props = |name: &str| Spelling { prop_names: vec![name.into()], ..Spelling::default() };
    let mut meta = oath_store::Meta::default();
    meta.rename("f", props("old"));
    meta.guarantee.falsified.push("old".into());
    meta.rename("g", props("new"));
    assert_eq!(meta.guarantee.falsified, ["new"]);
    assert_eq!((meta.spelling("f"), meta.spelling("g")), (props("old"), props("new")));
}

#[test]
fn the_first_chained_line_is_anchored_to_the_unchained_ones() {
    let (_folder, store) = store_with(&[]);
    let old =
        r#"{"seq":1,"time":"t","author":"a","verifier":"v","name":"\u003c","status":"rejected"}"#
            .to_owned()
            + "\n";
    std::fs::write(store.root().join("log.jsonl"), &old).unwrap();
    put(&store, &[("a\u{2028}<b", 1)]).unwrap();

    let text = std::fs::read_to_string(store.root().join("log.jsonl")).unwrap();
    let (body, chain) = text[old.len()..].split_once(",\"chain\":\"").unwrap();
    assert!(body.starts_with(r#"{"seq":2,"#) && body.contains(r#""name":"a\u2028<b""#), "{body}");
    let expected = Hash::of(format!("{}\n{body}}}", Hash::of(old.as_bytes())).as_bytes());
    assert_eq!(chain, format!("{expected}\"}}\n"));
    assert_eq!(store.journal().unwrap().broken, None);
}

#[test]
fn entries_record_what_they_did_to_the_name() {
    let (_folder, store) = store_with(&[("a", 1), ("a", 1), ("a", 2)]);
    let entries = store.journal().unwrap().entries;
    let seen: Vec<_> =
        entries.iter().map(|entry| (&*entry.name_transition, &*entry.prev)).collect();
    let one = constant(1).hash().to_string();
    assert_eq!(seen, [("applied", ""), ("unchanged", &one), ("applied", &one)]);
}

#[test]
fn notes_in_a_newer_format_are_refused() {
    let (_folder, store) = store_with(&[("one", 1)]);
    edit(&store, "notes/verdicts.jsonl", |text| text.replace("oath-verdicts/1", "oath-verdicts/2"));
    assert!(matches!(Store::open(store.root()), Err(Error::Newer { .. })));
}

#[test]
fn a_line_holds_only_the_members_of_the_format_in_their_order() {
    let fault = |members: &str| {
        let line = format!(
            r#"{{"seq":1,"time":"t","author":"a","verifier":"v","name":"n","status":"rejected",{members}}}"#
        );
        Journal::parse(format!("{line}\n").as_bytes()).broken.unwrap_or_default().1
    };
    let all = r#""pubkey":"k","sig":"s","envelope_b64":"e","author_pubkey":"k","author_sig":"s","recipient_sig":"s","parent_rev":"0""#;
    assert_eq!(fault(all), "");
    for (members, expected) in [
        (r#""approved":"yes""#, "unknown member"),
        (r#""sig":"s","pubkey":"k""#, "out of order"),
        (r#""sig":"""#, "is empty"),
        (r#""parent_rev":0"#, "not a string"),
        (r#""sig":null"#, "not a string"),
        (r#""sig":"s","sig":"s""#, "encoding"),
        (r#""sig":"s","error":"e""#, "encoding"),
        (r#""error":"""#, "encoding"),
    ] {
        assert!(fault(members).contains(expected), "{members}: {}", fault(members));
    }
}
