//! The results of `smt`.

use std::fmt;

use oath_workspace::operations::smt::Smt;

use crate::{Report, Text};

impl Text for Smt {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.script)
    }
}

impl Report for Smt {}
