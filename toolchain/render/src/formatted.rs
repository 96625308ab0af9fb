//! The results of `fmt`.

use std::fmt;

use oath_workspace::{operations::fmt::Formatted, words::Count};

use crate::{Report, Status, Text};

impl Report for Formatted {
    fn status(&self) -> Status {
        if self.check && !self.changed.is_empty() { Status::Found } else { Status::Fine }
    }
}

impl Text for Formatted {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let done = if self.check { "not formatted" } else { "formatted" };
        self.changed.iter().try_for_each(|file| writeln!(f, "{done}: {file}"))?;
        let files = Count(self.files, "file", "files");
        match self.changed.len() {
            0 => writeln!(f, "{files}, with nothing to change"),
            count if self.check => writeln!(f, "{files}, {count} to change\n  next: oath fmt"),
            count => writeln!(f, "{files}, {count} changed"),
        }
    }
}
