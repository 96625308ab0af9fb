//! The results of `zone`.

use std::fmt;

use oath_check::Ruling;
use oath_workspace::{
    operations::zone::{Listed, Member, Moved},
    words::{Count, visible},
};

use crate::{Report, Status, Text};

impl Report for Listed {}

impl Text for Listed {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.functions
            .iter()
            .try_for_each(|Member { name, zone }| writeln!(f, "{zone:8}  {}", visible(name)))
    }
}

impl Report for Moved {
    fn status(&self) -> Status {
        if self.moved { Status::Fine } else { Status::Found }
    }
}

impl Text for Moved {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (to, rules) = (self.to, Count(self.broken.len(), "rule", "rules"));
        self.broken
            .iter()
            .filter_map(Ruling::notice)
            .try_for_each(|notice| write!(f, "{notice}"))?;
        if !self.moved {
            return writeln!(f, "not promoted: as {to}, {} would break {rules}", self.pattern);
        }
        for Member { name, zone } in &self.functions {
            writeln!(f, "{} is now {to}, and was {zone}", visible(name))?;
        }
        match self.broken.is_empty() {
            true => Ok(()),
            false => writeln!(f, "this breaks {rules}, so `oath check` will fail"),
        }
    }
}
