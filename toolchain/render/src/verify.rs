//! The results of `verify`.

use std::fmt;

use oath_workspace::operations::verify::{Row, Verified};

use crate::{Report, Status, Text};

impl Report for Verified {
    fn status(&self) -> Status {
        let failed = self.definitions.iter().any(|row| row.is_falsified);
        if failed { Status::Found } else { Status::Fine }
    }

    fn complaints(&self) -> Vec<String> {
        let bare = self.definitions.iter().filter(|row| row.props.is_empty());
        let is_unexplained =
            |row: &&Row| row.is_falsified && !row.props.iter().any(|prop| prop.failed);
        let lost = self.definitions.iter().filter(is_unexplained).map(|Row { name, .. }| {
            format!(
                "{name} is on record as falsified, with no counterexample; `oath prove` settles it"
            )
        });
        bare.map(|row| format!("{} has no properties", row.name)).chain(lost).collect()
    }
}

impl Text for Verified {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for row in &self.definitions {
            if self.definitions.len() > 1 {
                writeln!(f, "{}", row.name)?;
            }
            row.props.iter().try_for_each(|prop| write!(f, "{prop}"))?;
        }
        Ok(())
    }
}
