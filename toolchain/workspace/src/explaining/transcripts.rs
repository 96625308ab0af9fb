//! Writes attempts as files that bare Z3 runs, each with the solver's reply beside it.

use std::{fmt::Write, fs, path::Path};

use oath_kernel::lang::Hash;
use oath_scheduler::{Answer, Transcript};

use super::Attempt;
use crate::{
    error::{Error, Result},
    files::{self, Kind},
};

/// The first line of every script, by which a later run knows the files that it may remove.
pub const HEADING: &str = "; oath-transcript/1: run it with `z3 FILE`. unsat closes the goal.";
const LONGEST_STEM: usize = 120;

pub fn make_folder(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).map_err(|source| Error::Write { path: folder.to_owned(), source })
}

pub fn reply(fresh: &Transcript) -> String {
    let mut text = String::new();
    let fault = if let Answer::Fault(words) = &fresh.answer { words.as_str() } else { "" };
    let parts = [
        ("stdout", &*fresh.stdout),
        ("stderr", &fresh.stderr),
        ("statistics", &fresh.statistics),
        ("fault", fault),
    ];
    for (title, part) in parts.into_iter().filter(|part| *part != ("fault", "")) {
        let _ = writeln!(text, "; {title}");
        part.lines().for_each(|line| text.extend([line, "\n"]));
    }
    text
}

/// Writes the attempts of the property `name`, and removes those of an earlier, longer search.
pub fn write(folder: &Path, name: &str, attempts: &mut [Attempt]) -> Result<()> {
    let stem = stem(name);
    let path = |at: usize, extension| folder.join(format!("{stem}.{:03}.{extension}", at + 1));
    for (at, attempt) in attempts.iter_mut().enumerate() {
        let reply = attempt.reply.as_deref().unwrap_or("; interrupted\n");
        files::write(&path(at, "smt2"), Kind::Goal, &attempt.script)?;
        files::write(&path(at, "out"), Kind::Reply, reply)?;
        attempt.transcript = Some(path(at, "smt2").display().to_string());
    }
    let is_ours = |at: &usize| {
        fs::read(path(*at, "smt2")).is_ok_and(|text| text.starts_with(HEADING.as_bytes()))
    };
    for at in (attempts.len()..).take_while(is_ours) {
        let stale = path(at, "smt2");
        fs::remove_file(&stale).map_err(|source| Error::Write { path: stale, source })?;
        if files::require_writable(&path(at, "out"), Kind::Reply).is_ok() {
            fs::remove_file(path(at, "out")).ok();
        }
    }
    Ok(())
}

/// A name may hold anything, so one that is no plain file name is told apart by its hash.
fn stem(name: &str) -> String {
    let plain = |c: char| if c.is_ascii_alphanumeric() || "-_.".contains(c) { c } else { '_' };
    let stem: String = name.chars().map(plain).take(LONGEST_STEM).collect();
    match stem.trim_start_matches(['.', '-']) {
        stem if stem == name => stem.to_owned(),
        stem => format!("{stem}+{}", Hash::of(name.as_bytes()).short()),
    }
}
