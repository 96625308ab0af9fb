//! The results of `prove`.

use std::fmt;

use oath_workspace::{
    proving::{Proved, Row, RowVerdict},
    words::Count,
};

use crate::{Report, Status, Text};

impl Report for Proved {
    fn status(&self) -> Status {
        match self.counts() {
            _ if self.interrupted || self.disputed => Status::Failed,
            [_, 0, _] => Status::Fine,
            _ => Status::Found,
        }
    }

    fn complaints(&self) -> Vec<String> {
        let interrupted =
            "interrupted; every verdict so far is saved, and the same command resumes";
        self.interrupted.then(|| interrupted.to_owned()).into_iter().collect()
    }
}

/// The summary. Rows are printed as they arrive.
impl Text for Proved {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.old_callees.iter().try_for_each(|(name, old)| writeln!(f, "! {name} {old}"))?;
        self.unused.iter().try_for_each(|remark| writeln!(f, "note: {remark}"))?;
        let [proven, refuted, open] = self.counts();
        let proofs = match self.properties.iter().filter(|row| row.vacuous).count() {
            0 => format!("{proven} proven"),
            vacuous => format!("{proven} proven ({vacuous} vacuous)"),
        };
        writeln!(
            f,
            "{}: {proofs}, {refuted} refuted, {open} with no verdict ({:.1} s, {}, {})",
            Count(self.properties.len(), "property", "properties"),
            self.elapsed.as_secs_f64(),
            Count(self.solver.calls as usize, "solver call", "solver calls"),
            Count(self.solver.cache_hits as usize, "cache hit", "cache hits"),
        )?;
        if let Some(version) = &self.solver.second_version {
            let is_confirmed = |row: &&Row| {
                matches!(row.verdict, RowVerdict::Proven { confirmed: Some(true), .. })
            };
            let confirmed = self.properties.iter().filter(is_confirmed).count();
            writeln!(f, "cvc5 {version} confirmed {confirmed} of the {proven} proven")?;
        }
        if self.solver.remote_answers > 0 {
            let searches = Count(self.solver.remote_answers as usize, "search", "searches");
            writeln!(f, "workers made {searches}, and what they found was checked here")?;
        }
        Ok(())
    }
}
