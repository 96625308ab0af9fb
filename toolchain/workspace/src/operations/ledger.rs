//! What a caller of one function is trusting.

use oath_check::Verdict;
use oath_law::{ledger::Account, notes::Note};
use serde::Serialize;

use super::note;
use crate::{
    error::{Error, Result},
    job::Job,
    project::Project,
    rules::{self, Checked},
};

#[derive(Debug, Serialize)]
pub struct Ledger {
    format: &'static str,
    pub entry: String,
    #[serde(flatten)]
    pub ledger: oath_law::ledger::Ledger,
    /// From the store.
    pub waived_mutants: Vec<WaivedMutant>,
    /// What is assumed about its capabilities.
    pub notes: Vec<Note>,
    pub solver: oath_check::Solvers,
}

#[derive(Debug, Serialize)]
pub struct WaivedMutant {
    pub function: String,
    pub description: String,
    pub reason: String,
}

pub fn ledger(job: &Job, entry: &str) -> Result<Ledger> {
    let store = job.store();

    let project = Project::load(job.workspace.location(), &[])?;
    let law = project.law()?;
    let refused = |problem: oath_law::Error| Error::Refused(problem.0);
    // A misspelt name should not have to wait for the check.
    law.ledger_needs(entry, &[]).map_err(refused)?;
    let Checked { report, provers, .. } = &Checked::new(&project, job)?;
    let reached = law.ledger_needs(entry, &report.properties).map_err(refused)?;
    let needs = reached.into_iter().map(|hash| (hash, false)).chain(law.needs()).collect();
    let facts = rules::facts(&project.program, &needs, provers)?;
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
        entry: entry.to_owned(),
        notes: assumed.flatten().collect(),
        ledger,
        waived_mutants,
        solver: report.solver.clone(),
    })
}

impl Ledger {
    /// How many properties have `verdict`.
    pub fn count(&self, verdict: Verdict) -> usize {
        let rows = self.ledger.functions.iter().flat_map(|account| &account.properties);
        rows.filter(|row| row.verdict == Some(verdict)).count()
    }
}
