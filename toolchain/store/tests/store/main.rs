//! The store's guarantees, through its public interface.

mod damage;
mod faults;
mod format;
mod locks;

use oath_kernel::lang::{Def, Func, Hash, Prop, Term, Ty};
use oath_store::{
    Problem, Result, Spelling, Store,
    journal::Entry,
    notes::{Book, Source, Verdict, verdict_key},
};

/// A constant with one property. Those from 21 to 24 are each defined as the one before.
fn constant(value: i64) -> Def {
    let props = vec![Prop { binders: vec![], body: Term::Bool(true) }];
    let body = match value {
        21..=24 => Term::Ref(constant(value - 1).hash(), vec![]),
        _ => Term::Int(value.into()),
    };
    Def::Func(Func { type_params: 0, ty: Ty::Int, body, props })
}

/// Binds each name to a constant in one transaction, writing every kind of file.
fn put(store: &Store, constants: &[(&str, i64)]) -> Result<()> {
    let mut transaction = store.begin()?;
    for &(name, value) in constants {
        let hash = transaction.add_object(constant(value).encode())?;
        let spelling = Spelling { prop_names: vec!["holds".into()], ..Spelling::default() };
        transaction.meta_or_fresh(hash)?.rename(name, spelling.clone());
        transaction.note(
            Book::Sources,
            name,
            &Source { hash: hash.to_string(), spelling, ..Source::default() },
        );
        transaction.note(Book::Verdicts, &verdict_key(hash, 0), &Verdict::Open);
        transaction.journal(Entry {
            name: name.into(),
            kind: "func".into(),
            status: "accepted".into(),
            hash: hash.to_string(),
            ..Entry::default()
        })?;
    }
    transaction.commit()
}

fn store_with(constants: &[(&str, i64)]) -> (tempfile::TempDir, Store) {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path()).unwrap();
    put(&store, constants).unwrap();
    (folder, store)
}

fn bound(store: &Store, name: &str) -> Option<Hash> {
    store.bindings().unwrap().get(name).copied()
}

fn problems(store: &Store) -> Vec<Problem> {
    store.check().unwrap().problems
}

fn edit(store: &Store, file: &str, change: impl FnOnce(String) -> String) {
    let path = store.root().join(file);
    let text = String::from_utf8_lossy(&std::fs::read(&path).unwrap()).into_owned();
    std::fs::write(path, change(text)).unwrap();
}
