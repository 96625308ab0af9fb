//! The results of `doctor`.

use std::fmt;

use oath_workspace::{
    operations::doctor::{Diagnosis, Finding, SolverFacts, StoreFacts},
    words::Count,
};

use crate::{Report, Status, Text};

impl Report for Diagnosis {
    fn status(&self) -> Status {
        if self.problems.iter().all(|problem| problem.repaired) {
            Status::Fine
        } else {
            Status::Failed
        }
    }
}

impl Text for Diagnosis {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let StoreFacts { path, exists, names, journal_entries, unchecked } = &self.store;
        let entries = Count(*journal_entries, "journal entry", "journal entries");
        match exists {
            true => writeln!(f, "store   {path}: {}, {entries}", Count(*names, "name", "names"))?,
            false => writeln!(f, "store   {path}: does not exist yet")?,
        }
        if *unchecked > 0 {
            let definitions = Count(*unchecked, "definition records", "definitions record");
            writeln!(
                f,
                "        {definitions} proofs that no plan bears out; `oath prove --all` checks them"
            )?;
        }
        if let Some(SolverFacts { path, version }) = &self.solver {
            writeln!(f, "solver  {path}: Z3 {version}")?;
        }
        for Finding { message, repaired, next, .. } in &self.problems {
            writeln!(f, "{} {message}", if *repaired { "✓ repaired:" } else { "✗" })?;
            next.iter().try_for_each(|next| writeln!(f, "  next: {next}"))?;
        }
        match self.problems.iter().filter(|problem| !problem.repaired).count() {
            0 if self.problems.is_empty() => writeln!(f, "no problems"),
            0 => writeln!(f, "no problems remain"),
            count => writeln!(f, "{}", Count(count, "problem", "problems")),
        }
    }
}
