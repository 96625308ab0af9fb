//! `oath ledger`: what a caller of one function is trusting.

use std::fmt;

use oath_check::{Ruling, Verdict, render::visible};
use oath_law::{ledger::Account, notes::Note};
use oath_store::Store;
use serde::Serialize;

use super::note;
use crate::{
    error::{Error, Result},
    law::{self, Checked},
    output::{Count, Report, Status},
    project::{LockArg, Project},
    solver::SolverArgs,
};

/// List every obligation, capability and waiver that a function rests on
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  oath ledger handle-payment")]
pub struct Args {
    /// The entry point
    name: String,
    #[command(flatten)]
    at: LockArg,
    #[command(flatten)]
    solver: SolverArgs,
}

#[derive(Debug, Serialize)]
pub struct Ledger {
    format: &'static str,
    entry: String,
    #[serde(flatten)]
    ledger: oath_law::ledger::Ledger,
    /// From the store.
    waived_mutants: Vec<WaivedMutant>,
    /// What is assumed about its capabilities.
    notes: Vec<Note>,
    solver: oath_check::Solvers,
}

#[derive(Debug, Serialize)]
struct WaivedMutant {
    function: String,
    description: String,
    reason: String,
}

pub fn ledger(store: &Store, args: &Args) -> Result<Ledger> {
    let project = Project::load(&args.at, &[])?;
    let (law, entry) = (project.law()?, &args.name);
    let refused = |problem: oath_law::Error| Error::Refused(problem.0);
    // A misspelt name should not have to wait for the check.
    law.ledger_needs(entry, &[]).map_err(refused)?;
    let Checked { report, farm, .. } = &Checked::new(&project, &args.at, &args.solver)?;
    let reached = law.ledger_needs(entry, &report.properties).map_err(refused)?;
    let needs = reached.into_iter().map(|hash| (hash, false)).chain(law.needs()).collect();
    let facts = law::facts(&project.program, &needs, farm)?;
    let ledger = law.ledger(entry, &report.properties, &facts).map_err(refused)?;

    let mut waived_mutants = Vec::new();
    for Account { name, .. } in &ledger.functions {
        let meta = store.optional_meta(project.survey.definitions[name].hash)?;
        for waiver in meta.iter().flat_map(|meta| &meta.waived_mutants) {
            let [description, reason] =
                ["desc", "reason"].map(|key| waiver[key].as_str().unwrap_or_default().to_owned());
            waived_mutants.push(WaivedMutant { function: name.clone(), description, reason });
        }
    }
    let mut notes = note::by_subject(store, &project.program)?;
    let assumed =
        ledger.capabilities.iter().filter_map(|name| notes.remove(&note::capability(name)));
    Ok(Ledger {
        format: "oath-ledger/1",
        entry: entry.clone(),
        notes: assumed.flatten().collect(),
        ledger,
        waived_mutants,
        solver: report.solver.clone(),
    })
}

impl Ledger {
    fn count(&self, verdict: Verdict) -> usize {
        let rows = self.ledger.functions.iter().flat_map(|account| &account.properties);
        rows.filter(|row| row.verdict == Some(verdict)).count()
    }
}

impl Report for Ledger {
    fn status(&self) -> Status {
        let mut rows = self.ledger.functions.iter().flat_map(|account| &account.properties);
        let is_faulty = rows.any(|row| row.raises || row.vacuous);
        if is_faulty || self.count(Verdict::Refuted) > 0 { Status::Found } else { Status::Fine }
    }
}

impl fmt::Display for Ledger {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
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
        self.notes.iter().try_for_each(|note| note.fmt(f))?;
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
        ledger.waivers.iter().filter_map(Ruling::notice).try_for_each(|notice| notice.fmt(f))?;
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
