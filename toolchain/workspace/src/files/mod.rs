//! Reads and writes the files that are not source and not in a store.

mod kind;
mod write;

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
    time::Duration,
};

use oath_compiler::http;

use crate::error::{Error, Result};

pub use kind::Kind;
pub use write::{require_writable, rewrite_source, write};

const DOWNLOAD_TIME: Duration = Duration::from_secs(120);

/// Up to one byte more than `limit`, which is enough for the caller to refuse it.
pub fn read(path: &Path, limit: usize) -> Result<Vec<u8>> {
    read_at_most(path, limit + 1).map_err(|source| Error::Read { path: path.to_owned(), source })
}

/// Whether the file at `path` is an earlier output of `kind`.
pub fn holds(path: &Path, kind: Kind) -> bool {
    path.metadata().is_ok_and(|it| it.len() > 0) && kind.may_replace(path).unwrap_or(false)
}

fn read_at_most(path: &Path, limit: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(limit as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Like [`read`], for an HTTP or HTTPS address.
pub fn download(url: &str, limit: usize) -> Result<Vec<u8>> {
    let failed =
        |why: String| Error::Refused(format!("cannot fetch {}: {why}", without_secrets(url)));
    // A redirect must not take a secure download to plain HTTP.
    let agent = ureq::Agent::config_builder().https_only(url.starts_with("https:")).build().into();
    let response = http::get(&agent, url, DOWNLOAD_TIME).map_err(|why| failed(why.to_string()))?;
    let (mut body, mut bytes) =
        (response.into_body().into_reader().take(limit as u64 + 1), Vec::new());
    body.read_to_end(&mut bytes).map_err(|error| failed(error.to_string()))?;
    Ok(bytes)
}

/// `url` without the password or query that may grant access, since a journal is for ever.
pub fn without_secrets(url: &str) -> String {
    let url = url.split(['?', '#']).next().unwrap_or_default();
    let Some((scheme, rest)) = url.split_once("://") else { return url.to_owned() };
    let authority = rest.split('/').next().unwrap_or_default();
    format!("{scheme}://{}", &rest[authority.rfind('@').map_or(0, |at| at + 1)..])
}

/// The folder that holds `path`.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
