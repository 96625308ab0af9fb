//! Starts a program: resolves what it asks for, runs it, and says how it ended.

use std::ffi::OsString;

use super::{
    error::{Error, Run, raise},
    stack,
    value::Value,
};

const CANNOT_SUPPLY: u8 = 70;

/// How a program ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Exit {
    /// The exit status.
    pub status: u8,
    /// For stdout if the status is 0, and else for stderr. A line feed follows it.
    pub text: String,
}

impl From<Box<Error>> for Exit {
    fn from(error: Box<Error>) -> Self {
        let status = if matches!(*error, Error::Capability(_)) { CANNOT_SUPPLY } else { 1 };
        Self { status, text: format!("error: {error}") }
    }
}

/// Makes the value of the capability record's field of this name, or says why it cannot.
pub type Supply = fn(&str) -> Result<Value, String>;

/// Says that a capability cannot do what it is asked.
pub fn refuse<T>(message: &str) -> Run<T> {
    raise(Error::Capability(message.to_owned()))
}

/// The capability `field` as a function from text to text. A call that fails gives the empty text,
/// which bytes that are not UTF-8 must not pass for.
pub fn capability(field: &str, call: impl Fn(&str) -> Run<Option<Vec<u8>>> + 'static) -> Value {
    let not_text = format!("what `{field}` read is not UTF-8 text");
    Value::fun(move |argument| {
        // A request that has been given up on must have no further effect.
        stack::check_time()?;
        let bytes = call(&argument.to_text()?)?.unwrap_or_default();
        str::from_utf8(&bytes).map_or_else(|_| refuse(&not_text), |text| Ok(Value::text(text)))
    })
}

pub struct Launch {
    /// The fields of the capability record, if the entry takes one.
    pub record: Option<Vec<(&'static str, Supply)>>,
    pub entry: Box<dyn Fn() -> Run<Value> + Send + Sync>,
    pub arguments: Vec<OsString>,
}

impl Launch {
    /// The capability record, if the entry takes one.
    pub fn supply(&self) -> Run<Option<Value>> {
        let supply = |&(field, supply): &(&'static str, Supply)| match supply(field) {
            Ok(value) => Ok((field, value)),
            Err(why) => refuse(&format!("cannot supply `{field}`: {why}")),
        };
        let record = |fields: &Vec<_>| fields.iter().map(supply).collect::<Run<_>>();
        Ok(self.record.as_ref().map(record).transpose()?.map(Value::Record))
    }

    /// Applies the entry to what [`Self::supply`] gave, and to `input`.
    pub fn enter(&self, record: Option<&Value>, input: &Value) -> Run<Value> {
        let mut arguments = record.into_iter().chain([input]);
        arguments.try_fold((self.entry)()?, |function, argument| function.apply(argument))
    }

    /// Runs a command. If it `may_fail`, its result is one of two constructors and not bare text.
    pub fn command(self, may_fail: bool) -> Exit {
        let run = || {
            let record = self.supply()?;
            let texts = self.arguments.iter().map(|argument| argument.to_str().map(Value::text));
            let Some(texts) = texts.collect::<Option<Vec<_>>>() else {
                return Ok(Exit { status: 1, text: "error: an argument is not UTF-8".to_owned() });
            };
            let result = self.enter(record.as_ref(), &Value::list(texts.into_iter()))?;
            let (status, text) = match result.parts() {
                (0, [text]) if may_fail => (0, text),
                (1, [code, text]) if may_fail => (clamp(code), text),
                _ => (0, &result),
            };
            Ok(Exit { status, text: text.to_text()? })
        };
        stack::run(run).unwrap_or_else(Exit::from)
    }
}

fn clamp(code: &Value) -> u8 {
    match code {
        Value::Int(code) => (*code).clamp(1, 255) as u8,
        Value::Big(code) if code.sign() == num_bigint::Sign::Plus => 255,
        _ => 1,
    }
}

impl Exit {
    /// Prints the text and gives the status. A reader that has gone, as `head` does, is no error.
    pub fn print(&self) -> u8 {
        use std::io::{ErrorKind, Write, stderr, stdout};
        if self.status != 0 {
            let _ = writeln!(stderr(), "{}", self.text);
            return self.status;
        }
        match writeln!(stdout(), "{}", self.text) {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => {
                Self { status: 1, text: format!("error: cannot write the result: {error}") }.print()
            }
            _ => 0,
        }
    }
}
