//! The `emit` capability: appends a record to the file that `OATH_EMIT` names.

use std::{fs::OpenOptions, io::Write};

use super::{launch::capability, value::Value};

pub fn supply(_: &str) -> Result<Value, String> {
    let path = std::env::var_os("OATH_EMIT").filter(|path| !path.is_empty());
    let path = path.ok_or("set OATH_EMIT to the file that receives the records")?;
    let file = OpenOptions::new().create(true).append(true).open(&path);
    let file = file.map_err(|error| format!("cannot open {}: {error}", path.to_string_lossy()))?;
    // One write for each record keeps those of several processes apart.
    Ok(capability(move |record| {
        (&file).write_all(format!("{record}\n").as_bytes()).ok().map(|()| "ok".to_owned())
    }))
}
