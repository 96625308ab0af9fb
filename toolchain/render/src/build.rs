//! The results of `build`.

use std::{fmt, path::Path};

use oath_compiler::Manifest;
use oath_workspace::{
    operations::{build::Built, library::Written},
    words::{Count, shell_word, visible},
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

impl Report for Written {}

impl Text for Written {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Manifest { entry, closure, exports, .. } = &self.manifest;
        let definitions = Count(closure.len(), "definition", "definitions");
        writeln!(f, "wrote {}: the crate {entry}, {definitions}", visible(&self.folder))?;
        for (function, export) in self.functions.iter().zip(exports) {
            writeln!(f, "  fn {function}: {}", export.guarantee)?;
        }
        if let Some(header) = self.files.iter().find(|file| file.ends_with(".h")) {
            let package = shell_word(&Path::new(&self.folder).join("Cargo.toml").to_string_lossy());
            writeln!(
                f,
                "  header: {header}\n  next: cargo build --release --manifest-path={package}"
            )?;
        }
        Ok(())
    }
}
