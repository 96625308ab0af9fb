//! The results of `provenance`.

use std::fmt;

use oath_workspace::operations::provenance::Provenance;

use crate::{Report, Text};

impl Report for Provenance {}

impl Text for Provenance {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
