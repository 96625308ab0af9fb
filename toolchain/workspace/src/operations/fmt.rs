//! Lays source files out in one way.

use std::path::PathBuf;

use oath_syntax::{Diagnostics, Source};
use serde::Serialize;

use crate::{error::Result, files, job::Job, paths::portable, project::own_files, sources};

#[derive(Clone, Debug, Default)]
pub struct Request {
    /// Files, or folders to search. None means the project's sources, and `-` is standard input.
    pub paths: Vec<PathBuf>,
    /// Whether to write nothing.
    pub check: bool,
}

#[derive(Debug, Serialize)]
pub struct Formatted {
    format: &'static str,
    pub check: bool,
    /// How many files were read.
    pub files: usize,
    /// Those that were not laid out.
    pub changed: Vec<String>,
    /// Standard input, laid out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
}

/// Changes no file unless all can be read.
pub fn fmt(job: &Job, Request { paths, check }: &Request) -> Result<Formatted> {
    let at = job.workspace.location();
    let paths = if paths.is_empty() {
        own_files(&at.sources(&at.rules()?))?
    } else {
        sources::files(paths)?
    };
    let (mut laid_out, mut errors) = (Vec::new(), Vec::new());
    for path in paths.iter().map(|path| path.strip_prefix(".").unwrap_or(path)) {
        let (name, bytes) = sources::bytes(path)?;
        match Source::new(name, &bytes).and_then(|source| Ok((source.formatted()?, source))) {
            Ok((text, source)) => laid_out.push((path, bytes, source, text)),
            Err(error) => errors.push(error),
        }
    }
    if let Some(errors) = Diagnostics::new(errors) {
        return Err(errors.into());
    }
    let (check, files) = (*check, laid_out.len());
    let mut done =
        Formatted { format: "oath-fmt/1", check, files, changed: Vec::new(), text: None };
    for (path, bytes, source, text) in laid_out {
        let is_changed = text != source.text();
        done.changed.extend(is_changed.then(|| portable(source.name())));
        if !check && !sources::is_file(source.name()) {
            done.text = Some(text);
        } else if !check && is_changed {
            files::rewrite_source(path, &saved_like(&bytes, &text))?;
        }
    }
    Ok(done)
}

/// `text` with the encoding, byte-order mark and line ends of the `old` file.
pub(super) fn saved_like(old: &[u8], text: &str) -> Vec<u8> {
    let encode = |text: &str| -> Vec<u8> {
        match old {
            [0xFF, 0xFE, ..] => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            [0xFE, 0xFF, ..] => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            _ => text.into(),
        }
    };
    let (mark, crlf) = (encode("\u{FEFF}"), encode("\r\n"));
    let line_end = if old.windows(crlf.len()).any(|bytes| bytes == crlf) { "\r\n" } else { "\n" };
    let mark = if old.starts_with(&mark) { mark } else { Vec::new() };
    [mark, encode(&text.replace('\n', line_end))].concat()
}
