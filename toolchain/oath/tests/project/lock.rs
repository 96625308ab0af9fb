//! Locks that were forged, damaged or merged.

use serde_json::{Value, json};

use crate::{FALSE, LOCK, SHOP, locked, sandbox::Sandbox};

/// The rest of the first line that starts with `prefix`.
fn field<'a>(lock: &'a str, prefix: &str) -> &'a str {
    lock.lines().find_map(|line| line.trim().strip_prefix(prefix)).unwrap()
}

#[test]
fn a_lock_that_claims_a_false_property_proves_nothing() {
    // The plan is that of a true property, filed under the key of the false one.
    let honest = locked(&FALSE.replace("-1", "2"));
    let sandbox = Sandbox::new();
    sandbox.write("shop.oath", FALSE);
    sandbox.oath(&["check", "--update"]).exits(2);
    let (proven, refuted) = (honest.read(LOCK), sandbox.read(LOCK));
    let forged = ["body ", "code ", "meaning "].iter().fold(proven.clone(), |lock, name| {
        lock.replace(field(&proven, name), field(&refuted, name))
    });
    let mut env = oath_kernel::lang::Env::new();
    let (hash, _) = oath_syntax::load(FALSE, &mut env, &mut Default::default()).unwrap()[0];
    let claim =
        oath_kernel::proof::Claim::of_property(&env, hash, &env.func(&hash).unwrap().props[0]);
    sandbox.write(LOCK, forged.replace(field(&proven, "key "), &claim.unwrap().key().to_string()));
    sandbox
        .oath(&["check"])
        .exits(2)
        .prints("fee.positive  REFUTED, was proven")
        .prints("the lock's plan does not prove it");
    sandbox.oath(&["check", "--frozen"]).exits(2).prints("Lost proofs (1)").prints("0 proven");
}

#[test]
fn lemmas_that_rest_on_each_other_prove_nothing() {
    let sandbox = locked(SHOP);
    let lock = sandbox.read(LOCK);
    let blocks: Vec<_> = lock.split("\n\n").filter(|block| block.contains("\n  key ")).collect();
    for (block, other) in [(blocks[0], blocks[1]), (blocks[1], blocks[0])] {
        let mut plan: Value = serde_json::from_str(field(block, "plan ")).unwrap();
        plan["lemmas"].as_array_mut().unwrap().push(json!(field(other, "key ")));
        sandbox.edit(LOCK, field(block, "plan "), &plan.to_string());
    }
    sandbox.oath(&["check", "--frozen"]).exits(2).prints("Lost proofs (2)");
    sandbox.oath(&["check"]).exits(0).prints("wants updating");
}

#[test]
fn a_false_witness_refutes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("shop.oath", FALSE);
    sandbox.oath(&["check", "--update"]).exits(2);
    sandbox.edit("shop.oath", "-1", "2");
    sandbox.oath(&["check"]).exits(0).prints("fee.positive  PROVEN, was refuted");
}

#[test]
fn conflict_markers_are_refused_and_update_merges_them() {
    let sandbox = locked(SHOP);
    let lock = sandbox.read(LOCK);
    let hint = "  hint (prop helps [(n Int)] (<= 0 (clamp n)))\n";
    let conflict = format!("<<<<<<< ours\n||||||| base\n  junk\n=======\n{hint}>>>>>>> theirs\n");
    sandbox.write(LOCK, lock.replacen("  verdict", &format!("{conflict}  verdict"), 1));
    sandbox.oath(&["check"]).exits(1).complains("is a merge-conflict marker");
    sandbox.oath(&["check", "--update"]).exits(0);
    assert_eq!(sandbox.read(LOCK), lock.replacen("  verdict", &format!("{hint}  verdict"), 1));
    sandbox.edit(LOCK, "(clamp n)", "(gone n)");
    sandbox.oath(&["check"]).exits(0).prints("Unusable hints (1)");
}

#[test]
fn line_ends_and_byte_order_marks_do_not_matter() {
    let sandbox = locked(SHOP);
    let crlf = format!("\u{feff}{}", sandbox.read(LOCK).replace('\n', "\r\n"));
    let utf16: Vec<u8> = crlf.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [crlf.as_bytes(), &utf16] {
        sandbox.write(LOCK, bytes);
        sandbox.oath(&["check", "--frozen"]).exits(0).omits("lock");
    }
}

#[test]
fn an_unreadable_lock_is_explained_and_never_overwritten() {
    let sandbox = locked(SHOP);
    let lock = sandbox.read(LOCK);
    let cases = [
        (lock.replace("lock/2", "lock/3"), "oath-proofs-lock/3, is newer"),
        (lock[..lock.find("definition total").unwrap()].to_owned(), "cut short"),
        (lock.replace("  cost ", "  cost x"), "this `cost` cannot be read"),
        (String::new(), "not a proof lock"),
    ];
    for (text, message) in cases {
        sandbox.write(LOCK, &text);
        sandbox.oath(&["check"]).exits(1).complains(message);
        sandbox.oath(&["check", "--update"]).exits(1).complains(message);
        assert_eq!(sandbox.read(LOCK), text);
    }
    sandbox.write(LOCK, lock.replace("property double.grows", "property double.of-two"));
    sandbox.oath(&["check"]).exits(1).complains("listed twice");
    sandbox.oath(&["check", "--lock", "absent"]).exits(1).complains("there is no proof lock");
}

#[test]
fn branches_that_edit_neighbouring_definitions_merge_cleanly() {
    let sandbox = locked(SHOP);
    sandbox.write("base", sandbox.read(LOCK));
    let edits = [("(+ k k)", "(* 2 k)"), ("(if (< n 0) 0 n)", "(if (< n 1) 1 n)")];
    for (branch, (from, to)) in ["ours", "theirs"].into_iter().zip(edits) {
        sandbox.write("shop.oath", SHOP.replace(from, to));
        sandbox.write(LOCK, sandbox.read("base"));
        sandbox.oath(&["check", "--update"]).exits(0);
        sandbox.write(branch, sandbox.read(LOCK));
    }
    let merge = sandbox.command("git", &["merge-file", "-p", "ours", "base", "theirs"]).output();
    sandbox.write(LOCK, crate::Ran::from(merge.unwrap()).exits(0).out);
    sandbox.edit("shop.oath", edits[0].0, edits[0].1);
    sandbox.oath(&["check", "--frozen"]).exits(0).omits("lock");
}
