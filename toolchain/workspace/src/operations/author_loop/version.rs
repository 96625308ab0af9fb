//! One state of the texts, with a verdict on each property and a ruling on each rule.

use oath_check::{
    Change, Id, Lock, Property, Report, Row, Survey,
    lock::{Entry, Plans, Recorded},
};
use oath_kernel::lang::Prop;
use oath_prover::Effort;

use super::{home::Loaded, report::Verdict};
use crate::{
    codebase::Codebase,
    error::{Error, Result},
    gate::{self, Options, Provers},
    job::Job,
    program::Program,
    project, rules, witness,
};

pub struct Version {
    pub loaded: Loaded,
    pub report: Report,
    /// Its proofs and counterexamples, from which the next version starts.
    pub lock: Lock,
}

/// How one property stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Proven,
    Open,
    Vacuous,
    Refuted,
    Raises,
    /// The solver failed on it.
    Unchecked,
}

impl Version {
    /// The texts as the loop finds them, with whatever the store and the lock know of them.
    pub fn first(
        job: &Job,
        codebase: &Codebase,
        (loaded, is_project): (Loaded, bool),
        effort: Effort,
    ) -> Result<Self> {
        let path = &job.workspace.location().lock;
        let mut lock = if is_project { project::read_merged_lock(path)? } else { Lock::default() };
        for property in loaded.project.survey.properties() {
            let (hash, index) = (property.target.definition, property.target.index);
            if let Some(inputs) = codebase.witness(hash, index) {
                let witness = witness::encode(&loaded.project.program.props(hash)[index], &inputs);
                let entry = Entry::new(property, Recorded::Refuted(witness));
                lock.properties.insert(property.id.clone(), entry);
            }
        }
        let first = Self::check(job, loaded, (&lock, codebase.plans()?), effort)?;
        match first.report.properties.iter().find(|row| row.change == Change::Unchecked) {
            Some(row) => Err(Error::Refused(format!("the solver failed on {}", row.name()))),
            None => Ok(first),
        }
    }

    /// Settles `loaded`, and searches only where the proofs of this version no longer fit.
    pub fn next(&self, job: &Job, loaded: Loaded, effort: Effort) -> Result<Self> {
        Self::check(job, loaded, (&self.lock, &Plans::default()), effort)
    }

    fn check(
        job: &Job,
        loaded: Loaded,
        (lock, found): (&Lock, &Plans),
        effort: Effort,
    ) -> Result<Self> {
        let (project, provers) = (&loaded.project, Provers::new(job)?);
        let (law, options) =
            (project.law()?, Options { update: true, effort, ..Options::default() });
        let request = gate::Request::new(project, lock, options);
        let request = gate::Request { law: Some(&law), found: Some(found), ..request };
        let (mut report, lock) = gate::check(request, &provers)?;
        rules::judge(project, &law, &mut report, &provers)?;
        Ok(Self { loaded, report, lock })
    }

    pub fn program(&self) -> &Program {
        &self.loaded.project.program
    }

    pub fn survey(&self) -> &Survey {
        &self.loaded.project.survey
    }

    pub fn prop(&self, property: &Property) -> &Prop {
        self.loaded.project.prop(property)
    }

    /// The row of a property of the survey.
    pub fn row(&self, id: &Id) -> &Row {
        let rows = &self.report.properties;
        let key = (&id.definition, &id.property);
        &rows[rows.partition_point(|row| (&row.definition, &row.property) < key)]
    }

    pub fn standing(&self, id: &Id) -> Standing {
        let row = self.row(id);
        match row.verdict {
            _ if row.change == Change::Unchecked => Standing::Unchecked,
            Some(oath_check::Verdict::Proven) if row.vacuous => Standing::Vacuous,
            Some(oath_check::Verdict::Proven) => Standing::Proven,
            Some(oath_check::Verdict::Refuted) => Standing::Refuted,
            _ if row.raises => Standing::Raises,
            _ => Standing::Open,
        }
    }

    /// How `property` of another version stands here, if it is here and says the same.
    pub fn standing_of(&self, property: &Property) -> Option<Standing> {
        let own = self.survey().property(&property.id).filter(|own| own.says == property.says);
        own.map(|own| self.standing(&own.id))
    }

    pub fn proves(&self, id: &Id) -> bool {
        self.standing(id) == Standing::Proven
    }

    pub fn verdict(&self, id: &Id) -> Verdict {
        let Row { definition, property, verdict, vacuous, reason, witness, .. } =
            self.row(id).clone();
        let verdict = verdict.unwrap_or(oath_check::Verdict::NoVerdict);
        Verdict {
            definition,
            property,
            verdict,
            vacuous,
            reason,
            witness,
            details: self.evidence(id),
        }
    }

    /// The counterexample or the stuck case, without the command that runs one: the code that it
    /// is about may be nowhere but in this version.
    pub fn evidence(&self, id: &Id) -> Vec<String> {
        let lines = self.row(id).details.iter().filter(|line| {
            !["cause: ", "was: ", "now: "].iter().any(|label| line.starts_with(label))
        });
        lines.take_while(|line| !line.starts_with("see: ")).cloned().collect()
    }
}
