//! Applies `oath.toml` to a project: reads and edits the file, and gathers what its rules ask for.

mod facts;
mod observations;

use std::path::PathBuf;

use oath_check::{Lock, Outcome, Report, Ruling};
use oath_kernel::lang::Hash;
use oath_law::{Config, Law, assumptions::Assumed};
use oath_store::{Store, journal::Entry};

use crate::{
    error::{Error, Result},
    files::{self, Kind},
    gate::{self, Options, Provers, Request},
    job::Job,
    project::{self, Project},
};

pub use facts::facts;

/// A project's `oath.toml`. Where there is none, there are no rules.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    pub path: PathBuf,
    pub text: Option<String>,
    pub config: Config,
}

impl Rules {
    pub fn read(path: PathBuf) -> Result<Self> {
        let (text, none) = (project::read_if_there(&path)?, Self { path, ..Self::default() });
        text.map_or(Ok(none.clone()), |text| none.with_text(Ok(text)))
    }

    pub fn text(&self) -> &str {
        self.text.as_deref().unwrap_or_default()
    }

    /// The rules that this file would have after an edit.
    pub fn with_text(&self, text: oath_law::Result<String>) -> Result<Self> {
        let text = text.map_err(|problem| self.bad(problem))?;
        let config = Config::parse(&text).map_err(|problem| self.bad(problem))?;
        Ok(Self { path: self.path.clone(), text: Some(text), config })
    }

    pub fn bad(&self, problem: oath_law::Error) -> Error {
        Error::Refused(format!("cannot use {}: {problem}", self.path.display()))
    }

    pub fn over<'a>(&'a self, project: &'a Project) -> Result<Law<'a>> {
        let Project { program, survey, .. } = project;
        let law = Law::new(&self.config, &program.env, &program.names, survey);
        Ok(law.map_err(|problem| self.bad(problem))?.observing(self.observations()?))
    }

    /// Writes `edited` in place of these rules and journals `entries`, or does neither.
    pub fn replace(
        &self,
        edited: &Self,
        store: &Store,
        entries: impl IntoIterator<Item = Entry>,
    ) -> Result<()> {
        let mut transaction = store.begin()?;
        entries.into_iter().try_for_each(|entry| transaction.journal(entry).map(drop))?;
        if project::read_if_there(&self.path)? != self.text {
            let path = self.path.display();
            return Err(Error::Refused(format!("{path} changed meanwhile; run the command again")));
        }
        let has_crlf = std::fs::read_to_string(&self.path).is_ok_and(|old| old.contains("\r\n"));
        let line_end = if has_crlf { "\r\n" } else { "\n" };
        let write = |rules: &Self| {
            files::write(&self.path, Kind::Rules, rules.text().replace('\n', line_end))
        };
        write(edited)?;
        Ok(transaction.commit().inspect_err(|_| drop(write(self)))?)
    }
}

impl Project {
    pub fn law(&self) -> Result<Law<'_>> {
        self.rules.over(self)
    }

    /// A hash of all that the rules are judged on, but verdicts. `None` without an `oath.toml`.
    pub fn law_hash(&self) -> Option<String> {
        let text = self.rules.text.as_ref()?;
        let names = self.survey.definitions.iter().map(|(name, def)| (name, def.hash, &def.uses));
        Some(Hash::of(format!("{text:?} {:?}", Vec::from_iter(names)).as_bytes()).to_string())
    }
}

/// Adds the rulings to the report of a whole check. An incomplete one shows nothing to rule on.
pub fn judge(project: &Project, law: &Law, report: &mut Report, provers: &Provers) -> Result<()> {
    if report.outcome != Outcome::Incomplete {
        let facts = facts(&project.program, &law.needs(), provers)?;
        report.law.extend(law.judge(&report.properties, &facts));
        report.settle();
    }
    Ok(())
}

/// What a check of the project would rule, and its assumptions. Without an `oath.toml` there is no check.
pub fn rulings(job: &Job) -> Result<(Vec<Ruling>, Vec<Assumed>)> {
    let at = job.workspace.location();
    if at.rules()?.text.is_none() {
        return Ok(Default::default());
    }
    let project = Project::load(at, &[])?;
    let (law, mut checked) = (project.law()?, Checked::new(&project, job)?);
    judge(&project, &law, &mut checked.report, &checked.provers)?;
    Ok((checked.report.law, law.assumed()))
}

/// A check that left no property unchecked, with its solvers still at hand. Its rules are not judged yet.
pub struct Checked<'a> {
    pub report: Report,
    /// The lock that `--update` would write.
    pub lock: Lock,
    pub provers: Provers<'a>,
}

impl<'a> Checked<'a> {
    /// As `oath check` with no options.
    pub fn new(project: &Project, job: &'a Job) -> Result<Self> {
        let (lock, law) = (project::read_lock(&job.workspace.location().lock)?, project.law().ok());
        let request =
            Request { law: law.as_ref(), ..Request::new(project, &lock, Options::default()) };
        Self::run(request, Provers::new(job)?)
    }

    pub fn run(request: Request, provers: Provers<'a>) -> Result<Self> {
        let (report, lock) = gate::check(request, &provers)?;
        match report.outcome {
            Outcome::Incomplete => {
                Err(Error::Refused(format!("the solver left some properties unchecked\n{report}")))
            }
            _ => Ok(Self { report, lock, provers }),
        }
    }
}
