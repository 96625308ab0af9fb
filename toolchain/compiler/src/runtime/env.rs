//! The `env` capability: the value of an environment variable.

use super::{launch::capability, value::Value};

pub fn supply(field: &str) -> Result<Value, String> {
    Ok(capability(field, |name| Ok(std::env::var_os(name).map(|it| it.into_encoded_bytes()))))
}
