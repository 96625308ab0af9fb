//! The results of `clone`.

use std::fmt;

use oath_workspace::operations::clone::Cloned;

use crate::{Report, Status, Text};

impl Report for Cloned {
    fn status(&self) -> Status {
        self.hydrated.status().max(self.definitions.status())
    }

    fn complaints(&self) -> Vec<String> {
        [self.hydrated.complaints(), self.definitions.complaints()].concat()
    }
}

impl Text for Cloned {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.hydrated.text(), self.definitions.text())?;
        match self.kept {
            true => writeln!(f, "created {}", self.store),
            false => {
                writeln!(f, "did not create {}, since not every form was accepted", self.store)
            }
        }
    }
}
