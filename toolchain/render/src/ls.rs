//! The results of `ls`.

use std::fmt;

use oath_workspace::{
    SEE_DOCTOR,
    operations::ls::{Listing, Summary},
};

use crate::{Report, Status, Text, columns::Column};

impl Report for Listing {
    fn status(&self) -> Status {
        if self.problems.is_empty() { Status::Fine } else { Status::Failed }
    }

    fn complaints(&self) -> Vec<String> {
        match (&self.problems[..], &self.definitions[..]) {
            ([], []) => {
                vec![format!("{} holds no definitions; `oath put FILE` adds some", self.store)]
            }
            ([], _) => Vec::new(),
            (problems, _) => vec![format!(
                "error: the store is damaged:\n  {}{SEE_DOCTOR}",
                problems.join("\n  ")
            )],
        }
    }
}

impl Text for Listing {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let column = Column::fitting(self.definitions.iter().map(|row| &*row.name));
        for row in &self.definitions {
            let Summary { name, hash, kind, guarantee, termination, mutants, .. } = row;
            write!(f, "{}  {hash:.12}  ", column.pad(name))?;
            match (*kind, &**termination) {
                ("damaged", _) => write!(f, "DAMAGED")?,
                ("data", _) => write!(f, "datatype")?,
                _ if row.lemma => write!(f, "lemma; {guarantee}")?,
                (_, "unknown") => write!(f, "{guarantee}; termination: unknown")?,
                _ => write!(f, "{guarantee}")?,
            }
            mutants.iter().try_for_each(|mutants| write!(f, "; {mutants}"))?;
            row.old_callee.iter().try_for_each(|old| write!(f, "; {old}"))?;
            writeln!(f)?;
        }
        Ok(())
    }
}
