//! The `hmac-sha256` primitive.

use hmac::{Hmac, Mac};
use sha2::Sha256;

use super::{error::Run, value::Value};

pub fn hmac_sha256(key: &Value, message: &Value) -> Run<Value> {
    let mac = Hmac::<Sha256>::new_from_slice(&key.to_bytes()?);
    let mac = mac.expect("HMAC takes a key of any length").chain_update(message.to_bytes()?);
    Ok(Value::bytes(&mac.finalize().into_bytes()))
}
