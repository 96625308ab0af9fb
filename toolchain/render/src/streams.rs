//! Prints results on stdout, and everything else on stderr.

use std::{
    fmt::Display,
    io::{self, Write},
};

use oath_workspace::{Error, Result};

use crate::{Report, Status};

/// Prints a report in the format asked for.
pub fn emit(report: &impl Report, json: bool) -> Result<Status> {
    match json {
        true => {
            print(serde_json::to_string_pretty(report).expect("reports have string keys") + "\n")?
        }
        false => print(report.text())?,
    }
    report.complaints().iter().for_each(note);
    Ok(report.status())
}

/// Writes to stdout. A reader that has gone, as `head` does, is no error.
pub fn print(text: impl Display) -> Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(harmless(&text.to_string()).as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Error::Output(error)),
        _ => Ok(()),
    }
}

/// Writes a line to stderr. If that fails there is nowhere left to say so.
pub fn note(text: impl Display) {
    let _ = writeln!(io::stderr(), "{}", harmless(text.to_string().trim_end()));
}

/// `text` with every character escaped that could steer a terminal or reorder what it shows. All
/// output passes through here, and JSON keeps its value, since the escapes are JSON's own.
///
/// Lines stay lines, so a user's text that belongs on one line goes through `visible` first.
pub fn harmless(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        let reorders = matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        match reorders || c.is_control() && !matches!(c, '\n' | '\t') {
            true => shown += &format!("\\u{:04x}", u32::from(c)),
            false => shown.push(c),
        }
    }
    shown
}
