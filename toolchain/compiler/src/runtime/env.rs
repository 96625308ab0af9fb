//! The `env` capability: the value of an environment variable.

use super::{launch::capability, value::Value};

pub fn supply(field: &str) -> Result<Value, String> {
    Ok(capability(field, |name| Some(std::env::var_os(name)?.into_encoded_bytes())))
}
