//! The results of `eval`.

use std::fmt;

use oath_workspace::operations::eval::Evaluated;

use crate::{Report, Text};

impl Report for Evaluated {}

impl Text for Evaluated {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{} : {}", self.value, self.ty)
    }
}
