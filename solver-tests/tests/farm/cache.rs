//! What the cache remembers, and what becomes of a cache that is damaged.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use oath_scheduler::{Answer, Config, Error, Farm, Query};
use tempfile::tempdir;

use crate::support::*;

fn file_in(folder: &Path) -> PathBuf {
    folder.join("goals.sqlite")
}

fn filled_cache() -> tempfile::TempDir {
    let folder = tempdir().unwrap();
    let farm = cached_farm(&z3(), folder.path());
    (0..100).for_each(|n| assert_eq!(farm.solve(&contradiction(n)).answer, UNSAT));
    folder
}

#[test]
fn a_second_run_asks_the_solver_nothing() {
    let folder = tempdir().unwrap();
    let named = Query { core: true, ..query("(assert (! false :named |no way|))") };
    let open = lists("(assert (= h 9))");
    let goals = [contradiction(1), query(""), matching_loop(4_000), named, open.clone()];
    let run = || {
        let farm = cached_farm(&z3(), folder.path());
        let replies = goals.each_ref().map(|goal| farm.solve(goal)).map(|r| (r.answer, r.cost));
        let values = farm.values(&open, &["h".into(), "(cons (- h) nil)".into()]).unwrap();
        (replies, values, farm.stats())
    };
    let (cold, warm) = (run(), run());
    assert_eq!((&cold.0, &cold.1), (&warm.0, &warm.1));
    assert_eq!((cold.2.calls, cold.2.cache_hits), (6, 0));
    assert_eq!((warm.2.calls, warm.2.cache_hits), (0, 6));
}

#[test]
fn an_answer_serves_other_budgets_only_where_the_solver_would_repeat_it() {
    let goal = |budget| Query { budget, ..lists("(assert (= (length (cons h nil)) 2))") };
    let warm = farm(1);
    let cost = warm.solve(&goal(100_000)).cost;
    let cases = [(1_000_000, true), (cost + 1, true), (20, false), (10, true), (30, false)];
    for (budget, cached) in cases {
        let (reply, fresh) = (warm.solve(&goal(budget)), farm(1).solve(&goal(budget)));
        assert_eq!((reply.answer, reply.cost, reply.cached), (fresh.answer, fresh.cost, cached));
    }
}

#[test]
fn options_and_seeds_have_answers_of_their_own() {
    let folder = filled_cache();
    let farm = cached_farm(&z3(), folder.path());
    assert!(farm.solve(&contradiction(0)).cached);
    assert!(!farm.solve(&triggered(&contradiction(0).text)).cached);
    let config = Config { seed: 1, cache: Some(folder.path().into()), ..Config::new(z3()) };
    assert!(!Farm::start(config).unwrap().solve(&contradiction(0)).cached);
}

#[test]
fn one_goal_from_many_threads_is_solved_once() {
    let farm = farm(4);
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| assert_eq!(farm.solve(&contradiction(0)).answer, UNSAT));
        }
    });
    assert_eq!((farm.stats().calls, farm.stats().cache_hits), (1, 7));
}

#[test]
fn the_last_memo_is_recalled_by_a_later_run() {
    let folder = tempdir().unwrap();
    let farm = cached_farm(&z3(), folder.path());
    farm.remember([1; 32], b"old".into());
    farm.remember([1; 32], b"new".into());
    assert_eq!(farm.recall(&[1; 32]).unwrap(), b"new");
    farm.cancel();
    farm.remember([2; 32], b"after a cancel".into());
    let later = cached_farm(&z3(), folder.path());
    assert_eq!(later.recall(&[1; 32]).unwrap(), b"new");
    drop(farm);
    assert_eq!(later.recall(&[2; 32]), None);
}

#[test]
fn farms_that_share_a_new_cache_lose_nothing() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    std::thread::scope(|scope| {
        for n in 0..6 {
            scope.spawn(move || cached_farm(&z3(), folder).remember([n; 32], vec![n]));
        }
    });
    let farm = cached_farm(&z3(), folder);
    (0..6).for_each(|n| assert_eq!(farm.recall(&[n; 32]), Some(vec![n])));
}

#[test]
fn a_damaged_cache_is_reported_and_replaced() {
    let damages: [fn(&mut Vec<u8>); 3] = [
        |bytes| bytes.truncate(bytes.len() / 2),
        |bytes| bytes[..64].fill(b'x'),
        |bytes| bytes[4096..].fill(0xff),
    ];
    for damage in damages {
        let folder = filled_cache();
        let mut bytes = fs::read(file_in(folder.path())).unwrap();
        damage(&mut bytes);
        fs::write(file_in(folder.path()), bytes).unwrap();
        let run = || {
            let farm = cached_farm(&z3(), folder.path());
            let reply = farm.solve(&contradiction(0));
            assert_eq!(reply.answer, UNSAT);
            (reply.cached, farm.warning())
        };
        assert!(run().1.unwrap().contains("damaged"));
        run();
        assert_eq!(run(), (true, None));
    }
}

#[test]
fn a_row_whose_bytes_changed_is_solved_again() {
    let folder = tempdir().unwrap();
    let cost = cached_farm(&z3(), folder.path()).solve(&matching_loop(4_000)).cost;
    let mut bytes = fs::read(file_in(folder.path())).unwrap();
    let row = format!("budget {cost}");
    let at = bytes.windows(row.len()).position(|window| window == row.as_bytes()).unwrap();
    bytes[at..at + 7].copy_from_slice(b"unsat 1");
    fs::write(file_in(folder.path()), bytes).unwrap();
    let reply = cached_farm(&z3(), folder.path()).solve(&matching_loop(4_000));
    assert_eq!((reply.answer, reply.cached), (Answer::OutOfBudget, false));
}

#[test]
fn a_cache_that_cannot_be_made_is_only_a_warning() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let farm = cached_farm(&z3(), &file.path().join("cache"));
    assert_eq!(farm.solve(&contradiction(0)).answer, UNSAT);
    assert!(farm.warning().unwrap().contains("cannot be used"));
}

#[test]
fn a_newer_cache_is_refused_and_left_alone() {
    const USER_VERSION: usize = 60;
    let folder = filled_cache();
    let mut bytes = fs::read(file_in(folder.path())).unwrap();
    bytes[USER_VERSION..][..4].copy_from_slice(&99u32.to_be_bytes());
    fs::write(file_in(folder.path()), &bytes).unwrap();
    let started = Farm::start(Config { cache: Some(folder.path().into()), ..Config::new(z3()) });
    assert!(matches!(started, Err(Error::NewerCache { found: 99, .. })));
    assert_eq!(fs::read(file_in(folder.path())).unwrap(), bytes);
}

#[test]
fn another_executable_of_the_same_size_version_and_age_shares_no_answers() {
    let folder = tempdir().unwrap();
    let (solver, cache) = (folder.path().join("solver"), folder.path().join("cache"));
    let is_cached_under = |build: char| {
        let script = format!("#!/bin/sh\n# {build}\nexec '{}' \"$@\"\n", z3().display());
        // A child writes it: a file that this process holds open while it forks cannot be run.
        let write = "printf %s \"$1\" >\"$0\" && chmod 755 \"$0\" && touch -t 202001010000 \"$0\"";
        let mut shell = std::process::Command::new("sh");
        assert!(shell.args(["-c", write]).arg(&solver).arg(script).status().unwrap().success());
        cached_farm(&solver, &cache).solve(&contradiction(0)).cached
    };
    assert_eq!(['a', 'a', 'b', 'a'].map(is_cached_under), [false, true, false, true]);
}

#[test]
fn a_cache_that_others_can_write_is_named_and_not_used() {
    let parts = [("", 0o777), ("", 0o775), ("", 0o1777), ("goals.sqlite", 0o666)];
    for (part, mode) in parts.into_iter().chain([("goals.sqlite-wal", 0o660)]) {
        let folder = filled_cache();
        let path = folder.path().join(part);
        if !path.exists() {
            fs::write(&path, "").unwrap();
        }
        fs::set_permissions(&path, fs::Permissions::from_mode(mode)).unwrap();
        let farm = cached_farm(&z3(), folder.path());
        let reply = farm.solve(&contradiction(0));
        assert_eq!((reply.answer, reply.cached), (UNSAT, false));
        assert!(farm.warning().unwrap().contains(&format!("{part} has mode {mode:o}")));
    }
}
