//! `oath eval`: evaluates a closed expression.

use std::fmt;

use oath_kernel::lang::{self, FUEL};
use serde::Serialize;

use crate::{codebase::Codebase, error::Result, output::Report};

/// Evaluate an expression over the stored definitions
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  oath eval '(+ 1 2)'\n  oath eval '(reverse (list 1 2 3))'")]
pub struct Args {
    /// The expression, quoted so that the shell passes it as one argument
    #[arg(allow_hyphen_values = true)]
    pub expression: String,
}

#[derive(Debug, Serialize)]
pub struct Evaluated {
    format: &'static str,
    pub value: String,
    #[serde(rename = "type")]
    pub ty: String,
}

pub fn eval(codebase: &Codebase, expression: &str) -> Result<Evaluated> {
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

impl Report for Evaluated {}

impl fmt::Display for Evaluated {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{} : {}", self.value, self.ty)
    }
}
