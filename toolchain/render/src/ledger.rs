//! The results of `ledger`.

use std::fmt;

use oath_check::{Ruling, Verdict};
use oath_law::{assumptions::State, ledger::Account};
use oath_workspace::{
    operations::ledger::{Ledger, WaivedMutant},
    words::{Count, visible},
};

use crate::{Report, Status, Text};

impl Report for Ledger {
    fn status(&self) -> Status {
        let mut rows = self.ledger.functions.iter().flat_map(|account| &account.properties);
        let is_faulty = rows.any(|row| row.raises || row.vacuous)
            || self.ledger.assumptions.iter().any(|it| it.state == State::Failed);
        if is_faulty || self.count(Verdict::Refuted) > 0 { Status::Found } else { Status::Fine }
    }
}

impl Text for Ledger {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ledger = &self.ledger;
        for Account { name, zone, called, terminates, properties, .. } in &ledger.functions {
            let ends = if *terminates { "terminates" } else { "NOT KNOWN TO TERMINATE" };
            let role = if *called { "" } else { "; only lends a lemma" };
            writeln!(f, "{}  {zone}; {ends}{role}", visible(name))?;
            if properties.is_empty() {
                writeln!(f, "  ? no properties")?;
            }
            for row in properties {
                let mark = match row.verdict {
                    _ if row.vacuous => '✗',
                    Some(Verdict::Proven) => '✓',
                    Some(Verdict::Refuted) => '✗',
                    _ => '?',
                };
                writeln!(f, "  {mark} {}  {}", visible(&row.property), row.standing())?;
            }
        }
        let capabilities = visible(&ledger.capabilities.join(", "));
        writeln!(
            f,
            "\ncapabilities: {}",
            if capabilities.is_empty() { "none" } else { &capabilities }
        )?;
        self.notes.iter().try_for_each(|note| write!(f, "{note}"))?;
        if !ledger.assumptions.is_empty() {
            writeln!(f, "assumptions: {}", ledger.assumptions.len())?;
        }
        ledger.assumptions.iter().try_for_each(|assumed| assumed.write(f))?;
        ledger
            .unresolved
            .iter()
            .try_for_each(|call| writeln!(f, "unresolved: {}", visible(call)))?;
        let waivers = ledger.waivers.len() + self.waived_mutants.len();
        writeln!(
            f,
            "waivers: {}",
            if waivers == 0 { "none".to_owned() } else { waivers.to_string() }
        )?;
        ledger
            .waivers
            .iter()
            .filter_map(Ruling::notice)
            .try_for_each(|notice| write!(f, "{notice}"))?;
        for WaivedMutant { function, description, reason } in &self.waived_mutants {
            writeln!(
                f,
                "! {}",
                visible(&format!("a mutant of {function}  WAIVED: {description}: {reason}"))
            )?;
        }
        writeln!(f, "solver: Z3 {}", self.solver.version)?;
        let [proven, refuted, open] = [Verdict::Proven, Verdict::Refuted, Verdict::NoVerdict]
            .map(|verdict| self.count(verdict));
        let functions = Count(ledger.functions.len(), "function", "functions");
        writeln!(f, "{functions}: {proven} proven, {refuted} refuted, {open} with no verdict")
    }
}
