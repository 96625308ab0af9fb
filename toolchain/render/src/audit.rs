//! The results of `audit`.

use std::fmt;

use oath_workspace::{
    operations::audit::{Audited, Handover},
    words::{Count, visible},
};

use crate::{Report, Status, Text};

impl Report for Audited {
    fn status(&self) -> Status {
        if self.problems.is_empty() { Status::Fine } else { Status::Found }
    }
}

impl Text for Audited {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let entries = Count(self.entries, "entry", "entries");
        if !self.problems.is_empty() {
            self.problems.iter().try_for_each(|problem| writeln!(f, "✗ {problem}"))?;
            return writeln!(
                f,
                "the audit of {entries} FAILS: {}",
                Count(self.problems.len(), "problem", "problems")
            );
        }
        let signed = Count(self.publications, "signed publication", "signed publications");
        let unsigned = Count(self.unsigned, "unsigned binding", "unsigned bindings");
        writeln!(f, "✓ {entries}: {signed}, {unsigned}")?;
        for (pattern, holder) in &self.namespaces {
            writeln!(f, "  {pattern} is held by {holder}")?;
        }
        for Handover { entry, namespace, from, to } in &self.transfers {
            let (from, to) = (from.short(), to.short());
            writeln!(f, "  entry {entry} moved {namespace} from {from} to {to}, signed by both")?;
        }
        for (key, &count) in &self.verdict_signers {
            writeln!(f, "  {} signed by {key}", Count(count, "verdict", "verdicts"))?;
        }
        self.pending.iter().try_for_each(|name| writeln!(f, "  {} awaits proof", visible(name)))?;
        self.head.iter().try_for_each(|head| writeln!(f, "  head: {head}"))
    }
}
