//! The `emit` capability: appends a record to the file that `OATH_EMIT_PATH` or `OATH_EMIT` names.

use std::{
    ffi::OsStr,
    fs::{File, OpenOptions},
    io::{self, Write},
};

use super::{
    launch::{capability, refuse},
    value::Value,
};

fn open(path: &OsStr) -> io::Result<File> {
    OpenOptions::new().create(true).append(true).open(path)
}

pub fn supply(field: &str) -> Result<Value, String> {
    let mut paths = ["OATH_EMIT_PATH", "OATH_EMIT"].into_iter().filter_map(std::env::var_os);
    let path = paths.find(|path| !path.is_empty());
    let path = path.ok_or("set OATH_EMIT_PATH to the file that receives the records")?;
    let first = open(&path);
    let first =
        first.map_err(|error| format!("cannot open {}: {error}", path.to_string_lossy()))?;
    // A pipe stays open, or its reader would see it end. A file may be rotated between records.
    let stream = first.metadata().is_ok_and(|it| !it.is_file()).then_some(first);
    Ok(capability(field, move |record| {
        if record.contains(['\n', '\r']) {
            return refuse(
                "cannot `emit` a record that holds a line break, since it would pass as two",
            );
        }
        let sink = stream.as_ref().map_or_else(|| open(&path), File::try_clone);
        // One write for each record keeps those of several processes apart.
        let written = sink.and_then(|mut sink| sink.write_all(format!("{record}\n").as_bytes()));
        Ok(written.ok().map(|()| "ok".into()))
    }))
}
