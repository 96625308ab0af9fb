//! `oath call`.

use std::{
    ffi::OsString,
    io::{self, BufRead, IsTerminal, Read, Write},
};

use oath_render::{Status, harmless, note, print};
use oath_workspace::{
    Error, Result,
    operations::call::{Failure, MAX_ARGUMENT_BYTES, callable},
};

use crate::call::Call;

/// Call a function with JSON arguments, and print its result as JSON
#[derive(Debug, clap::Args)]
#[command(after_help = r#"Examples:
  oath call fee '{"amount": 10000}'
  oath call fee < amounts.jsonl
  oath call fee --schema"#)]
pub struct Args {
    /// A function that takes and gives plain data
    pub name: String,
    /// An object with a member for each parameter [default: one from each line of standard input]
    #[arg(value_name = "JSON")]
    pub arguments: Option<OsString>,
    /// Print the JSON Schema of the arguments and the result, and call nothing
    #[arg(long, conflicts_with = "arguments")]
    pub schema: bool,
}

pub fn run(args: Args, call: Call) -> Result<Status> {
    let function = call.run(|job| callable(job, &args.name))?;
    if args.schema {
        return print(format_args!("{:#}\n", function.schema())).map(|()| Status::Fine);
    }
    let Some(arguments) = args.arguments else { return answer_lines(|line| function.call(line)) };
    let answer = function.call(arguments.as_encoded_bytes());
    match (&answer, call.json) {
        (_, true) => print(format_args!("{{\"format\":\"oath-call/1\",{}}}\n", member(&answer)))?,
        (Ok(result), false) => print(format_args!("{result}\n"))?,
        (Err(failure), false) => note(format_args!("error: {failure}")),
    }
    Ok(if answer.is_ok() { Status::Fine } else { Status::Failed })
}

/// A result is wrapped, so that no record can pass for an error.
fn member(answer: &std::result::Result<String, Failure>) -> String {
    match answer {
        Ok(result) => format!(r#""result":{result}"#),
        Err(failure) => format!(r#""error":{}"#, failure.json()),
    }
}

/// Each answer is written before the next line is read, so a caller can keep one process for all.
fn answer_lines(call: impl Fn(&[u8]) -> std::result::Result<String, Failure>) -> Result<Status> {
    let (mut input, mut status) = (io::stdin().lock(), Status::Fine);
    if input.is_terminal() {
        note("reading one JSON object from each line; Ctrl-D ends");
    }
    for number in 1.. {
        let line = next_line(&mut input);
        let line = line.map_err(|source| Error::Read { path: "standard input".into(), source })?;
        if line.is_empty() {
            break;
        }
        if number == 1 && matches!(line[..], [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) {
            return Err(Error::Refused("standard input is UTF-16; save it as UTF-8".to_owned()));
        }
        let text = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii_end();
        let answer = match text {
            // What was cut from a long line may have been anything.
            _ if line.len() > MAX_ARGUMENT_BYTES + 2 => call(&line),
            [] => continue,
            _ => call(text),
        };
        let mut reply = member(&answer);
        if answer.is_err() {
            status = Status::Failed;
            reply += &format!(r#","line":{number}"#);
        }
        match writeln!(io::stdout(), "{{{}}}", harmless(&reply)) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => break,
            written => written.map_err(Error::Output)?,
        }
    }
    Ok(status)
}

/// Of a line past the limit, only enough is kept to show that. At the end it is empty.
fn next_line(input: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let (mut line, most) = (Vec::new(), MAX_ARGUMENT_BYTES + 3);
    input.take(most as u64).read_until(b'\n', &mut line)?;
    if line.len() == most && !line.ends_with(b"\n") {
        input.skip_until(b'\n')?;
    }
    Ok(line)
}
