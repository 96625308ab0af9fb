//! Scores and survivors as text.

use std::fmt;

use oath_workspace::{
    operations::mutate::{Mutated, Row, Sorted, Survivor},
    proving::describe_inputs,
    words::{Count, visible},
};

use crate::{Report, Text};

impl Report for Mutated {
    fn complaints(&self) -> Vec<String> {
        let falsified = self.definitions.iter().filter(|row| row.falsified);
        falsified
            .map(|row| {
                format!("warning: {} is itself falsified, so its score means little", row.name)
            })
            .collect()
    }
}

impl Text for Mutated {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.definitions.iter().try_for_each(|row| row.write(f))?;
        if self.definitions.len() != 1 {
            let sum = |count: fn(&Row) -> usize| self.definitions.iter().map(count).sum::<usize>();
            let functions = Count(self.definitions.len(), "function", "functions");
            writeln!(
                f,
                "{functions}: {}/{} mutants killed",
                sum(|row| row.killed),
                sum(|row| row.total)
            )?;
        }
        let survivors = self.definitions.iter().flat_map(|row| &row.survivors);
        let mut counts = [0; 4];
        for sorted in survivors.filter_map(|survivor| survivor.sorted.as_ref()) {
            counts[match sorted {
                Sorted::Refuted { .. } => 0,
                Sorted::Equivalent => 1,
                Sorted::Gap { .. } => 2,
                Sorted::NoVerdict { .. } => 3,
            }] += 1;
        }
        let [refuted, equivalent, gaps, open] = counts;
        if counts != [0; 4] {
            let gaps = Count(gaps, "gap", "gaps");
            writeln!(
                f,
                "survivors: {refuted} refuted, {equivalent} equivalent, {gaps}, {open} with no verdict"
            )?;
        }
        Ok(())
    }
}

impl Text for Row {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, killed, total, waived, .. } = self;
        let mark = if killed + waived == *total { '✓' } else { '?' };
        match (total, waived) {
            (0, _) => writeln!(f, "- {name}  no mutants: nothing in its body can be edited")?,
            (_, 0) => writeln!(f, "{mark} {name}  {killed}/{total} mutants killed")?,
            _ => writeln!(f, "{mark} {name}  {killed}/{total} mutants killed, {waived} waived")?,
        }
        self.survivors.iter().try_for_each(|survivor| survivor.write(f))
    }
}

impl Text for Survivor {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { hash, description, .. } = self;
        match &self.waiver {
            Some(reason) => writeln!(f, "  waived {hash:.12}  {description}: {}", visible(reason))?,
            None => {
                writeln!(f, "  survivor {hash:.12}  {description}")?;
                self.source.lines().try_for_each(|line| writeln!(f, "    {line}"))?;
            }
        }
        match &self.sorted {
            None => Ok(()),
            Some(Sorted::Refuted { property, inputs }) => {
                writeln!(f, "    REFUTED: {property} is false on {}", describe_inputs(inputs))
            }
            Some(Sorted::Equivalent) => writeln!(f, "    EQUIVALENT: proven equal to the original"),
            Some(Sorted::Gap { differs }) => {
                writeln!(
                    f,
                    "    GAP: it meets the spec, yet differs on {}",
                    describe_inputs(differs)
                )
            }
            Some(Sorted::NoVerdict { reason, detail, differs }) => {
                writeln!(f, "    NO VERDICT ({reason}): {detail}")?;
                differs.iter().try_for_each(|inputs| {
                    writeln!(f, "    it differs from the original on {}", describe_inputs(inputs))
                })
            }
        }
    }
}
