//! One call with JSON in and JSON out, for `oath call` and for C alike.

use std::fmt;

use super::{
    error::{Error, Run},
    json_in,
    json_out::{self, quoted},
    shape::Interface,
    stack,
    value::Value,
};

/// The most JSON that one call reads. A character of a `Str` takes 64 bytes of memory.
pub const MAX_ARGUMENT_BYTES: usize = 16 << 20;

/// Why a call has no result.
#[derive(Debug, PartialEq, Eq)]
pub enum Failure {
    /// The function was not run.
    Argument {
        /// Where the fault is, as JSONPath writes it.
        path: String,
        /// What the fault is.
        message: String,
    },
    /// The function was run, and raised this.
    Raised(Error),
}

impl Failure {
    /// A fault in the arguments as a whole.
    pub fn unreadable(message: &str) -> Self {
        Self::Argument { path: "$".to_owned(), message: message.to_owned() }
    }

    /// An object with `kind`, `message` and, for an argument, `path`.
    pub fn json(&self) -> String {
        match self {
            Self::Argument { path, message } => {
                let (path, message) = (quoted(path), quoted(message));
                format!(r#"{{"kind":"argument","path":{path},"message":{message}}}"#)
            }
            Self::Raised(error) => {
                format!(r#"{{"kind":"raised","message":{}}}"#, quoted(&error.to_string()))
            }
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Argument { path, message } if path == "$" => f.write_str(message),
            Self::Argument { path, message } => write!(f, "at {path}: {message}"),
            Self::Raised(error) => error.fmt(f),
        }
    }
}

/// The JSON of what the value that `function` makes gives for the arguments in `json`.
pub fn answer(
    interface: &Interface,
    function: &dyn Fn() -> Run<Value>,
    json: &[u8],
) -> Result<String, Failure> {
    if json.len() > MAX_ARGUMENT_BYTES {
        return Err(Failure::unreadable("the arguments are more than 16 MiB of JSON"));
    }
    let text = str::from_utf8(json).map_err(|_| Failure::unreadable("this is not UTF-8 text"))?;
    let call = || match json_in::arguments(interface, text) {
        Ok(arguments) => {
            let result =
                arguments.iter().try_fold(function()?, |function, it| function.apply(it))?;
            json_out::result(interface, &result).map(Ok)
        }
        Err(wrong) => Ok(Err(Failure::Argument { path: wrong.path(), message: wrong.message })),
    };
    stack::run(call).unwrap_or_else(|error| Err(Failure::Raised(*error)))
}
