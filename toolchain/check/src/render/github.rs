//! Workflow commands, which GitHub Actions shows at their file and line.

use oath_kernel::lang::Hash;

use super::{Level, visible};
use crate::Report;

/// A step shows this many annotations of each level, and drops the rest in silence.
const MOST_OF_A_LEVEL: usize = 10;
/// In UTF-16 units, as the runner counts.
const LONGEST_MESSAGE: usize = 4096;
const LONGEST_TITLE: usize = 255;

/// Gives a file's path from the top of its repository, or `None` if it is outside.
pub type Locate<'a> = &'a dyn Fn(&str) -> Option<String>;

/// Something to show at a place in the repository.
#[allow(missing_docs)]
pub struct Annotation {
    pub level: Level,
    pub file: Option<String>,
    pub line: Option<usize>,
    pub title: String,
    pub message: String,
}

impl Annotation {
    fn unplaced(level: Level, message: String) -> Self {
        Self { level, file: None, line: None, title: "oath check".to_owned(), message }
    }

    /// One command, on one line.
    fn command(&self) -> String {
        let property = |text, longest| data(text, longest).replace(':', "%3A").replace(',', "%2C");
        let place = self.file.as_ref().map(|file| {
            let line = self.line.map(|line| format!("line={line},")).unwrap_or_default();
            format!("file={},{line}", property(file, usize::MAX))
        });
        format!(
            "::{} {}title={}::{}\n",
            command_name(self.level),
            place.unwrap_or_default(),
            property(&self.title, LONGEST_TITLE),
            data(&self.message, LONGEST_MESSAGE)
        )
    }
}

fn command_name(level: Level) -> &'static str {
    match level {
        Level::Error => "error",
        Level::Warning => "warning",
        Level::Note => "notice",
    }
}

/// `text`, cut to `longest` and escaped.
fn data(text: &str, longest: usize) -> String {
    let mut text = Vec::from_iter(text.split('\n').map(visible)).join("\n");
    if text.encode_utf16().count() > longest {
        let mut length = 0;
        text.retain(|c| {
            length += c.len_utf16();
            length < longest
        });
        text.push('…');
    }
    text.replace('%', "%25").replace('\n', "%0A")
}

/// The commands for as many as a step shows. The last of a level counts any that do not fit.
pub fn annotations(all: &[Annotation]) -> String {
    let mut out = String::new();
    for level in [Level::Error, Level::Warning, Level::Note] {
        let mut these = Vec::from_iter(all.iter().filter(|it| it.level == level));
        let rest = (these.len() > MOST_OF_A_LEVEL).then(|| {
            let (rest, name) = (these.split_off(MOST_OF_A_LEVEL - 1).len(), command_name(level));
            Annotation::unplaced(level, format!("{rest} more {name}s are in this step's log"))
        });
        out.extend(these.into_iter().chain(&rest).map(Annotation::command));
    }
    out
}

/// The annotations, and then the text report with commands switched off, since it quotes users.
pub fn github(report: &Report, locate: Locate) -> String {
    let remarks = report.remarks().into_iter().map(|it| Annotation::unplaced(Level::Warning, it));
    let notices = report.notices().into_iter().map(|notice| Annotation {
        level: notice.level,
        file: notice.file.and_then(locate),
        line: notice.line,
        title: format!("{}: {}", notice.section.title(), notice.subject),
        message: notice.message(),
    });
    let out = annotations(&Vec::from_iter(remarks.chain(notices)));
    let text = report.to_string();
    // No text holds its own hash.
    let token = Hash::of(text.as_bytes());
    out + &format!("::stop-commands::{token}\n{text}::{token}::\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_text_is_cut_as_the_runner_counts_and_never_inside_an_escape() {
        assert_eq!(data("a%\nb", 4), "a%25%0Ab");
        assert_eq!(data("a%\nbc", 4), "a%25%0A…");
        assert_eq!(data("𝄞𝄞a", 4), "𝄞…");
    }
}
