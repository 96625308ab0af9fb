//! Verdicts as text.

use std::fmt;

use super::{
    Row, RowVerdict,
    row::{Input, Stuck},
};
use crate::words::{Count, shell_operand};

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
            RowVerdict::Proven { method, lemmas, discovered, confirmed } => {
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
                let note = if *confirmed == Some(false) { "  not confirmed" } else { "" };
                writeln!(f, "✓ {name}  PROVEN ({method}{using}){note}")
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
    inputs.iter().try_for_each(|input| writeln!(f, "  {input}"))
}

/// `name = value`, with lists and strings as they are typed.
impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} = {}", self.name, oath_syntax::as_typed(&self.value))
    }
}

impl fmt::Display for Stuck {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(step) = &self.step {
            writeln!(f, "  {step}")?;
            if self.need == "true" {
                return Ok(());
            }
        }
        let (binders, shapes): (Vec<_>, Vec<_>) =
            self.case.iter().map(|input| (&*input.name, &*input.value)).unzip();
        match binders[..] {
            [] if self.step.is_some() => {}
            [] => writeln!(f, "  open case:")?,
            _ if self.step.is_some() => writeln!(f, "  where {}:", describe_inputs(&self.case))?,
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

/// `a = 1, b = 2`, or a phrase for a property without binders.
pub fn describe_inputs(inputs: &[Input]) -> String {
    let shown: Vec<_> = inputs.iter().map(Input::to_string).collect();
    if shown.is_empty() { "no inputs".to_owned() } else { shown.join(", ") }
}
