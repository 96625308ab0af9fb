//! Who may move a name, and what an audit notices.

use oath_kernel::lang::Hash;
use oath_registry::{Delegation, Policy, Signed, Statement, Transfer, sign_entry};
use oath_store::journal::Entry;

use crate::{Book, key, reservation};

fn may(book: &Book, who: u8, name: &str) -> bool {
    book.ledger().may_bind(name, Some(key(who).public())).is_ok()
}

fn delegation(by: u8, to: u8, revokes: bool, scope: Option<&str>, revision: u64) -> Signed {
    let grant = Delegation {
        revokes,
        namespace: "a/*".to_owned(),
        subject: key(to).public(),
        scope: scope.map(str::to_owned),
        authority: key(by).public(),
        authority_rev: 1.into(),
        delegation_rev: Some(revision.into()),
        pubkey: key(by).public(),
    };
    Signed::new(&Statement::Delegate(grant), &key(by)).unwrap()
}

#[test]
fn a_reservation_is_first_come_and_takes_no_name_from_its_publisher() {
    let mut book = Book::default();
    book.publish(2, "a/b/old", 1, None);
    book.accept(&reservation(1, "a/b/*"));
    assert!(may(&book, 1, "a/b/new") && !may(&book, 2, "a/b/new") && may(&book, 2, "a/bc"));
    assert!(may(&book, 2, "a/b/old") && !may(&book, 1, "a/b/old"));
    assert_eq!(book.ledger().retained_under("a/b/*"), ["a/b/old"]);
    for taken in ["a/*", "a/b/*", "a/b/c/*", "key/*", "sys/x/*", "*", "x", "/*", "x*/*", "x//*"] {
        assert!(book.ledger().admits(&reservation(2, taken)).is_err(), "{taken}");
    }
    for free in ["a/b/c/*", "b/*", "c/*", "d/*"] {
        book.ledger().admits(&reservation(1, free)).unwrap();
        book.accept(&reservation(1, free));
    }
    assert!(
        book.ledger().admits(&reservation(1, "e/*")).unwrap_err().to_string().contains("at most 5")
    );
    assert!(book.faults().is_empty());
}

#[test]
fn a_delegate_publishes_within_its_scope_until_revoked_or_the_namespace_changes_hands() {
    let mut book = Book::default();
    book.accept(&reservation(1, "a/*"));
    book.accept(&delegation(1, 2, false, Some("a/in/*"), 0));
    assert!(may(&book, 2, "a/in/x") && !may(&book, 2, "a/out"));
    book.publish(2, "a/in/x", 1, None);
    let refused = [
        delegation(2, 3, false, None, 1),
        delegation(1, 1, false, None, 1),
        delegation(1, 3, false, None, 0),
        delegation(1, 3, true, None, 1),
        delegation(1, 3, false, Some("b/*"), 1),
        delegation(1, 2, false, Some("a/in/*"), 1),
    ];
    for signed in refused {
        assert!(book.ledger().admits(&signed).is_err(), "{:?}", signed.statement);
    }
    book.accept(&delegation(1, 2, true, None, 1));
    assert!(!may(&book, 2, "a/in/x") && may(&book, 1, "a/in/x"));

    book.accept(&delegation(1, 2, false, None, 2));
    let transfer = Statement::Transfer(Transfer {
        namespace: "a/*".to_owned(),
        from: key(1).public(),
        to: key(3).public(),
        authority_rev: 1.into(),
        attempt: Hash([9; 32]),
    });
    let [offer, consent] = [1, 3].map(|who| Signed::new(&transfer, &key(who)).unwrap());
    book.accept(&offer);
    assert!(!may(&book, 3, "a/x"));
    book.accept(&offer).other.insert("recipient_sig".into(), consent.signature.into());
    assert!(may(&book, 3, "a/x") && !may(&book, 1, "a/x") && !may(&book, 2, "a/x"));
    assert_eq!(book.faults(), ["the recipient has not signed"]);
}

#[test]
fn an_audit_notices_what_a_registry_should_not_have_written() {
    type Misdeed = fn(&mut Book);
    let misdeeds: [(&str, Misdeed); 10] = [
        ("did not sign", |book| book.publish(1, "a/x", 2, None).hash = "03".repeat(32)),
        ("did not sign", |book| book.publish(1, "b", 2, None).name = "c".into()),
        ("`prev`", |book| book.publish(1, "a/x", 2, None).prev.clear()),
        ("statement's signature", |book| {
            book.publish(1, "b", 2, None).other["author_sig"] = key(1).sign(b"").into()
        }),
        ("come together", |book| {
            book.publish(1, "b", 2, None).other.retain(|name, _| name != "author_sig")
        }),
        ("may not publish", |book| _ = book.publish(2, "a/y", 2, None)),
        ("only a signed", |book| book.publish(1, "a/y", 2, None).other.clear()),
        ("is held by", |book| _ = book.accept(&reservation(2, "a/b/*"))),
        ("replays", |book| {
            let old = book.publication(1, "a/x", 1, Some("MIT"));
            book.accept(&old);
            book.publish(1, "a/x", 1, Some("GPL-3.0-only"));
            assert!(book.ledger().require_unspent(&old).is_err());
            book.accept(&old);
        }),
        ("revision", |book| {
            let old = book.publication(1, "a/x", 3, None);
            book.publish(1, "a/x", 2, None);
            book.publish(1, "a/x", 1, None);
            book.accept(&old);
        }),
    ];
    for (complaint, misdeed) in misdeeds {
        let mut book = Book::default();
        book.accept(&reservation(1, "a/*"));
        book.publish(1, "a/x", 1, None);
        misdeed(&mut book);
        assert!(
            matches!(&book.faults()[..], [fault] if fault.contains(complaint)),
            "{complaint}: {:?}",
            book.faults()
        );
    }
}

#[test]
fn an_entry_signature_covers_all_but_what_the_store_assigns() {
    let mut entry = Entry { name: "x".into(), status: "blocked".into(), ..Entry::default() };
    sign_entry(&mut entry, &key(1));
    let public = key(1).public();
    let covered = format!(
        r#"{{"seq":0,"time":"","author":"","verifier":"","name":"x","status":"blocked","pubkey":"{public}"}}"#
    );
    assert_eq!(entry.other["sig"], key(1).sign(covered.as_bytes()));
    let mut book = Book::default();
    book.0.entries.push(Entry {
        seq: 1,
        time: "now".into(),
        applied_via: "none".into(),
        ..entry.clone()
    });
    book.0.entries.push(Entry { seq: 2, status: "accepted".into(), ..entry });
    assert_eq!(book.faults(), ["the entry's signature does not verify"]);
    assert_eq!(book.ledger().entry_signers[&public], 1);
}

#[test]
fn the_closest_rule_names_the_owner() {
    let rules = ["*", "a/*", "a/b/*", "a/b/c"].iter().zip(0..).map(
        |(pattern, n)| serde_json::json!({"names": [pattern], "owner_pubkey": key(n).public()}),
    );
    let file = serde_json::json!({"rules": rules.collect::<Vec<_>>()}).to_string();
    let policy = Policy::read(file.as_bytes()).unwrap();
    for (name, rule) in [("ab", 0), ("a/x", 1), ("a/b/x", 2), ("a/b/c", 3)] {
        assert_eq!(policy.demands(name).owner(), Some(key(rule).public()), "{name}");
    }
}
