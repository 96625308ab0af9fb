//! `oath fmt`.

use std::{io::Write, path::PathBuf};

use oath_render::{Status, emit};
use oath_workspace::{
    Error, Result,
    operations::fmt::{Request, fmt},
};

use crate::call::Call;

/// Lay source files out in one way, keeping comments and hashes
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  oath fmt\n  oath fmt --check src/")]
pub struct Args {
    /// Files, folders to search for .oath files, or - to filter standard input [default: the project's sources]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Change nothing, and exit with 2 if a file would change
    #[arg(long)]
    pub check: bool,
}

pub fn run(Args { paths, check }: Args, call: Call) -> Result<Status> {
    let formatted = call.run(|job| fmt(job, &Request { paths, check }))?;
    match formatted.text.as_ref().filter(|_| !call.json) {
        // An editor takes this text back, and escaping a character in a string would change a hash.
        Some(text) => std::io::stdout()
            .write_all(text.as_bytes())
            .map(|()| Status::Fine)
            .map_err(Error::Output),
        None => emit(&formatted, call.json),
    }
}
