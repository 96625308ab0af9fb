//! The results of `import`.

use std::fmt;

use oath_workspace::{
    operations::{
        import::{Imported, TAKEN},
        put,
    },
    words::{Count, shell_operand},
};

use crate::{Report, Status, Text, columns::Column};

fn is_falsified(row: &put::Row) -> bool {
    row.props.iter().any(|prop| prop.failed)
}

impl Report for Imported {
    fn status(&self) -> Status {
        if self.bound && !self.definitions.iter().any(is_falsified) {
            Status::Fine
        } else {
            Status::Found
        }
    }

    fn complaints(&self) -> Vec<String> {
        self.warning.iter().map(|warning| format!("warning: {warning}")).collect()
    }
}

impl Text for Imported {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let column = Column::fitting(self.definitions.iter().map(|row| &*row.name));
        for row @ put::Row { name, hash, guarantee, error, .. } in &self.definitions {
            let facts = if row.ctors.is_some() { "datatype" } else { guarantee };
            let mark = if is_falsified(row) {
                '✗'
            } else if row.held_back().is_none() {
                '✓'
            } else {
                '-'
            };
            write!(f, "{mark} {}  {hash:.12}  {facts}", column.pad(name))?;
            if !error.is_empty() {
                write!(f, "; stored but not named: {error}")?;
            } else if let Some(why) = row.held_back() {
                write!(f, "; {why}")?;
            }
            writeln!(f)?;
            for prop in row.props.iter().filter(|prop| prop.outcome != "passed") {
                prop.to_string().lines().try_for_each(|line| writeln!(f, "  {line}"))?;
            }
        }
        let Self { name, hash, .. } = self;
        let (new, known) = (self.definitions.len(), self.known.len());
        let plans = Count(self.plans, "proof plan", "proof plans");
        let result = if self.bound { "imported" } else { "did not name" };
        writeln!(f, "{result} {name} {hash:.12}: {new} submitted, {known} already here, {plans}")?;
        match self.definitions.last().filter(|row| row.hash == *hash) {
            Some(root) if self.bound && !root.props.is_empty() => {
                writeln!(f, "  next: oath prove {}", shell_operand(name))
            }
            Some(root) if root.error == TAKEN => {
                writeln!(f, "  next: import it again with --as NAME")
            }
            _ => Ok(()),
        }
    }
}
