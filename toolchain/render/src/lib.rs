//! Prints results on stdout, and everything else on stderr.

use std::{
    fmt::{self, Display},
    io::{self, Write},
    process::ExitCode,
    time::Duration,
};

use indicatif::{ProgressBar, ProgressStyle};
pub use oath_check::render::visible;
use serde::Serialize;

use crate::error::{Error, Result};

/// How a command ended. Of two, the greater is the one to report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    /// All is well.
    Fine,
    /// The job was done, and found something false or forbidden.
    Found,
    /// The job could not be done.
    Failed,
    /// A program was run, and ended with this status.
    Program(u8),
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(match status {
            Status::Fine => 0,
            Status::Failed => 1,
            Status::Found => 2,
            Status::Program(status) => status,
        })
    }
}

/// The result of a command: JSON by [`Serialize`], and text for people by [`Display`].
pub trait Report: Serialize + Display {
    fn status(&self) -> Status {
        Status::Fine
    }

    /// What belongs on stderr after the result, in either format.
    fn complaints(&self) -> Vec<String> {
        Vec::new()
    }
}

/// Prints a report in the format asked for.
pub fn emit(report: &impl Report, json: bool) -> Result<Status> {
    match json {
        true => {
            print(serde_json::to_string_pretty(report).expect("reports have string keys") + "\n")?
        }
        false => print(report)?,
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
/// Lines stay lines, so a user's text that belongs on one line goes through [`visible`] first.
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

/// A bar on stderr that shows only on a terminal, and clears itself when dropped.
pub fn progress_bar(verb: &'static str, total: usize) -> ProgressBar {
    let style =
        ProgressStyle::with_template("{prefix} [{bar:24}] {pos}/{len} {elapsed} {wide_msg}");
    let bar = ProgressBar::new(total as u64)
        .with_style(style.expect("the template is well formed").progress_chars("=> "))
        .with_prefix(verb);
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(200));
    }
    bar
}

/// A number with its noun: `Count(1, "property", "properties")`.
pub struct Count(pub usize, pub &'static str, pub &'static str);

impl Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.0, if self.0 == 1 { self.1 } else { self.2 })
    }
}

/// `text` as one word of a shell command.
pub fn shell_word(text: &str) -> String {
    shlex::try_quote(&visible(text)).expect("NUL was escaped").into_owned()
}

/// `text` as the last word of a command, where it must not be taken for a flag.
pub fn shell_operand(text: &str) -> String {
    format!("{}{}", if text.starts_with('-') { "-- " } else { "" }, shell_word(text))
}

/// The width of a column that fits most of `cells`; one very long cell does not widen every row.
pub fn column_width<'a>(cells: impl Iterator<Item = &'a str>) -> usize {
    cells.map(|cell| cell.chars().count()).filter(|&width| width <= 32).max().unwrap_or(0)
}
