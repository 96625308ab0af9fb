//! Why an operation could not do its job.

use std::{
    collections::BTreeSet,
    io,
    path::{Path, PathBuf},
};

use oath_kernel::lang::EvalError;
use oath_syntax::{Diagnostic, Diagnostics};

use crate::words::visible;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}{next}", next = if matches!(.0, oath_store::Error::Damaged { .. }) { SEE_DOCTOR } else { "" })]
    Store(#[from] oath_store::Error),
    /// The command needs a part of the store that is damaged.
    #[error("the store is damaged: {0}{SEE_DOCTOR}")]
    Damaged(String),
    #[error("there is no store at {}; `oath put FILE` creates one", shown(.0))]
    NoStore(PathBuf),
    #[error(transparent)]
    Source(#[from] Diagnostics),
    #[error("cannot read {}: {source}", shown(path))]
    Read { path: PathBuf, source: io::Error },
    #[error("cannot write {}: {source}", shown(path))]
    Write { path: PathBuf, source: io::Error },
    #[error("there is no proof lock at {}; `oath check --update` writes one", shown(.0))]
    NoLock(PathBuf),
    #[error("cannot use {}: {problem}", shown(path))]
    Lock { path: PathBuf, problem: oath_check::lock::Error },
    #[error("cannot merge the reports: {0}")]
    Shards(#[from] oath_check::shard::Error),
    #[error("there is no home folder for the cache; name one with --cache")]
    NoCacheFolder,
    #[error("interrupted, or out of time or memory, before there was a result")]
    Interrupted,
    #[error("there are no .oath files in {}", shown(.0))]
    NoSources(PathBuf),
    #[error("there is no {what} called `{}`{}", visible(name), guesses(nearest))]
    Unknown { what: &'static str, name: String, nearest: Vec<String> },
    /// The request makes no sense for these definitions, or its input is bad.
    #[error("{0}")]
    Refused(String),
    /// The request was understood, and is not allowed.
    #[error("{0}")]
    Forbidden(String),
    #[error(transparent)]
    Solver(#[from] oath_scheduler::Error),
    #[error(transparent)]
    Eval(#[from] EvalError),
    #[error("cannot write the result: {0}")]
    Output(io::Error),
    #[error("cannot start a thread or handle signals: {0}")]
    System(io::Error),
}

const MOST_GUESSES: usize = 5;

fn guesses(names: &[String]) -> String {
    match names {
        [] => String::new(),
        _ => format!("; did you mean `{}`?", names.join("` or `")),
    }
}

pub const SEE_DOCTOR: &str = "\n  next: oath doctor";

fn shown(path: &Path) -> String {
    visible(&path.to_string_lossy())
}

impl From<Diagnostic> for Error {
    fn from(only: Diagnostic) -> Self {
        Self::Source(only.into())
    }
}

impl Error {
    /// Says that `name` is not among `known`, and guesses what was meant.
    pub fn unknown(
        what: &'static str,
        name: &str,
        known: impl Iterator<Item = impl AsRef<str>>,
    ) -> Self {
        let allowed = (name.chars().count() / 3).min(3);
        let distance =
            |known: &str| strsim::osa_distance(&name.to_lowercase(), &known.to_lowercase());
        let is_in_module =
            |known: &str| known.strip_suffix(name).is_some_and(|it| it.ends_with('/'));
        let distance = |known: &str| if is_in_module(known) { 0 } else { distance(known) };
        let near = known
            .filter(|it| {
                it.as_ref().len().abs_diff(name.len()) <= allowed || is_in_module(it.as_ref())
            })
            .map(|known| (distance(known.as_ref()), known.as_ref().to_owned()))
            .filter(|(distance, _)| *distance <= allowed);
        let mut near = BTreeSet::from_iter(near).into_iter().map(|(_, name)| name);
        let mut nearest = Vec::from_iter(near.next());
        // No module has a better claim to a word than another.
        nearest.extend(near.filter(|other| is_in_module(other)).take(MOST_GUESSES - 1));
        Self::Unknown { what, name: name.to_owned(), nearest }
    }
}
