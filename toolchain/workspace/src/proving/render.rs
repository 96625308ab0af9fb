//! Verdicts as text.

use std::fmt;

use super::{
    Row, RowVerdict,
    row::{Input, Stuck},
};
use crate::{
    layout::{command_on, write_sentence, write_term, write_values},
    words::{Count, shell_operand},
};

/// Past this many bytes, the lemmas of a proof are counted and not named.
const LONGEST_LIST: usize = 90;

impl Row {
    /// `NAME.PROPERTY`.
    pub fn name(&self) -> String {
        format!("{}.{}", self.definition, self.property)
    }

    /// The verdict in a few words, such as `NO VERDICT (stuck)`.
    pub fn standing(&self) -> String {
        match &self.verdict {
            RowVerdict::Proven { .. } if self.vacuous => {
                "PROVEN (vacuous: no input passes its guard)".to_owned()
            }
            RowVerdict::Proven { method, lemmas, discovered, confirmed } => {
                let mut used = lemmas.clone();
                if used.join(", ").len() > LONGEST_LIST {
                    used = vec![Count(used.len(), "property", "properties").to_string()];
                }
                let discovered = Count(discovered.len(), "discovered lemma", "discovered lemmas");
                used.extend((discovered.0 > 0).then(|| discovered.to_string()));
                let using = if used.is_empty() { "" } else { ", using " };
                let note = if *confirmed == Some(false) { "  not confirmed" } else { "" };
                format!("PROVEN ({method}{using}{}){note}", used.join(", "))
            }
            RowVerdict::Refuted { .. } => "REFUTED".to_owned(),
            RowVerdict::NoVerdict { reason, .. } => format!("NO VERDICT ({reason})"),
        }
    }

    /// Its mark, name and verdict, and its place if it needs attention.
    pub fn headline(&self) -> String {
        let mark = match self.verdict {
            RowVerdict::Proven { .. } if self.vacuous => '!',
            RowVerdict::Proven { .. } => '✓',
            RowVerdict::Refuted { .. } => '✗',
            RowVerdict::NoVerdict { .. } => '?',
        };
        let place = self.file.as_ref().zip(self.line).filter(|_| mark != '✓');
        let place = place.map(|(file, line)| format!("  {file}:{line}")).unwrap_or_default();
        format!("{mark} {}  {}{place}", self.name(), self.standing())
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
        writeln!(f, "{}", self.headline())?;
        match &self.verdict {
            RowVerdict::Proven { .. } => Ok(()),
            RowVerdict::Refuted { witness, inputs } => {
                write_values(f, "  ", inputs)?;
                witness
                    .iter()
                    .try_for_each(|it| writeln!(f, "  see: {}", command_on("oath eval", it)))
            }
            RowVerdict::NoVerdict { detail, inputs, stuck, .. } => {
                match stuck {
                    Some(stuck) => stuck.fmt(f)?,
                    None => detail.lines().try_for_each(|line| writeln!(f, "  {line}"))?,
                }
                write_values(f, "  ", inputs)
            }
        }
    }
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
        let heading = match binders[..] {
            [] if self.step.is_some() => None,
            [] => Some("open case:".to_owned()),
            _ if self.step.is_some() => Some(format!("where {}:", describe_inputs(&self.case))),
            _ => Some(format!(
                "induction on {}, case {}:",
                binders.join(" and "),
                shapes.join(" and ")
            )),
        };
        heading.iter().try_for_each(|heading| write_sentence(f, "  ", heading))?;
        self.know.iter().try_for_each(|fact| write_term(f, "    know  ", fact))?;
        write_term(f, "    need  ", &self.need)
    }
}

/// `a = 1, b = 2`, or a phrase for a property without binders.
pub fn describe_inputs(inputs: &[Input]) -> String {
    let shown: Vec<_> = inputs.iter().map(Input::to_string).collect();
    if shown.is_empty() { "no inputs".to_owned() } else { shown.join(", ") }
}
