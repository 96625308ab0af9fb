//! The project's memory, kept in the store's journal.

mod queries;
mod subjects;
mod tell;

use std::collections::BTreeMap;

use oath_check::Verdict;
use oath_store::journal::Entry;
use serde::Serialize;

use crate::{
    codebase::Codebase,
    error::{Error, Result},
    guarantees,
    job::Job,
    program::{Program, binder_names},
    project::Project,
    rules::Checked,
};

pub use queries::{Answered, Brief, Changes, Explained, is_move};
pub(crate) use subjects::{by_subject, capability};
pub use tell::{Recorded, Tell};

const FORMAT: &str = "oath-notes/1";

/// A store's notes, and the definitions that they are read against.
pub struct Notebook<'a> {
    job: &'a Job,
    program: Program,
    verdicts: Verdicts,
}

enum Verdicts {
    /// What the store's plans and counterexamples bear out.
    Stored(Box<Codebase>),
    /// Whatever a check finds, since a lock is not believed.
    Checked(Box<Project>),
}

/// A property, and where its verdict comes from.
#[derive(Debug, Serialize)]
pub struct Goal {
    pub definition: String,
    pub property: String,
    pub hash: String,
    pub says: String,
    pub verdict: Verdict,
    /// Whether it is proven only because no input passes its guard.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub vacuous: bool,
    pub provenance: &'static str,
}

impl Goal {
    /// `NAME.PROPERTY`.
    pub fn name(&self) -> String {
        format!("{}.{}", self.definition, self.property)
    }
}

impl<'a> Notebook<'a> {
    /// The notes, against the workspace's definitions and the verdicts on record.
    pub fn open(job: &'a Job) -> Result<Self> {
        let codebase = Codebase::current(job)?;
        // Otherwise a mistyped or damaged store would make every note an orphan.
        codebase.all_names()?;
        Ok(Self {
            job,
            program: codebase.program.clone(),
            verdicts: Verdicts::Stored(Box::new(codebase)),
        })
    }

    /// The notes, against the project's sources and the verdicts of a check.
    pub fn checked(job: &'a Job) -> Result<Self> {
        let project = Box::new(Project::load(job.workspace.location(), &[])?);
        Ok(Self { job, program: project.program.clone(), verdicts: Verdicts::Checked(project) })
    }

    fn is_stored(&self) -> bool {
        matches!(&self.verdicts, Verdicts::Stored(codebase) if codebase.overlay.is_none())
    }

    fn entries(&self) -> Result<Vec<Entry>> {
        let log = super::log::log(self.job, None)?;
        log.damage
            .map_or(Ok(log.entries), |damage| Err(Error::Damaged(format!("log.jsonl {damage}"))))
    }

    /// Every property of every name.
    fn goals(&self) -> Result<Vec<Goal>> {
        let rows = match &self.verdicts {
            Verdicts::Checked(project) => Checked::new(project, self.job)?.report.properties,
            Verdicts::Stored(codebase) => {
                codebase.derive_standings(self.program.names.iter().map(|(hash, _)| hash));
                Vec::new()
            }
        };
        let checked: BTreeMap<_, _> = rows
            .iter()
            .filter_map(|row| Some(((&row.definition, &row.property), (row.verdict?, row.vacuous))))
            .collect();
        let mut goals = Vec::new();
        for (hash, naming) in self.program.names.iter() {
            let printer = self.program.printer().inside(&hash).named(naming);
            for (index, prop) in self.program.props(hash).iter().enumerate() {
                let property = naming.prop_name(index);
                let (verdict, provenance) = match &self.verdicts {
                    Verdicts::Checked(..) => {
                        (checked.get(&(&naming.name, &property)).copied(), "checked just now")
                    }
                    Verdicts::Stored(codebase) => (
                        match codebase.standing(hash).status(index) {
                            guarantees::Status::Proven => {
                                Some((Verdict::Proven, codebase.standing(hash).is_vacuous(index)))
                            }
                            guarantees::Status::Falsified => Some((Verdict::Refuted, false)),
                            _ => None,
                        },
                        "on record in the store",
                    ),
                };
                let (verdict, vacuous) = verdict.unwrap_or((Verdict::NoVerdict, false));
                goals.push(Goal {
                    definition: naming.name.clone(),
                    says: printer.prop(&property, prop, &binder_names(naming, index, prop)),
                    property,
                    hash: hash.to_string(),
                    verdict,
                    vacuous,
                    provenance,
                });
            }
        }
        Ok(goals)
    }
}
