//! Another host sees only the lock on the file, and a backup holds only the one on the folder.

use std::fs::File;

use crate::{bound, store_with};

#[test]
fn a_writer_holds_both_the_file_and_the_folder() {
    let (_folder, store) = store_with(&[("one", 1)]);
    let is_free = |name| File::open(store.root().join(name)).unwrap().try_lock_shared().is_ok();
    let transaction = store.begin().unwrap();
    assert_eq!([".lock", ""].map(is_free), [false, false]);
    drop(transaction);
    assert_eq!([".lock", ""].map(is_free), [true, true]);
}

#[test]
fn a_reader_makes_no_lock_file() {
    let (_folder, store) = store_with(&[("one", 1)]);
    std::fs::remove_file(store.root().join(".lock")).unwrap();
    assert!(bound(&store, "one").is_some() && !store.root().join(".lock").exists());
}
