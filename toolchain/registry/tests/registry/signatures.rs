//! What counts as a signature, and as a statement.

use curve25519_dalek::{Scalar, constants::ED25519_BASEPOINT_COMPRESSED};
use ed25519_dalek::SigningKey;
use oath_registry::{PublicKey, SecretKey, Statement};
use sha2::{Digest, Sha512};

use crate::key;

const IDENTITY: &str = "0100000000000000000000000000000000000000000000000000000000000000";
/// The same point, with y = p + 1.
const IDENTITY_AGAIN: &str = "eeffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff7f";

/// A signature whose nonce is 0, which satisfies the equation however R spells the identity.
fn with_nonce_zero(r: &str) -> String {
    let secret = SigningKey::from_bytes(&[1; 32]);
    let hash =
        Sha512::new_with_prefix(hex::decode(r).unwrap()).chain_update(secret.verifying_key());
    let s = Scalar::from_hash(hash.chain_update("m")) * secret.to_scalar();
    format!("{r}{}", hex::encode(s.as_bytes()))
}

#[test]
fn only_canonical_signatures_by_sound_keys_verify_and_r_may_have_small_order() {
    let (public, signature) = (key(1).public(), key(1).sign(b"m"));
    assert!(public.signed(b"m", &signature));
    assert!(!public.signed(b"n", &signature) && !key(2).public().signed(b"m", &signature));
    assert!(!public.signed(b"m", &signature.to_uppercase()));
    assert!(public.signed(b"m", &with_nonce_zero(IDENTITY)));
    assert!(!public.signed(b"m", &with_nonce_zero(IDENTITY_AGAIN)));

    // S + L, written as S + (L - 1) + 1.
    let (mut bytes, mut carry) = (hex::decode(&signature).unwrap(), 1);
    for (byte, order) in bytes[32..].iter_mut().zip((-Scalar::ONE).to_bytes()) {
        let sum = u16::from(*byte) + u16::from(order) + carry;
        (*byte, carry) = (sum as u8, sum >> 8);
    }
    assert!(!public.signed(b"m", &hex::encode(bytes)));

    // For the identity as a key, R = B and S = 1 satisfy the equation over any message.
    let forgery = hex::encode(ED25519_BASEPOINT_COMPRESSED.0) + IDENTITY;
    assert!(!IDENTITY.parse::<PublicKey>().unwrap().signed(b"m", &forgery));
}

#[test]
fn a_key_file_holds_a_seed_or_a_matching_pair() {
    assert_eq!(SecretKey::read(key(1).write().as_bytes()).unwrap().public(), key(1).public());
    let mixed = format!("{:.64}{}", key(1).write(), key(2).public());
    assert!(SecretKey::read(mixed.as_bytes()).is_err() && SecretKey::read(b"abc").is_err());
}

#[test]
fn a_statement_has_one_spelling() {
    let (hash, author) = ("ab".repeat(32), key(1).public());
    let sound = format!(
        "oath-publish/2\nop=put\nname=a=b\nartifact={hash}\nparent={hash}\n\
         parent_rev=184467440737095516160\nauthor={author}\nlicense=MIT\n"
    );
    assert!(
        matches!(Statement::parse(&sound), Ok(Statement::Publish(found)) if found.name == "a=b")
    );
    assert!(Statement::parse(&sound.replace("/2", "/1").replace("license=MIT\n", "")).is_ok());
    let parent = format!("parent={hash}");
    let edits = [
        ("/2", "/3"),
        ("/2", "/1"),
        ("op=put", "op=get"),
        ("a=b", ""),
        ("a=b", "a\r"),
        ("abab", "ABAB"),
        ("rev=", "rev=0"),
        ("rev=", "rev=+"),
        (&parent, "parent=-"),
        ("MIT\n", "MIT"),
        ("MIT\n", "MIT\n\n"),
        ("op=put\nname=a=b", "name=a=b\nop=put"),
    ];
    for (old, new) in edits {
        assert!(Statement::parse(&sound.replace(old, new)).is_err(), "{old:?} as {new:?}");
    }
}
