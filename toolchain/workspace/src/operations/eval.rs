//! Evaluates a closed expression.

use oath_kernel::lang::{self, FUEL};
use serde::Serialize;

use crate::{codebase::Codebase, error::Result, excerpt::Needs, job::Job};

#[derive(Debug, Serialize)]
pub struct Evaluated {
    format: &'static str,
    pub value: String,
    #[serde(rename = "type")]
    pub ty: String,
}

impl Evaluated {
    /// With lists and strings as they are typed.
    pub fn as_typed(&self) -> Self {
        Self { format: self.format, value: oath_syntax::as_typed(&self.value), ty: self.ty.clone() }
    }
}

pub fn eval(job: &Job, expression: &str) -> Result<Evaluated> {
    let reads = |it: &Codebase| {
        oath_syntax::declared_expression(expression, &it.program.env, &it.program.names).is_ok()
    };
    let codebase = &Codebase::around(job, expression, Needs::Code, reads)?;
    let program = &codebase.program;
    let (term, ty) =
        match oath_syntax::declared_expression(expression, &program.env, &program.names) {
            Ok(typed) => typed,
            // The expression may be right, and only use a name that could not be loaded.
            Err(diagnostic) => return codebase.require_whole().and(Err(diagnostic.into())),
        };
    let value = lang::eval(&program.env, &term, None, &[], FUEL)?;
    Ok(Evaluated {
        format: "oath-eval/1",
        value: program.printer().value_of(&value, &ty),
        ty: program.printer().declared(&ty),
    })
}
