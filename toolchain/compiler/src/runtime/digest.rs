//! The `hmac-sha256` primitive.

use hmac::{Hmac, Mac};
use sha2::Sha256;

use super::{prim::bytes, value::Value};

pub fn hmac_sha256(key: &Value, message: &Value) -> Value {
    let mac = Hmac::<Sha256>::new_from_slice(&bytes(key)).expect("HMAC takes a key of any length");
    let digest = mac.chain_update(bytes(message)).finalize().into_bytes();
    Value::chain(1, digest.iter().map(|byte| Value::Int((*byte).into())), Value::Unit(0))
}
