//! The `readfile` capability: the text of a file.

use super::{launch::capability, value::Value};

pub fn supply(field: &str) -> Result<Value, String> {
    Ok(capability(field, |path| Ok(std::fs::read(path).ok())))
}
