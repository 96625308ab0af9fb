//! `oath run`: interprets a program as its executable would run.

use std::ffi::OsString;

use oath_compiler::interpret;
use serde_json::json;

use super::build::entry;
use crate::{
    codebase::Codebase,
    error::Result,
    output::{Status, print},
};

/// Run a program without compiling it
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  oath run greet -- world")]
pub struct Args {
    /// A function of type (-> (List Str) Str), optionally with a record of capabilities first
    pub name: String,
    /// The program's arguments
    #[arg(last = true, value_name = "ARGS")]
    pub arguments: Vec<OsString>,
}

pub fn run(codebase: &Codebase, args: Args, json: bool) -> Result<Status> {
    let exit = interpret(&codebase.program.env, &entry(codebase, &args.name)?, args.arguments);
    if !json {
        return Ok(Status::Program(exit.print()));
    }
    let report = json!({"format": "oath-run/1", "status": exit.status, "output": exit.text});
    print(format_args!("{report:#}\n")).map(|()| Status::Program(exit.status))
}
