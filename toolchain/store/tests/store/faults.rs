//! A crash or a full disk at each write, and writers that race.

use std::{
    io,
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
};

use oath_store::{Disk, RealDisk, Store};

use crate::{bound, constant, problems, put, store_with};

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    /// Nothing more happens, not even cleaning up.
    Crash,
    /// Nothing more can be added, but files can be cut, moved and removed.
    FullDisk,
}

/// Fails from operation `at` on. The append that meets the fault writes `tenths` of its bytes.
struct FaultyDisk {
    fault: Fault,
    at: usize,
    tenths: usize,
    operations: AtomicUsize,
}

impl FaultyDisk {
    fn step(&self) -> io::Result<()> {
        let reached = self.operations.fetch_add(1, Ordering::SeqCst) >= self.at;
        if reached && self.fault == Fault::Crash {
            Err(io::Error::other("crashed"))
        } else {
            Ok(())
        }
    }
}

impl Disk for FaultyDisk {
    fn append(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        let operation = self.operations.fetch_add(1, Ordering::SeqCst);
        if operation < self.at {
            return RealDisk.append(path, bytes);
        }
        if operation == self.at {
            RealDisk.append(path, &bytes[..bytes.len() * self.tenths / 10])?;
        }
        Err(io::ErrorKind::StorageFull.into())
    }

    fn truncate(&self, path: &Path, length: u64) -> io::Result<()> {
        self.step().and_then(|()| RealDisk.truncate(path, length))
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        self.step().and_then(|()| RealDisk.rename(from, to))
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        self.step().and_then(|()| RealDisk.remove(path))
    }

    fn sync(&self, _: &[PathBuf]) -> io::Result<()> {
        self.step()
    }
}

const BATCH: [(&str, i64); 5] = [("moved", 20), ("c", 23), ("a", 21), ("b", 22), ("alias", 1)];

/// Puts the batch on a faulty disk, and says whether that succeeded.
fn put_failing(store: &Store, fault: Fault, at: usize, tenths: usize) -> bool {
    let disk = FaultyDisk { fault, at, tenths, operations: AtomicUsize::new(0) };
    put(&Store::open_on(store.root(), Arc::new(disk)).unwrap(), &BATCH).is_ok()
}

fn assert_whole(store: &Store) {
    assert_eq!(problems(store), []);
    assert_eq!(store.bindings().unwrap(), store.journal().unwrap().bindings);
}

fn assert_rerun_completes(store: &Store) {
    put(store, &BATCH).unwrap();
    assert_whole(store);
    for (name, value) in BATCH.into_iter().chain([("kept", 1)]) {
        assert_eq!(bound(store, name), Some(constant(value).hash()));
    }
    assert_eq!(store.root().join(".staging").read_dir().unwrap().count(), 0);
}

fn fail_each_write(fault: Fault) {
    for tenths in [0, 5, 9] {
        for at in 0.. {
            let (_folder, store) = store_with(&[("kept", 1), ("moved", 2)]);
            if put_failing(&store, fault, at, tenths) {
                assert!(at > 15, "only {at} writes were reached");
                break;
            }
            assert_whole(&store);
            if fault == Fault::FullDisk {
                assert_eq!(
                    store.journal().unwrap().entries.len(),
                    2,
                    "a failed put journals nothing"
                );
            }
            assert_rerun_completes(&store);
        }
    }
}

#[test]
fn a_crash_at_any_write_leaves_a_whole_store() {
    fail_each_write(Fault::Crash);
}

#[test]
fn a_full_disk_at_any_write_binds_nothing() {
    fail_each_write(Fault::FullDisk);
}

#[test]
fn a_crash_while_recovering_from_a_crash_leaves_a_whole_store() {
    for first in 0.. {
        let (_folder, store) = store_with(&[("kept", 1), ("moved", 2)]);
        if put_failing(&store, Fault::Crash, first, 5) {
            break;
        }
        for second in 0..10 {
            put_failing(&store, Fault::Crash, second, 5);
            assert_whole(&store);
        }
        assert_rerun_completes(&store);
    }
}

#[test]
fn writers_that_race_lose_no_name_and_no_line() {
    let (_folder, store) = store_with(&[]);
    std::thread::scope(|scope| {
        for writer in 0..6 {
            let store = &store;
            scope.spawn(move || {
                (0..8).for_each(|n| put(store, &[(&format!("c{writer}-{n}"), n)]).unwrap())
            });
        }
    });
    assert_whole(&store);
    assert_eq!(store.bindings().unwrap().len(), 48);
    assert_eq!(store.journal().unwrap().entries.len(), 48);
}
