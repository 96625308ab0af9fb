//! The results of `build`.

use std::fmt;

use oath_compiler::Manifest;
use oath_workspace::{
    operations::build::Built,
    words::{Count, visible},
};

use crate::{Report, Text};

impl Report for Built {}

impl Text for Built {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Manifest { entry, entry_hash, guarantee, requirements, closure, .. } = &self.manifest;
        let definitions = Count(closure.len(), "definition", "definitions");
        writeln!(f, "wrote {}: {entry} {entry_hash:.12}, {definitions}", visible(&self.file))?;
        writeln!(f, "  guarantee: {guarantee}")?;
        let fields: Vec<_> = requirements.iter().map(|needed| &*needed.field).collect();
        writeln!(
            f,
            "  needs: {}",
            if fields.is_empty() { "nothing".into() } else { fields.join(", ") }
        )
    }
}
