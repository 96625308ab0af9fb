//! The `env` capability: the value of an environment variable.

use super::{launch::capability, value::Value};

pub fn supply(_: &str) -> Result<Value, String> {
    Ok(capability(|name| std::env::var(name).ok()))
}
