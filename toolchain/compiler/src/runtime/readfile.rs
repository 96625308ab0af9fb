//! The `readfile` capability: the text of a file.

use super::{launch::capability, value::Value};

pub fn supply(_: &str) -> Result<Value, String> {
    Ok(capability(|path| std::fs::read_to_string(path).ok()))
}
