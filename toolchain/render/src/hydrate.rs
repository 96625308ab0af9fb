//! The results of `hydrate`.

use std::fmt;

use oath_workspace::{operations::hydrate::Hydrated, words::Count};

use crate::{Report, Status, Text};

impl Report for Hydrated {
    fn status(&self) -> Status {
        if self.falsified.is_empty() { Status::Fine } else { Status::Found }
    }

    fn complaints(&self) -> Vec<String> {
        self.warning.iter().map(|warning| format!("warning: {warning}")).collect()
    }
}

impl Text for Hydrated {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.falsified.iter().try_for_each(|name| writeln!(f, "✗ {name}  FALSIFIED"))?;
        let objects = Count(self.objects, "definition", "definitions");
        let names = Count(self.dependencies.len(), "name", "names");
        writeln!(f, "fetched and checked {objects} ({} new), and bound {names}", self.added)
    }
}
