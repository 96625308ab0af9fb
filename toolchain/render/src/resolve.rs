//! The results of `resolve`.

use std::fmt;

use oath_bundle::Lock;
use oath_workspace::{
    operations::resolve::Resolved,
    words::{Count, visible},
};

use crate::{Report, Text, columns::Column};

impl Report for Resolved {}

impl Text for Resolved {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Lock { dependencies, closure, .. } = &self.lock;
        let column = Column::fitting(dependencies.keys().map(String::as_str));
        dependencies
            .iter()
            .try_for_each(|(name, hash)| writeln!(f, "{}  {}", column.pad(name), hash.short()))?;
        let names = Count(dependencies.len(), "name", "names");
        let objects = Count(closure.len(), "definition", "definitions");
        writeln!(f, "wrote {}: {names}, {objects} in all", visible(&self.path.to_string_lossy()))
    }
}
