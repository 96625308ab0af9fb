//! Tries a project's assumptions against the real capabilities. Nothing else about them touches one.

use std::time::{Duration, SystemTime};

use oath_compiler::{Exchange, Trial};
use oath_kernel::lang::Env;
use oath_law::assumptions::{Assumption, Failure, Time, Tried};
use serde::Serialize;

use crate::{
    error::{Error, Result},
    files::{self, Kind},
    job::{Job, Progress},
    project::Project,
};

#[derive(Clone, Debug)]
pub struct Request {
    /// Names, or patterns in which `*` stands for any text. None means all.
    pub names: Vec<String>,
    /// For each input.
    pub time_limit: Duration,
    /// Whether the result has what the capabilities were asked and gave, which may be secret.
    pub show_calls: bool,
}

#[derive(Debug, Serialize)]
pub struct Verified {
    format: &'static str,
    pub assumptions: Vec<Row>,
    /// The file that has the results, if there were any.
    pub record: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Row {
    pub name: String,
    pub owner: String,
    pub hash: String,
    pub time: Time,
    pub outcome: Outcome,
    /// Why it was not tried.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    pub inputs: Vec<InputRow>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Checked,
    Failed,
    /// A capability could not be supplied. That says nothing of the world, so it is not recorded.
    NotTried,
}

#[derive(Debug, Serialize)]
pub struct InputRow {
    pub input: String,
    /// Why the assumption did not hold on it.
    pub problem: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<Exchange>,
}

pub fn verify(job: &Job, request: &Request) -> Result<Verified> {
    let at = job.workspace.location();
    if at.rules()?.config.assumptions.is_empty() {
        return Err(Error::Refused("there is no oath.toml with an [[assumption]] here".into()));
    }
    let project = Project::load(at, &[])?;
    let (law, path) = (project.law()?, project.rules.record_path());
    let refused = |problem: oath_law::Error| Error::Refused(problem.0);
    let named = request.names.iter().map(|pattern| law.assumptions(pattern).map_err(refused));
    let named = named.collect::<Result<Vec<_>>>()?.concat();
    let mut chosen = law.assumptions("*").map_err(refused)?;
    chosen.retain(|it| named.is_empty() || named.iter().any(|named| std::ptr::eq(*named, *it)));
    files::require_writable(&path, Kind::AssumptionResults)?;

    let (mut rows, mut record) = (Vec::new(), None);
    for (done, assumption) in chosen.iter().enumerate() {
        let subject = &assumption.stated.name;
        job.report(Progress { stage: "trying", done, total: chosen.len(), subject });
        let row = try_out(&project.program.env, assumption, request);
        // Each is saved at once, so that an interruption loses no finished result.
        if row.outcome != Outcome::NotTried {
            project.rules.add_result(row.result())?;
            record = Some(path.display().to_string());
        }
        rows.push(row);
    }
    Ok(Verified { format: "oath-verify-assumptions/1", assumptions: rows, record })
}

fn try_out(env: &Env, assumption: &Assumption, request: &Request) -> Row {
    let time = Time::of(SystemTime::now());
    let arguments = assumption.inputs.iter().map(|input| input.terms.clone()).collect();
    let trials = Trial::run(env, assumption.function, arguments, request.time_limit);
    let error = trials.as_ref().err().cloned();
    let inputs = assumption.inputs.iter().zip(trials.unwrap_or_default());
    let inputs = Vec::from_iter(inputs.map(|(input, trial)| InputRow {
        input: input.text.clone(),
        problem: problem(&trial),
        calls: if request.show_calls { trial.calls } else { Vec::new() },
    }));
    let outcome = match error {
        Some(_) => Outcome::NotTried,
        None if inputs.iter().any(|input| input.problem.is_some()) => Outcome::Failed,
        None => Outcome::Checked,
    };
    let (name, owner) = (assumption.stated.name.clone(), assumption.stated.owner.clone());
    Row { name, owner, hash: assumption.hash().to_string(), time, outcome, error, inputs }
}

fn problem(Trial { result, calls }: &Trial) -> Option<String> {
    let unanswered = calls.iter().find(|call| call.reply.is_empty());
    Some(match (result, unanswered) {
        (Ok(true), _) if calls.is_empty() => "it calls no capability, and so shows nothing".into(),
        (Ok(true), _) => return None,
        (Ok(false), None) => "it is false".to_owned(),
        (Ok(false), Some(Exchange { capability, .. })) => {
            format!("it is false after `{capability}` gave \"\", as a failed call does")
        }
        (Err(why), _) => format!("it has no value: {why}"),
    })
}

impl Row {
    pub fn failures(&self) -> Vec<Failure> {
        let failure =
            |it: &InputRow| Some(Failure { input: it.input.clone(), problem: it.problem.clone()? });
        self.inputs.iter().filter_map(failure).collect()
    }

    fn result(&self) -> Tried {
        let (name, hash) = (self.name.clone(), self.hash.clone());
        Tried { name, hash, time: self.time, inputs: self.inputs.len(), failures: self.failures() }
    }
}
