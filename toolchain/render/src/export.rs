//! The results of `export`.

use std::fmt;

use oath_workspace::{
    operations::export::Exported,
    words::{Count, visible},
};

use crate::{Report, Text};

impl Report for Exported {}

impl Text for Exported {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self { name, hash, bytes, .. }, file) = (self, visible(&self.file));
        let objects = Count(self.objects, "definition", "definitions");
        let plans = Count(self.plans, "proof plan", "proof plans");
        writeln!(f, "wrote {file}: {name} {hash:.12}, {objects}, {plans}, {bytes} bytes")
    }
}
