//! The results of `check`.

use std::fmt;

use oath_check::Outcome;

use crate::{Report, Status, Text};

impl Report for oath_check::Report {
    fn status(&self) -> Status {
        match self.outcome {
            Outcome::Passed => Status::Fine,
            Outcome::Failed => Status::Found,
            Outcome::Incomplete => Status::Failed,
        }
    }

    fn complaints(&self) -> Vec<String> {
        let incomplete =
            "error: the solver left some properties unchecked, which says nothing about the code";
        Vec::from_iter((self.outcome == Outcome::Incomplete).then(|| incomplete.to_owned()))
    }
}

impl Text for oath_check::Report {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
