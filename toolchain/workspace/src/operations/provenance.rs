//! `oath provenance`: reads the manifest in an executable, without running it.

use std::{
    fmt,
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use oath_compiler::Manifest;
use oath_kernel::lang::Hash;
use serde::Serialize;

use crate::{
    error::{Error, Result},
    output::Report,
};

/// Far more than any built program, and a bound on a file that never ends.
const MAX_BYTES: u64 = 512 << 20;

/// Show what a built executable says it was made from, without running it
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  oath provenance ./greet\n  oath provenance ./greet | sha256sum"
)]
pub struct Args {
    /// A file that `oath build` wrote
    pub file: PathBuf,
}

/// As text, this is exactly the bytes that `digest` covers.
#[derive(Debug, Serialize)]
pub struct Provenance {
    format: &'static str,
    digest: String,
    manifest: serde_json::Value,
    #[serde(skip)]
    text: String,
}

pub fn provenance(path: &Path) -> Result<Provenance> {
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

impl Report for Provenance {}

impl fmt::Display for Provenance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
