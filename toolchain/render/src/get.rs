//! The results of `get`.

use std::fmt;

use oath_workspace::operations::get::{Definition, Property};

use crate::{Report, Text};

impl Report for Definition {}

impl Text for Definition {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.source)?;
        let mut fact = |label: &str, text: &str| match text {
            "" => Ok(()),
            // A line end in a file's or an author's name must not leave the comment.
            _ => writeln!(f, "; {label}: {}", text.replace(['\n', '\r'], " ")),
        };
        fact("hash", &self.summary.hash)?;
        fact("also named", &self.aliases.join(", "))?;
        if let (Some(file), Some(line)) = (&self.file, self.line) {
            fact("from", &format!("{file}:{line}"))?;
        }
        fact("author", &self.author)?;
        fact("termination", &self.summary.termination)?;
        fact("confinement", &self.confinement)?;
        fact("guarantee", if self.summary.kind == "func" { &self.summary.guarantee } else { "" })?;
        let old_callee = self.summary.old_callee.as_ref().map(ToString::to_string);
        fact("outdated", &old_callee.unwrap_or_default())?;
        for Property { name, status, vacuous, witness } in &self.properties {
            let witness =
                witness.as_ref().map(|witness| format!(" by {witness}")).unwrap_or_default();
            let vacuous = if *vacuous { " (vacuous: no input passes its guard)" } else { "" };
            fact(&format!("prop {name}"), &format!("{status}{vacuous}{witness}"))?;
        }
        Ok(())
    }
}
