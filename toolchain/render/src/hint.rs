//! The results of `hint`.

use std::fmt;

use oath_workspace::{
    operations::hint::{Action, Hinted, Row},
    words::{Count, shell_operand},
};

use crate::{Report, Status, Text};

impl Report for Hinted {
    fn status(&self) -> Status {
        if self.action == Action::Refused { Status::Found } else { Status::Fine }
    }
}

impl Text for Hinted {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut last = String::new();
        for Row { definition, property, lemma, problem } in &self.hints {
            let name = format!("{definition}.{property}");
            if name != last {
                writeln!(f, "{name}")?;
                last = name;
            }
            writeln!(f, "  {lemma}")?;
            problem.iter().try_for_each(|problem| writeln!(f, "    unusable: {problem}"))?;
        }
        let count = Count(self.hints.len(), "hint", "hints");
        match self.action {
            Action::Listed => writeln!(f, "{count}"),
            Action::Kept => {
                writeln!(f, "kept {count}\n  next: oath prove {}", shell_operand(&last))
            }
            Action::Cleared => writeln!(f, "cleared {count}"),
            Action::Refused => writeln!(f, "no hint was kept"),
        }
    }
}
