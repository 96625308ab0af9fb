//! `oath cache`.

use crate::{LOCK, SHOP, locked, sandbox::Sandbox};

fn entries(sandbox: &Sandbox) -> u64 {
    sandbox.oath(&["cache", "stats", "--json"]).exits(0).json()["entries"].as_u64().unwrap()
}

#[test]
fn pruning_keeps_what_was_used_lately() {
    let sandbox = locked(SHOP);
    let full = entries(&sandbox);
    sandbox
        .oath(&["cache", "prune", "--older-than=30d", "--max-size=1G"])
        .exits(0)
        .prints("removed 0");
    let file = rusqlite::Connection::open(sandbox.path("cache/goals.sqlite")).unwrap();
    file.execute("UPDATE uses SET day = day - 40", []).unwrap();
    sandbox.edit(
        "shop.oath",
        "(prop non-negative [(prices (List Int))] (<= 0 (total prices)))",
        "",
    );
    sandbox.oath(&["check"]).exits(2);
    sandbox.oath(&["cache", "prune", "--older-than=30d"]).exits(0);
    assert!((1..full).contains(&entries(&sandbox)));
    sandbox.oath(&["cache", "prune", "--max-size=0"]).exits(0);
    assert_eq!(entries(&sandbox), 0);
    sandbox.oath(&["cache", "prune"]).exits(1);
}

#[test]
fn an_absent_cache_is_empty_and_a_damaged_one_is_named() {
    let sandbox = Sandbox::new();
    assert_eq!(entries(&sandbox), 0);
    assert!(!sandbox.path("cache").exists());
    sandbox.write("cache/goals.sqlite", "not a database, though long enough to be taken for one");
    sandbox.oath(&["cache", "stats"]).exits(1).complains("cannot be used");
}

#[test]
fn an_import_brings_plans_and_no_verdict() {
    // Its proof takes a lemma, so a search costs more than a replay.
    let sandbox = locked(&format!(
        "{SHOP} (defn both [] [(a (List Int)) (b (List Int))] Int (+ (total a) (total b))
           (prop more [(a (List Int)) (b (List Int))] (<= (total a) (both a b))))"
    ));
    sandbox.oath(&["prove", "shop.oath"]).exits(0);
    sandbox.oath(&["cache", "export", LOCK]).exits(1).complains("not an export of plans");
    sandbox.oath(&["cache", "export", "plans"]).exits(0);
    // In a project, every store would have the lock's plans without an import.
    std::fs::rename(sandbox.path(LOCK), sandbox.path("moved.lock")).unwrap();
    let calls = |store: &str| {
        let ran = sandbox.oath(&["prove", "shop.oath", "--no-cache", "--json", "--store", store]);
        ran.exits(0).json()["solver"]["calls"].as_u64().unwrap()
    };
    for (file, store) in [("plans", "a"), ("moved.lock", "b")] {
        sandbox.oath(&["put", "shop.oath", "--store", store]).exits(0);
        sandbox.oath(&["cache", "import", file, "--store", store]).exits(0).omits("imported 0");
        sandbox.oath(&["cache", "import", file, "--store", store]).exits(0).prints("imported 0");
        sandbox.oath(&["ls", "--store", store]).exits(0).omits("PROVEN");
    }
    let (imported, cold) = (calls("a"), calls("empty"));
    assert!(0 < imported && imported < cold, "{imported} calls, and {cold} with no plans");
    assert_eq!(calls("b"), imported);
}

/// Before 3.51.3, a checkpoint that raced a writer in another process could corrupt a database.
#[test]
fn the_bundled_sqlite_has_the_fix_for_wal_resets() {
    assert!(rusqlite::version_number() >= 3_051_003, "{}", rusqlite::version());
}
