//! Verdicts as text.

use std::fmt;

use super::{
    Proved, Row, RowVerdict,
    row::{Input, Stuck},
};
use crate::output::{Count, shell_operand};

impl Row {
    /// `NAME.PROPERTY`.
    pub fn name(&self) -> String {
        format!("{}.{}", self.definition, self.property)
    }

    /// The row as `prove` prints it: an open one says where to go from here.
    pub fn with_next_step(&self) -> String {
        match self.verdict {
            RowVerdict::NoVerdict { .. } => {
                format!("{self}  next: oath why {}\n", shell_operand(&self.target))
            }
            _ => self.to_string(),
        }
    }
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.name();
        let place = self
            .file
            .as_ref()
            .zip(self.line)
            .map(|(file, line)| format!("  {file}:{line}"))
            .unwrap_or_default();
        match &self.verdict {
            RowVerdict::Proven { method, lemmas, discovered } => {
                let discovered = (!discovered.is_empty()).then_some(Count(
                    discovered.len(),
                    "discovered lemma",
                    "discovered lemmas",
                ));
                let used: Vec<_> = lemmas
                    .iter()
                    .cloned()
                    .chain(discovered.map(|count| count.to_string()))
                    .collect();
                let using = if used.is_empty() {
                    String::new()
                } else {
                    format!(", using {}", used.join(", "))
                };
                writeln!(f, "✓ {name}  PROVEN ({method}{using})")
            }
            RowVerdict::Refuted { witness, inputs } => {
                writeln!(f, "✗ {name}  REFUTED{place}")?;
                write_inputs(f, inputs)?;
                witness.iter().try_for_each(|witness| {
                    writeln!(f, "  see: oath eval {}", shell_operand(witness))
                })
            }
            RowVerdict::NoVerdict { reason, detail, inputs, stuck } => {
                writeln!(f, "? {name}  NO VERDICT ({reason}){place}")?;
                match stuck {
                    Some(stuck) => stuck.fmt(f)?,
                    None => detail.lines().try_for_each(|line| writeln!(f, "  {line}"))?,
                }
                write_inputs(f, inputs)
            }
        }
    }
}

fn write_inputs(f: &mut fmt::Formatter<'_>, inputs: &[Input]) -> fmt::Result {
    inputs.iter().try_for_each(|Input { name, value }| writeln!(f, "  {name} = {value}"))
}

impl fmt::Display for Stuck {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (binders, shapes): (Vec<_>, Vec<_>) =
            self.case.iter().map(|input| (&*input.name, &*input.value)).unzip();
        match binders[..] {
            [] => writeln!(f, "  open case:")?,
            _ => writeln!(
                f,
                "  induction on {}, case {}:",
                binders.join(" and "),
                shapes.join(" and ")
            )?,
        }
        self.know.iter().try_for_each(|fact| writeln!(f, "    know  {fact}"))?;
        writeln!(f, "    need  {}", self.need)
    }
}

/// The summary. Rows are printed as they arrive.
impl fmt::Display for Proved {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.old_callees.iter().try_for_each(|(name, old)| writeln!(f, "! {name} {old}"))?;
        let [proven, refuted, open] = self.counts();
        writeln!(
            f,
            "{}: {proven} proven, {refuted} refuted, {open} with no verdict ({:.1} s, {}, {})",
            Count(self.properties.len(), "property", "properties"),
            self.elapsed.as_secs_f64(),
            Count(self.solver.calls as usize, "solver call", "solver calls"),
            Count(self.solver.cache_hits as usize, "cache hit", "cache hits"),
        )?;
        if self.solver.remote_answers > 0 {
            let answers = Count(self.solver.remote_answers as usize, "answer", "answers");
            writeln!(
                f,
                "{answers} came from workers; a run without --nats rechecks the proofs and records them"
            )?;
        }
        Ok(())
    }
}
