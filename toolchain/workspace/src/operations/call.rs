//! Makes a function ready to be called with JSON.

use oath_compiler::{Callable, Signature};
use oath_syntax::library::PREFIX;

use super::build::refuse_falsified;
use crate::{
    codebase::Codebase,
    error::{Error, Result},
    job::Job,
    program::Program,
};

pub use oath_compiler::{Failure, MAX_ARGUMENT_BYTES};

/// The signature of `name`, unless it or a function that it can call is falsified.
pub(super) fn signature(codebase: &Codebase, name: &str) -> Result<Signature> {
    codebase.callable(name)?;
    let signature = signature_in(&codebase.program, name)?;
    refuse_falsified(codebase, name).map(|()| signature)
}

fn signature_in(program: &Program, name: &str) -> Result<Signature> {
    Signature::new(&program.env, &program.names, name)
        .map_err(|why| Error::Refused(format!("`{name}` cannot be called from outside: {why}")))
}

pub fn callable(job: &Job, name: &str) -> Result<Callable> {
    let codebase = Codebase::current(job)?;
    if name.starts_with(PREFIX) {
        let library = Program::default().with_library();
        if codebase.built_in(&library, name).transpose()?.is_some() {
            return Ok(Callable::new(&library.env, signature_in(&library, name)?));
        }
    }
    Ok(Callable::new(&codebase.program.env, signature(&codebase, name)?))
}
