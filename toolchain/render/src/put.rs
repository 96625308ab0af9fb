//! The results of `put`.

use std::fmt;

use oath_workspace::operations::put::{Put, Row};

use crate::{Report, Status, Text, columns::Column};

impl Report for Put {
    fn status(&self) -> Status {
        match &self.rejected {
            Some(_) => Status::Failed,
            None if self.rows.iter().any(|row| matches!(&*row.status, "falsified" | "blocked")) => {
                Status::Found
            }
            None => Status::Fine,
        }
    }

    fn complaints(&self) -> Vec<String> {
        let warning = self.warning.iter().map(|warning| format!("warning: {warning}"));
        warning.chain(self.rejected.iter().map(|form| format!("error: {}", form.errors))).collect()
    }
}

impl Text for Put {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let column = Column::fitting(self.rows.iter().map(|row| &*row.name));
        for row in self.rows.iter().filter(|row| row.status != "rejected") {
            let Row { name, hash, guarantee, termination, confinement, prev, .. } = row;
            let unsettled: Vec<_> =
                row.props.iter().filter(|prop| prop.outcome != "passed").collect();
            let mark = match unsettled[..] {
                _ if matches!(&*row.status, "falsified" | "blocked") => '✗',
                _ if row.status == "pending" => '…',
                [] => '✓',
                _ => '?',
            };
            let termination = if termination.is_empty() || row.lemma {
                String::new()
            } else {
                format!("termination: {termination}")
            };
            let replaces = if prev.is_empty() || prev == hash || row.held_back().is_some() {
                String::new()
            } else {
                format!("replaces {prev:.12}")
            };
            let facts = [
                if row.lemma { "lemma" } else { "" },
                if row.ctors.is_some() { "datatype" } else { guarantee },
                &termination,
                confinement,
                &replaces,
            ];
            let facts: Vec<_> = facts.into_iter().filter(|fact| !fact.is_empty()).collect();
            writeln!(f, "{mark} {}  {hash:.12}  {}", column.pad(name), facts.join("; "))?;
            row.held_back().iter().try_for_each(|why| writeln!(f, "  {why}"))?;
            for prop in unsettled {
                prop.as_typed().to_string().lines().try_for_each(|line| writeln!(f, "  {line}"))?;
            }
        }
        let others =
            self.steps.iter().filter(|name| self.rows.iter().all(|row| row.name != **name));
        others
            .into_iter()
            .try_for_each(|name| writeln!(f, "✓ {name}  its written proofs are updated"))
    }
}
