//! The results of `put --keep-spec`.

use std::fmt;

use oath_workspace::{
    operations::keep_spec::{Failure, Kept},
    proving::describe_inputs,
    words::{Count, visible},
};

use crate::{Report, Status, Text};

impl Report for Kept {
    fn status(&self) -> Status {
        self.put.status().max(self.blocked().next().map_or(Status::Fine, |_| Status::Found))
    }

    fn complaints(&self) -> Vec<String> {
        self.put.complaints()
    }
}

impl Text for Kept {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.put.write(f)?;
        let has_cause =
            self.put.rejected.is_some() || self.failures.iter().any(|found| !found.is_empty());
        let (shown, held): (Vec<_>, Vec<_>) =
            self.blocked().partition(|(_, failures)| !has_cause || !failures.is_empty());
        for (row, failures) in shown {
            writeln!(f, "✗ {}  BLOCKED; its name did not move", visible(&row.name))?;
            if failures.is_empty() {
                writeln!(f, "  {}", row.error)?;
            }
            for Failure { message, counterexample, .. } in failures {
                writeln!(f, "  {}", visible(message))?;
                counterexample.iter().filter(|inputs| !inputs.is_empty()).try_for_each(
                    |inputs| writeln!(f, "    {}", visible(&describe_inputs(inputs))),
                )?;
            }
        }
        match held.len() {
            0 => Ok(()),
            count => {
                writeln!(f, "held back with that: {}", Count(count, "other form", "other forms"))
            }
        }
    }
}
