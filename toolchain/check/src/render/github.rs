//! Workflow commands, which GitHub Actions shows at their file and line.

use oath_kernel::lang::Hash;

use super::{Level, visible};
use crate::Report;

/// One command, on one line.
pub fn annotation(
    level: Level,
    file: Option<&str>,
    line: Option<usize>,
    title: &str,
    message: &str,
) -> String {
    let data = |text: &str| {
        Vec::from_iter(text.split('\n').map(|line| visible(line).replace('%', "%25"))).join("%0A")
    };
    let value = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let command = match level {
        Level::Error => "error",
        Level::Warning => "warning",
        Level::Note => "notice",
    };
    let file = file.map(|file| format!("file={},", value(file))).unwrap_or_default();
    let line = line.map(|line| format!("line={line},")).unwrap_or_default();
    format!("::{command} {file}{line}title={}::{}\n", value(title), data(message))
}

/// The annotations, and then the text report with commands switched off, since it quotes users.
pub fn github(report: &Report) -> String {
    let mut out = String::new();
    for notice in report.notices() {
        let title = format!("{}: {}", notice.section.title(), notice.subject);
        out += &annotation(notice.level, notice.file, notice.line, &title, &notice.message());
    }
    for remark in report.remarks() {
        out += &annotation(Level::Warning, None, None, "oath check", &remark);
    }
    let text = report.to_string();
    // No text holds its own hash.
    let token = Hash::of(text.as_bytes());
    out + &format!("::stop-commands::{token}\n{text}::{token}::\n")
}
