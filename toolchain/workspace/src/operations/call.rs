//! Makes a function ready to be called with JSON.

use oath_compiler::{Callable, Signature};

use super::build::refuse_falsified;
use crate::{
    codebase::Codebase,
    error::{Error, Result},
    job::Job,
};

pub use oath_compiler::{Failure, MAX_ARGUMENT_BYTES};

/// The signature of `name`, unless it or a function that it can call is falsified.
pub(super) fn signature(codebase: &Codebase, name: &str) -> Result<Signature> {
    codebase.callable(name)?;
    let signature = Signature::new(&codebase.program.env, &codebase.program.names, name)
        .map_err(|why| Error::Refused(format!("`{name}` cannot be called from outside: {why}")))?;
    refuse_falsified(codebase, name).map(|()| signature)
}

pub fn callable(job: &Job, name: &str) -> Result<Callable> {
    let codebase = Codebase::current(job)?;
    Ok(Callable::new(&codebase.program.env, signature(&codebase, name)?))
}
