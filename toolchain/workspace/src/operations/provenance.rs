//! Reads the manifest in an executable, a shared library or a crate, without running it.

use std::{fmt, fs::File, io::Read, path::Path};

use oath_compiler::Manifest;
use oath_kernel::lang::Hash;
use serde::Serialize;

use crate::error::{Error, Result};

/// Far more than any built program, and a bound on a file that never ends.
const MAX_BYTES: u64 = 512 << 20;

/// As text, this is exactly the bytes that `digest` covers.
#[derive(Debug, Serialize)]
pub struct Provenance {
    format: &'static str,
    pub digest: String,
    pub manifest: serde_json::Value,
    #[serde(skip)]
    pub text: String,
}

pub fn provenance(path: &Path) -> Result<Provenance> {
    let path = &if path.is_dir() { path.join(Manifest::FILE) } else { path.to_owned() };
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_BYTES).read_to_end(&mut bytes))
        .map_err(|source| Error::Read { path: path.to_owned(), source })?;
    let refused = |why: &dyn fmt::Display| Error::Refused(format!("{} {why}", path.display()));
    if bytes.len() as u64 == MAX_BYTES {
        return Err(refused(&"is too large to be a built program"));
    }
    let text = Manifest::find(&bytes).map_err(|why| refused(&why))?;
    Ok(Provenance {
        format: "oath-provenance-report/1",
        digest: Hash::of(text.as_bytes()).to_string(),
        manifest: serde_json::from_str(text).map_err(|why| refused(&why))?,
        text: text.to_owned(),
    })
}
