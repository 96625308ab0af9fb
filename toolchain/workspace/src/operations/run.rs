//! Interprets a program as its executable would run.

use std::ffi::OsString;

use oath_compiler::{Exit, interpret};

use super::build::entry;
use crate::{codebase::Codebase, error::Result, job::Job};

pub fn run(job: &Job, name: &str, arguments: Vec<OsString>) -> Result<Exit> {
    let codebase = Codebase::current(job)?;
    Ok(interpret(&codebase.program.env, &entry(&codebase, name)?, arguments))
}
