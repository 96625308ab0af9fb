//! A report for a terminal.

use std::fmt;

use super::{Level, Notice, visible};
use crate::Report;

impl fmt::Display for Notice<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mark = match self.level {
            Level::Error => '✗',
            Level::Warning => '!',
            Level::Note => '·',
        };
        let place = self.place().map(|place| format!("  {place}")).unwrap_or_default();
        writeln!(f, "{mark} {}", visible(&format!("{}  {}{place}", self.subject, self.summary)))?;
        self.details.iter().try_for_each(|line| writeln!(f, "    {}", visible(line)))
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for section in self.notices().chunk_by(|a, b| a.section == b.section) {
            writeln!(f, "{} ({})", section[0].section.title(), section.len())?;
            section.iter().try_for_each(|notice| notice.fmt(f))?;
            writeln!(f)?;
        }
        self.remarks().iter().try_for_each(|remark| writeln!(f, "{}", visible(remark)))?;
        writeln!(f, "{}", self.conclusion())
    }
}
