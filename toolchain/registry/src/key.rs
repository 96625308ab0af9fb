//! Ed25519 keys, with the format's rules for what counts as a signature.

use std::{fmt, str::FromStr};

use ed25519_dalek::{Signature, Signer, SigningKey, Verifier, VerifyingKey};
use serde::{Deserialize, Serialize};

use crate::{Refusal, Result, lowercase_hex, random, refuse};

/// Who signed. As text it is 64 lowercase hex digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct PublicKey([u8; 32]);

impl PublicKey {
    /// Whether `signature`, in hex, is this key's over `message`.
    pub fn signed(&self, message: &[u8], signature: &str) -> bool {
        let (Ok(key), Some(signature)) =
            (VerifyingKey::from_bytes(&self.0), lowercase_hex(signature))
        else {
            return false;
        };
        // The library's strict mode would also refuse an R of small order, which the format allows.
        let is_sound = !key.is_weak() && key.to_edwards().compress().0 == self.0;
        is_sound && key.verify(message, &Signature::from_bytes(&signature)).is_ok()
    }

    /// The first twelve digits.
    pub fn short(&self) -> String {
        hex::encode(&self.0[..6])
    }
}

impl fmt::Display for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}

impl FromStr for PublicKey {
    type Err = Refusal;

    fn from_str(text: &str) -> Result<Self> {
        lowercase_hex(text)
            .map_or(refuse("a public key is 64 lowercase hex digits"), |key| Ok(Self(key)))
    }
}

impl From<PublicKey> for String {
    fn from(key: PublicKey) -> Self {
        key.to_string()
    }
}

impl TryFrom<String> for PublicKey {
    type Error = Refusal;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

/// A key that signs. It has no `Debug`, so that it cannot reach a log.
#[derive(Clone)]
pub struct SecretKey(SigningKey);

impl SecretKey {
    /// A new key, from the operating system's randomness.
    pub fn generate() -> Result<Self> {
        Ok(Self(SigningKey::from_bytes(&random()?)))
    }

    /// Reads a key file: in hex, the seed, and optionally its public key.
    pub fn read(file: &[u8]) -> Result<Self> {
        let bytes = hex::decode(file.trim_ascii()).unwrap_or_default();
        match (bytes[..].try_into(), bytes[..].try_into()) {
            (Ok(seed), _) => Ok(Self(SigningKey::from_bytes(seed))),
            (_, Ok(pair)) => SigningKey::from_keypair_bytes(pair)
                .map_or(refuse("its halves do not belong together"), |key| Ok(Self(key))),
            _ => refuse("it is not 64 or 128 hex digits"),
        }
    }

    /// The key file's text.
    pub fn write(&self) -> String {
        hex::encode(self.0.to_keypair_bytes()) + "\n"
    }

    /// The half that may be shown.
    pub fn public(&self) -> PublicKey {
        PublicKey(self.0.verifying_key().to_bytes())
    }

    /// The signature over `message`, in hex.
    pub fn sign(&self, message: &[u8]) -> String {
        hex::encode(self.0.sign(message).to_bytes())
    }
}
