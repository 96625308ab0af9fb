//! Assumptions, as the ledger and evidence list them, and the results of `verify --assumptions`.

use std::fmt;

use oath_law::assumptions::{Assumed, State};
use oath_workspace::{
    operations::verify::assumptions::{InputRow, Outcome, Row, Verified},
    words::{Count, visible},
};

use crate::{Report, Status, Text};

impl Text for Assumed {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, owner, property, capabilities, state, detail, .. } = self;
        let (mark, state) = match state {
            State::Checked => ('✓', state.to_string()),
            State::Failed => ('✗', state.to_string().to_uppercase()),
            State::Stale | State::NeverChecked => ('?', state.to_string().to_uppercase()),
        };
        writeln!(f, "{}", visible(&format!("  {mark} {name}  {state}: {detail}")))?;
        let about = format!("{property}, of {}; owner: {owner}", capabilities.join(" and "));
        writeln!(f, "      {}", visible(&about))
    }
}

impl Report for Verified {
    fn status(&self) -> Status {
        let status = |row: &Row| match row.outcome {
            Outcome::Checked => Status::Fine,
            Outcome::Failed => Status::Found,
            Outcome::NotTried => Status::Failed,
        };
        self.assumptions.iter().map(status).max().unwrap_or(Status::Fine)
    }
}

impl Text for Verified {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.assumptions.iter().try_for_each(|row| row.write(f))?;
        let count = |outcome| self.assumptions.iter().filter(|row| row.outcome == outcome).count();
        let all = Count(self.assumptions.len(), "assumption", "assumptions");
        write!(f, "{all}: {} checked, {} failed", count(Outcome::Checked), count(Outcome::Failed))?;
        if let untried @ 1.. = count(Outcome::NotTried) {
            write!(f, ", {untried} not tried")?;
        }
        self.record.iter().try_for_each(|file| write!(f, "; recorded in {}", visible(file)))?;
        writeln!(f)
    }
}

impl Text for Row {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, owner, error, .. } = self;
        let inputs = Count(self.inputs.len(), "input", "inputs");
        let mut lines = vec![match self.outcome {
            Outcome::Checked => format!("✓ {name}  checked on {inputs}"),
            Outcome::Failed => {
                format!("✗ {name}  FAILED on {} of {inputs}; owner: {owner}", self.failures().len())
            }
            Outcome::NotTried => format!("? {name}  NOT TRIED: {}", error.as_deref().unwrap_or("")),
        }];
        for InputRow { input, problem, calls } in &self.inputs {
            if problem.is_some() || !calls.is_empty() {
                let with = if input.is_empty() { String::new() } else { format!("with {input}, ") };
                lines.push(format!("    {with}{}", problem.as_deref().unwrap_or("it holds")));
            }
            lines.extend(calls.iter().map(|call| {
                format!("      {} {:?} gave {:?}", call.capability, call.argument, call.reply)
            }));
        }
        lines.iter().try_for_each(|line| writeln!(f, "{}", visible(line)))
    }
}
