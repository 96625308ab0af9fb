//! Proves the properties of Oath programs.
//!
//! The library offers the command line as one function, [`run`].

mod call;
mod cli;
mod commands;
mod flags;
mod help;
mod remote;
mod signals;
mod terminal;

use std::{ffi::OsString, process::ExitCode, thread};

use oath_kernel::lang::STACK_BYTES;
use oath_render::{Status, note};

/// Runs the `oath` command line. The first argument is the program's name.
///
/// Results go to this process's stdout and progress to its stderr. `prove` takes over SIGINT and
/// SIGTERM for the rest of the process's life. The status is 0 if all is well, 1 if the job could
/// not be done, and 2 if it found something false.
///
/// ```
/// let status = oath::run(["oath", "eval", "(+ 1 2)"]);
/// assert_eq!(status, std::process::ExitCode::SUCCESS);
/// ```
pub fn run(args: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
    let args = args.into_iter().map(Into::into).collect();
    let status = match thread::Builder::new().stack_size(STACK_BYTES).spawn(|| cli::run(args)) {
        Ok(thread) => thread.join().unwrap_or(Status::Failed),
        Err(error) => {
            note(format_args!("error: cannot reserve {} MiB of stack: {error}", STACK_BYTES >> 20));
            Status::Failed
        }
    };
    status.into()
}
