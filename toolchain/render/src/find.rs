//! The results of `find`.

use std::fmt;

use oath_workspace::{
    operations::find::{Candidate, Found, Implied, Law, Match, Stated},
    proving::RowVerdict,
    words::Count,
};

use crate::{Report, Text, columns::Column, verdict::evidence};

impl Report for Implied {
    fn complaints(&self) -> Vec<String> {
        let none =
            [&self.proven, &self.refuted, &self.no_verdict].iter().all(|list| list.is_empty());
        let notes = [
            (
                self.timed_out,
                "the time ran out; a candidate with no verdict may still obey the laws",
            ),
            (
                none,
                "no function was tried; is there one with the query's parameters, in that order?",
            ),
        ];
        notes.into_iter().filter(|(applies, _)| *applies).map(|(_, note)| note.to_owned()).collect()
    }
}

impl Text for Implied {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let others = self.refuted.iter().chain(&self.no_verdict).filter(|_| self.details);
        let shown: Vec<_> = self.proven.iter().chain(others).collect();
        let column = Column::fitting(shown.iter().map(|candidate| &*candidate.name));
        for candidate @ Candidate { name, ty, .. } in shown {
            let Some(Law { property, verdict }) = candidate.obstacle() else {
                writeln!(f, "✓ {}  PROVEN  {ty}", column.pad(name))?;
                continue;
            };
            match verdict {
                RowVerdict::NoVerdict { reason, .. } => {
                    writeln!(f, "? {}  NO VERDICT ({reason}) on {property}", column.pad(name))?;
                }
                _ => writeln!(f, "✗ {}  REFUTED on {property}", column.pad(name))?,
            }
            f.write_str(&evidence(verdict))?;
        }
        if !self.ill_typed.is_empty() {
            let functions = Count(self.ill_typed.len(), "function", "functions");
            write!(f, "- the laws do not type-check for {functions}")?;
            if self.details {
                write!(f, ": {}", self.ill_typed.join(", "))?;
            }
            writeln!(f)?;
        }
        let [proven, refuted, open] = [&self.proven, &self.refuted, &self.no_verdict].map(Vec::len);
        writeln!(f, "{proven} proven, {refuted} refuted, {open} with no verdict")
    }
}

impl Report for Found {
    fn complaints(&self) -> Vec<String> {
        let advice =
            "only laws written the same way match; `oath find --implies FILE` searches by proof";
        let none = self.properties.iter().all(|law| law.matches.is_empty());
        none.then(|| advice.to_owned()).into_iter().collect()
    }
}

impl Text for Found {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Stated { name, matches } in &self.properties {
            let result =
                if matches.is_empty() { "no other function states it" } else { "stated by" };
            writeln!(f, "{}.{name}: {result}", self.query)?;
            let names: Vec<_> = matches
                .iter()
                .map(|found| format!("{}.{}", found.definition, found.property))
                .collect();
            let column = Column::fitting(names.iter().map(String::as_str));
            for (name, Match { ty, status, .. }) in names.iter().zip(matches) {
                writeln!(f, "  {}  {status:9}  {ty}", column.pad(name))?;
            }
        }
        Ok(())
    }
}
