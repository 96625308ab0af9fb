//! The workspace's results as text, JSON and exit statuses, for every front end to share.
//! Internal to oath, with no stable interface.

mod assumptions;
mod audit;
mod author_loop;
mod build;
mod cache;
mod check;
mod clone;
mod columns;
mod context;
mod cross;
mod dependents;
mod diff;
mod doctor;
mod eval;
mod evidence;
mod export;
mod find;
mod formatted;
mod get;
mod hint;
mod hydrate;
mod import;
mod init;
mod keep_spec;
mod keygen;
mod ledger;
mod license;
mod log;
mod ls;
mod mutate;
mod namespace;
mod note;
mod prove;
mod prove_worker;
mod provenance;
mod publish;
mod put;
mod resolve;
mod smt;
mod streams;
mod verdict;
mod verify;
mod waive;
mod why;
mod zone;

use std::{
    fmt::{self, Display},
    process::ExitCode,
};

use oath_workspace::Error;
use serde::Serialize;

pub use streams::{emit, harmless, note, print};

/// How a command ended. Of two, the greater is the one to report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    /// All is well.
    Fine,
    /// The job was done, and found something false or forbidden.
    Found,
    /// The job could not be done.
    Failed,
    /// A program was run, and ended with this status.
    Program(u8),
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(match status {
            Status::Fine => 0,
            Status::Failed => 1,
            Status::Found => 2,
            Status::Program(status) => status,
        })
    }
}

impl From<&Error> for Status {
    fn from(error: &Error) -> Self {
        if matches!(error, Error::Forbidden(_)) { Self::Found } else { Self::Failed }
    }
}

/// A result, or a part of one, as people read it.
pub trait Text {
    /// Writes whole lines.
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result;

    /// What [`Self::write`] writes.
    fn text(&self) -> impl Display {
        struct Shown<'a, T: ?Sized>(&'a T);
        impl<T: Text + ?Sized> Display for Shown<'_, T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.write(f)
            }
        }
        Shown(self)
    }
}

/// The result of a command: JSON by [`Serialize`], and text for people by [`Text`].
pub trait Report: Serialize + Text {
    /// How the command ended.
    fn status(&self) -> Status {
        Status::Fine
    }

    /// What belongs on stderr after the result, in either format.
    fn complaints(&self) -> Vec<String> {
        Vec::new()
    }
}
