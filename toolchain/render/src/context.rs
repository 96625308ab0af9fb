//! The results of `context`.

use std::fmt;

use oath_workspace::operations::context::Context;

use crate::{Report, Text};

impl Report for Context {}

impl Text for Context {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.definitions.iter().try_for_each(|section| writeln!(f, "{}", section.text))?;
        if !self.omitted.is_empty() {
            writeln!(f, "-- omitted for the budget: {}", self.omitted.join(", "))?;
        }
        writeln!(f, "-- context-hash: {}", self.context_hash)
    }
}
