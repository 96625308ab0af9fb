//! A `Str` field of the capability record: `api-key` is the variable `OATH_VALUE_API_KEY`.

use super::value::Value;

pub fn variable(field: &str) -> String {
    let plain = |c: char| if c.is_ascii_alphanumeric() { c.to_ascii_uppercase() } else { '_' };
    format!("OATH_VALUE_{}", field.chars().map(plain).collect::<String>())
}

pub fn supply(field: &str) -> Result<Value, String> {
    let variable = variable(field);
    // The standard error for bad UTF-8 quotes the value, which may be a secret.
    let value = std::env::var(&variable).ok().filter(|value| !value.is_empty());
    value.map(|value| Value::text(&value)).ok_or(format!("set {variable} to UTF-8 text"))
}
