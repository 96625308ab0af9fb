//! A namespace changes hands, locally and through a registry.

use oath_kernel::lang::Hash;
use oath_registry::{Signed, Statement, Transfer};
use serde_json::{Value, json};

use crate::{
    run,
    sandbox::{Ran, Sandbox},
    server::{Credential, Server, WRITE_TOKEN, key, with_credentials},
};

fn public(seed: u8) -> String {
    key(seed).public().to_string()
}

/// The arguments of the tool, for a transfer of `team/*` from key 1 that `signers` have signed.
pub fn arguments(to: u8, attempt: u8, signers: [u8; 2]) -> Value {
    let statement = Statement::Transfer(Transfer {
        namespace: "team/*".to_owned(),
        from: key(1).public(),
        to: key(to).public(),
        authority_rev: 1.into(),
        attempt: Hash([attempt; 32]),
    });
    let [first, second] = signers.map(|seed| Signed::new(&statement, &key(seed)).unwrap());
    json!({
        "envelope": first.envelope(),
        "signature": first.signature,
        "recipient_signature": second.signature,
    })
}

/// `oath` runs a command line against one store or registry.
fn hand_over(sandbox: &Sandbox, oath: impl Fn(&str) -> Ran) {
    let publish = |seed: u8, name: &str| {
        sandbox.write("one.oath", format!("(defn team/{name} [] [] Int {seed})"));
        oath(&format!("publish one.oath --key {seed}.key"))
    };
    publish(3, "early").exits(0);
    oath("reserve team/* --key 1.key").exits(0);
    oath("reserve team/inner/* --key 1.key").exits(0);
    oath(&format!("delegate team/* --to {} --key 1.key", public(3))).exits(0);
    publish(1, "rule").exits(0);

    let offer = |seed: u8| oath(&format!("transfer team/* --to {} --key {seed}.key", public(2)));
    offer(3).exits(2).complains("team/* is held by");
    offer(1).exits(0).prints("oath transfer 'team/*' --accept transfer.offer");
    publish(2, "rule").exits(2);
    let accept =
        |seed: u8| oath(&format!("transfer team/* --accept transfer.offer --key {seed}.key"));
    accept(3).exits(1).complains("and this key is");
    oath("transfer other/* --accept transfer.offer --key 2.key")
        .exits(1)
        .complains("it offers team/*");
    accept(2)
        .exits(0)
        .prints(&format!("team/* is now held by {}", public(2)))
        .prints("1 delegate may no longer publish")
        .prints("team/early stays with the key that published it first")
        .prints("team/inner/* stays with its own holder");

    publish(2, "rule").exits(0);
    publish(1, "rule").exits(2);
    publish(3, "rule").exits(2);
    publish(2, "early").exits(2);

    // Back with its first holder, the namespace is still not open to the old offer.
    let back = oath("transfer team/* --key 2.key --recipient-key 1.key --json").exits(0).json();
    assert_eq!((&back["to"], &back["authority_rev"]), (&json!(public(1)), &json!("3")));
    accept(2).exits(2).complains("it is a replay");

    offer(1).exits(0);
    oath("transfer team/* --withdraw --key 1.key").exits(0);
    accept(2).exits(2).complains("an earlier state of the namespace");

    let audited = oath("audit --json").exits(0);
    assert_eq!(audited.column("transfers", "to"), [public(2), public(1)]);
    assert_eq!(audited.json()["namespaces"]["team/*"], public(1));
    oath("audit").prints("moved team/* from");
}

#[test]
fn a_namespace_changes_hands_in_the_local_store() {
    let sandbox = with_credentials(3);
    hand_over(&sandbox, |line| run(&sandbox, line));
}

#[test]
fn a_namespace_changes_hands_through_a_registry() {
    let sandbox = with_credentials(3);
    let server = Server::start(&sandbox, &["--public-reads"]);
    hand_over(&sandbox, |line| server.run(line));
}

#[test]
fn only_a_party_brings_a_transfer_and_only_with_both_signatures() {
    let sandbox = with_credentials(3);
    let server = Server::start(&sandbox, &[]);
    server.run("reserve team/* --key 1.key").exits(0);
    let journal = sandbox.read("served/log.jsonl");
    for (caller, signers, refusal) in [
        (Credential::Key(1), [1, 1], "the recipient has not signed"),
        (Credential::Key(2), [2, 2], "signature does not verify"),
        (Credential::Key(3), [1, 2], "signed by the key of one of its two parties"),
        (Credential::Token(WRITE_TOKEN), [1, 2], "signed by the key of one of its two parties"),
    ] {
        let said = server.call(&caller, "transfer", &arguments(2, 0, signers));
        assert!(said.contains(refusal), "{said}");
    }
    assert_eq!(sandbox.read("served/log.jsonl"), journal);
    assert_eq!(server.call(&Credential::Key(1), "transfer", &arguments(2, 0, [1, 2])), "ok");
}

#[test]
fn a_refused_transfer_is_journaled_once_and_never_takes_effect() {
    let sandbox = with_credentials(3);
    let server = Server::start(&sandbox, &["--public-reads"]);
    server.run("reserve team/* --key 1.key").exits(0);
    (0..5).for_each(|n| drop(server.run(&format!("reserve own{n}/* --key 2.key")).exits(0)));
    let send = |to, attempt| {
        server.call(&Credential::Key(1), "transfer", &arguments(to, attempt, [1, to]))
    };
    assert!(send(2, 0).contains("at most 5 namespaces"));
    server.run("transfer own0/* --key 2.key --recipient-key 3.key").exits(0);

    let journal = sandbox.read("served/log.jsonl");
    assert!(send(2, 0).contains("used this offer up") && send(3, 0).contains("used this offer up"));
    assert_eq!(sandbox.read("served/log.jsonl"), journal);
    assert_eq!(send(2, 1), "ok");
    let log = server.run("log team/* --json").exits(0);
    assert_eq!(log.column("entries", "status"), ["accepted", "rejected", "accepted"]);
    server.run("audit").exits(0);
}

#[test]
fn a_file_that_is_no_sound_offer_is_refused_and_none_is_overwritten() {
    let sandbox = with_credentials(1);
    run(&sandbox, "reserve team/* --key 1.key").exits(0);
    let offer = |flags: &str| run(&sandbox, &format!("transfer team/* --key 1.key --to {flags}"));
    offer(&public(1)).exits(1).complains("holds team/* already");
    offer(&format!("{} -o 2.key", public(2))).exits(1).complains("is not an offer");
    offer(&public(2)).exits(0);

    let text = sandbox.read("transfer.offer");
    let signature = serde_json::from_str::<Value>(&text).unwrap()["signature"].clone();
    let accept = |text: String| {
        sandbox.write("sent", text);
        run(&sandbox, "transfer team/* --accept sent --key 2.key")
    };
    accept(text.replace("offer/1", "offer/2")).exits(1).complains("newer than this oath reads");
    accept(text[..40].to_owned()).exits(1).complains("it is not an offer");
    accept(text.replace(signature.as_str().unwrap(), &key(1).sign(b"")))
        .exits(1)
        .complains("does not verify");
    accept(format!("\u{feff}{}", text.replace('\n', "\r\n"))).exits(0);
}

#[test]
fn the_handover_tour_goes_as_it_says() {
    Sandbox::new().tour("handover").prints("moved shop/* from");
}
