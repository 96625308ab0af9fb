//! The results of `dependents`.

use std::fmt;

use oath_workspace::operations::dependents::{Dependent, Dependents};

use crate::{Report, Text, columns::Column};

impl Report for Dependents {
    fn complaints(&self) -> Vec<String> {
        self.dependents
            .is_empty()
            .then(|| format!("nothing uses {}", self.name))
            .into_iter()
            .collect()
    }
}

impl Text for Dependents {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let column = Column::fitting(self.dependents.iter().map(|row| &*row.name));
        for Dependent { name, hash, guarantee, through, outdated } in &self.dependents {
            write!(f, "{}  {hash:.12}  {guarantee}", column.pad(name))?;
            through.iter().try_for_each(|through| write!(f, "; through {through}"))?;
            if *outdated {
                write!(f, "; uses an earlier {}", self.name)?;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}
