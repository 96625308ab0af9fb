//! The results of `find`.

use std::fmt;

use oath_workspace::{
    layout::{write_pair, write_sentence, write_values},
    operations::find::{
        Candidate, Compared, Equivalents, Found, Implied, Law, Likeness, Match, Stated,
    },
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
            let Some(Law { property, verdict, .. }) = candidate.obstacle() else {
                let vacuous = candidate.properties.iter().filter(|law| law.vacuous);
                let name = column.pad(name);
                match &*Vec::from_iter(vacuous.map(|law| &*law.property)).join(", ") {
                    "" => writeln!(f, "✓ {name}  PROVEN  {ty}")?,
                    laws => writeln!(f, "! {name}  PROVEN (vacuous: {laws})  {ty}")?,
                }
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

impl Report for Equivalents {
    fn complaints(&self) -> Vec<String> {
        let late = "the time ran out; with more, a function that is only tested may be settled";
        Vec::from_iter(self.timed_out.then(|| late.to_owned()))
    }
}

impl Text for Equivalents {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.functions.is_empty() {
            return writeln!(f, "no other function has the type of {}", self.query);
        }
        let is_found = |it: &&Compared| {
            self.details || matches!(it.likeness, Likeness::Proven { .. } | Likeness::Tested { .. })
        };
        let shown = Vec::from_iter(self.functions.iter().filter(is_found));
        let column = Column::fitting(shown.iter().map(|function| &*function.name));
        for Compared { name: other, likeness, .. } in shown {
            let name = column.pad(other);
            match likeness {
                Likeness::Proven { method } => writeln!(f, "✓ {name}  PROVEN ({method})")?,
                Likeness::Tested { cases, detail, .. } => {
                    writeln!(f, "? {name}  only tested, in {}", Count(*cases, "case", "cases"))?;
                    write_sentence(f, "    ", detail)?;
                }
                Likeness::Unknown { reason, detail } => {
                    writeln!(f, "? {name}  neither proven nor tested ({reason})")?;
                    write_sentence(f, "    ", detail)?;
                }
                Likeness::Different { arguments, results: [own, its] } => {
                    writeln!(f, "✗ {name}  different")?;
                    write_values(f, "    ", arguments)?;
                    write_pair(f, "    ", &self.query, "gives", own)?;
                    write_pair(f, "    ", other, "gives", its)?;
                }
            }
        }
        let [proven, tested, unknown, different] = [0, 1, 2, 3]
            .map(|rank| self.functions.iter().filter(|it| it.likeness.rank() == rank).count());
        let unknown = if unknown > 0 { format!(", {unknown} unknown") } else { String::new() };
        let at = if self.at_int { ", with Int for each type parameter" } else { "" };
        writeln!(f, "{proven} proven, {tested} only tested{unknown}, {different} different{at}")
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
            for (name, Match { ty, status, vacuous, .. }) in names.iter().zip(matches) {
                let status = if *vacuous { "vacuous" } else { status };
                writeln!(f, "  {}  {status:9}  {ty}", column.pad(name))?;
            }
        }
        Ok(())
    }
}
