//! `oath note`: the project's memory, kept in the store's journal.

mod recall;
mod subjects;
mod tell;

use std::{collections::BTreeMap, path::PathBuf};

use oath_check::Verdict;
use oath_store::{Store, journal::Entry};
use serde::Serialize;

use super::Author;
use crate::{
    codebase::Codebase,
    earned,
    error::{Error, Result},
    job::Job,
    law::Checked,
    output::{Status, emit},
    program::{Program, binder_names},
    project::{LockArg, Project},
    solver::SolverArgs,
};
pub use subjects::{by_subject, capability};
pub use tell::Tell;

const FORMAT: &str = "oath-notes/1";

/// Remember why a goal is hard, what was tried and what is assumed
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  oath note tell sort.stable 'needs a lemma about insert; deep effort does not help'
  oath note tell capability:debit 'the bank never retries' --topic retries
  oath note ask 'debit retries'
  oath note brief --lock oath-proofs.lock
  oath note explain sort
  oath note changes --since 120")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
    /// Look names up in the sources of this lock's project, instead of in the store
    #[arg(long, global = true, value_name = "FILE")]
    lock: Option<PathBuf>,
}

#[derive(Debug, clap::Subcommand)]
enum Action {
    /// Record a note, anchored to its subject's hash
    Tell {
        #[command(flatten)]
        tell: Tell,
        #[command(flatten)]
        author: Author,
        #[command(flatten)]
        solver: SolverArgs,
    },
    /// Find the verdicts and notes that have all of these words
    Ask {
        /// Names and keywords
        #[arg(required = true, value_name = "WORD")]
        question: Vec<String>,
        #[command(flatten)]
        solver: SolverArgs,
    },
    /// Show a newcomer the open goals, stale notes and conflicts
    Brief(SolverArgs),
    /// Show all that is known about one subject, replaced notes included
    Explain {
        /// NAME, NAME.PROPERTY or capability:NAME
        subject: String,
        #[command(flatten)]
        solver: SolverArgs,
    },
    /// Show what moved and what was noted
    Changes {
        /// Start after this position in the journal, which `brief` prints
        #[arg(long, value_name = "POSITION", default_value_t = 0)]
        since: u64,
    },
}

pub fn run(store: &Store, args: &Args, json: bool) -> Result<Status> {
    let open = |solver: &SolverArgs| match &args.lock {
        Some(lock) => Memory::of_project(store, LockArg { lock: lock.clone() }, solver),
        None => Memory::of_store(store),
    };
    match &args.action {
        Action::Tell { tell, author, solver } => {
            Job::in_terminal(solver, json, |job| open(solver)?.tell(tell, author.name(), job))
        }
        Action::Ask { question, solver } => emit(&open(solver)?.ask(&question.join(" "))?, json),
        Action::Brief(solver) => emit(&open(solver)?.brief()?, json),
        Action::Explain { subject, solver } => emit(&open(solver)?.explain(subject)?, json),
        Action::Changes { since } => emit(&open(&SolverArgs::default())?.changes(*since)?, json),
    }
}

/// A store's notes, and the definitions that they are read against.
pub struct Memory<'a> {
    store: &'a Store,
    program: Program,
    verdicts: Verdicts,
}

enum Verdicts {
    /// What the store's plans and counterexamples bear out.
    Stored(Box<Codebase>),
    /// Whatever a check finds, since a lock is not believed.
    Checked(Box<Project>, LockArg, SolverArgs),
}

/// A property, and where its verdict comes from.
#[derive(Debug, Serialize)]
struct Goal {
    definition: String,
    property: String,
    hash: String,
    says: String,
    verdict: Verdict,
    provenance: &'static str,
}

impl Goal {
    fn name(&self) -> String {
        format!("{}.{}", self.definition, self.property)
    }
}

impl<'a> Memory<'a> {
    pub fn of_store(store: &'a Store) -> Result<Self> {
        let codebase = Codebase::open(store)?;
        // Otherwise a mistyped or damaged store would make every note an orphan.
        codebase.all_names()?;
        Ok(Self {
            store,
            program: codebase.program.clone(),
            verdicts: Verdicts::Stored(Box::new(codebase)),
        })
    }

    fn of_project(store: &'a Store, at: LockArg, solver: &SolverArgs) -> Result<Self> {
        let project = Box::new(Project::load(&at, &[])?);
        Ok(Self {
            store,
            program: project.program.clone(),
            verdicts: Verdicts::Checked(project, at, solver.clone()),
        })
    }

    fn is_stored(&self) -> bool {
        matches!(self.verdicts, Verdicts::Stored(_))
    }

    fn entries(&self) -> Result<Vec<Entry>> {
        let log = super::log::log(self.store, None)?;
        log.damage
            .map_or(Ok(log.entries), |damage| Err(Error::Damaged(format!("log.jsonl {damage}"))))
    }

    /// Every property of every name.
    fn goals(&self) -> Result<Vec<Goal>> {
        let rows = match &self.verdicts {
            Verdicts::Checked(project, at, solver) => {
                Checked::new(project, at, solver)?.report.properties
            }
            Verdicts::Stored(codebase) => {
                codebase.earn(self.program.names.iter().map(|(hash, _)| hash));
                Vec::new()
            }
        };
        let checked: BTreeMap<_, _> = rows
            .iter()
            .filter_map(|row| Some(((&row.definition, &row.property), row.verdict?)))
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
                            earned::Status::Proven => Some(Verdict::Proven),
                            earned::Status::Falsified => Some(Verdict::Refuted),
                            _ => None,
                        },
                        "on record in the store",
                    ),
                };
                goals.push(Goal {
                    definition: naming.name.clone(),
                    says: printer.prop(&property, prop, &binder_names(naming, index, prop)),
                    property,
                    hash: hash.to_string(),
                    verdict: verdict.unwrap_or(Verdict::NoVerdict),
                    provenance,
                });
            }
        }
        Ok(goals)
    }
}
