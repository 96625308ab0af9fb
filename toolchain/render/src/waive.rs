//! The results of `waive`.

use std::fmt;

use oath_workspace::{operations::waive::Waived, words::visible};

use crate::{Report, Text};

impl Report for Waived {}

impl Text for Waived {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, mutant, description, reason, .. } = self;
        writeln!(f, "waived {mutant:.12} of {name} ({description}): {}", visible(reason))
    }
}
