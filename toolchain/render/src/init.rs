//! The results of `init`.

use std::fmt;

use oath_workspace::{operations::init::Initialised, words::shell_operand};

use crate::{Report, Status, Text};

impl Report for Initialised {
    fn status(&self) -> Status {
        self.check.as_ref().map_or(Status::Fine, Report::status)
    }
}

impl Text for Initialised {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.created.iter().try_for_each(|file| writeln!(f, "created {file}"))?;
        self.kept
            .iter()
            .try_for_each(|file| writeln!(f, "kept {file}, which was there already"))?;
        match (&self.check, &*self.folder) {
            (Some(check), _) if check.status() != Status::Fine => check.write(f),
            (_, "" | ".") => writeln!(f, "  next: oath check"),
            (_, folder) => writeln!(f, "  next: cd {} && oath check", shell_operand(folder)),
        }
    }
}
