//! Each kind of damage is found, and repaired where the rest of the store allows.

use oath_store::{Error, Level, Problem, Store};

use crate::{bound, constant, edit, problems, put, store_with};

fn two_constants() -> (tempfile::TempDir, Store) {
    store_with(&[("one", 1), ("two", 2)])
}

fn cut(bytes: usize) -> impl FnOnce(String) -> String {
    move |text| text[..text.len() - bytes].to_owned()
}

#[track_caller]
fn assert_found_and_repaired(store: &Store, kinds: &[&str]) {
    assert_eq!(problems(store).iter().map(Problem::kind).collect::<Vec<_>>(), kinds);
    assert_eq!(store.repair("ann").unwrap().len(), kinds.len());
    assert_eq!(problems(store), []);
    assert_eq!(bound(store, "two"), Some(constant(2).hash()));
}

#[test]
fn nothing_is_appended_to_a_torn_journal() {
    let (_folder, store) = two_constants();
    edit(&store, "log.jsonl", cut(40));
    let torn = std::fs::read(store.root().join("log.jsonl")).unwrap();
    assert!(matches!(put(&store, &[("three", 3)]), Err(Error::Damaged { .. })));
    assert_eq!(std::fs::read(store.root().join("log.jsonl")).unwrap(), torn);

    assert_found_and_repaired(&store, &["journal", "journal"]);
    let copy = store.root().join("damaged").read_dir().unwrap().next().unwrap().unwrap();
    assert_eq!(std::fs::read(copy.path()).unwrap(), torn);
    put(&store, &[("three", 3)]).unwrap();
}

#[test]
fn a_name_whose_entry_was_torn_off_does_not_move_back() {
    let (_folder, store) = store_with(&[("two", 2), ("two", 5), ("two", 2)]);
    edit(&store, "log.jsonl", cut(40));
    assert_found_and_repaired(&store, &["journal", "journal"]);
}

#[test]
fn an_entry_that_lacks_only_its_line_end_is_kept() {
    let (_folder, store) = two_constants();
    let before = store.journal().unwrap().entries;
    edit(&store, "log.jsonl", cut(1));
    assert_found_and_repaired(&store, &["journal", "journal"]);
    assert_eq!(store.journal().unwrap().entries, before);
}

#[test]
fn converted_line_ends_are_converted_back() {
    let (_folder, store) = two_constants();
    edit(&store, "log.jsonl", |text| text.replace('\n', "\r\n"));
    assert_found_and_repaired(&store, &["journal"]);
}

#[test]
fn an_edited_entry_is_reported_and_never_chained_again() {
    let (_folder, store) = two_constants();
    edit(&store, "log.jsonl", |text| text.replacen("\"author\":\"\"", "\"author\":\"eve\"", 1));
    assert_eq!(store.repair("ann").unwrap(), []);
    let fault = "line 1 does not match its chain hash".to_owned();
    assert_eq!(problems(&store), [Problem::Journal { fault, mendable: false }]);
}

#[test]
fn names_are_rebuilt_from_the_journal() {
    let (_folder, store) = two_constants();
    edit(&store, "names.json", cut(10));
    assert!(store.bindings().is_err());
    assert_found_and_repaired(&store, &["names"]);
    std::fs::remove_file(store.root().join("names.json")).unwrap();
    assert_found_and_repaired(&store, &["names", "names"]);
}

#[test]
fn names_that_lag_behind_the_journal_catch_up() {
    let (_folder, store) = store_with(&[("two", 5)]);
    let old = std::fs::read_to_string(store.root().join("names.json")).unwrap();
    put(&store, &[("two", 2)]).unwrap();
    edit(&store, "names.json", |_| old);
    assert_found_and_repaired(&store, &["names"]);
}

#[test]
fn metadata_is_rebuilt_with_its_names() {
    let (_folder, store) = two_constants();
    let hash = constant(2).hash();
    edit(&store, &format!("meta/{hash}.json"), cut(10));
    assert_found_and_repaired(&store, &["metadata"]);
    assert_eq!(store.meta(hash).unwrap().prop_name(0), "holds");
}

#[test]
fn metadata_edited_to_say_proven_is_put_right() {
    let hash = constant(2).hash();
    for claim in [r#"{"level":"proven"}"#, r#"{"level":"proven","proven":1},"proven_props":[0]"#] {
        let (_folder, store) = two_constants();
        edit(&store, &format!("meta/{hash}.json"), |_| {
            format!(r#"{{"name":"two","guarantee":{claim}}}"#)
        });
        assert_found_and_repaired(&store, &["claim"]);
        assert_eq!(store.meta(hash).unwrap().guarantee.level, Level::Asserted);
    }
}

#[test]
fn a_truncated_object_is_restored_only_by_putting_it_again() {
    let (_folder, store) = two_constants();
    edit(&store, &format!("objects/{}.bin", constant(2).hash()), cut(3));
    assert_eq!(store.repair("ann").unwrap(), []);
    assert!(
        matches!(&problems(&store)[..], [Problem::Object { name, needed: true, .. }] if name == "two")
    );
    put(&store, &[("two", 2)]).unwrap();
    assert_eq!(problems(&store), []);
}

#[test]
fn torn_notes_keep_their_whole_lines() {
    let (_folder, store) = two_constants();
    edit(&store, "notes/sources.jsonl", cut(10));
    assert_found_and_repaired(&store, &["notes"]);
    assert!(store.check().unwrap().sources.contains_key("one"));
}
