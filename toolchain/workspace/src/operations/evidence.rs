//! Signs waivers, and writes and verifies the file that shows a contract met.

use std::{collections::BTreeMap, path::Path, time::SystemTime};

use oath_check::{Change, Outcome, Verdict};
use oath_law::{
    Law,
    assumptions::{Assumed, Observations, Time},
    config,
    evidence::{self, Evidence, Fault, fault},
};
use oath_prover::Effort;
use oath_registry::PublicKey;
use oath_scheduler::Config;
use oath_store::journal::Entry;
use serde::Serialize;

use crate::{
    error::{Error, Result},
    files::{self, Kind},
    gate::{self, Options, Provers},
    job::Job,
    program::Program,
    project::{self, Project},
    registry::keys::KeyFile,
    rules::{self, Checked, Rules},
};

#[derive(Debug, Serialize)]
pub struct Exported {
    format: &'static str,
    /// `None` if the check failed.
    pub file: Option<String>,
    pub check: oath_check::Report,
    pub assumptions: Vec<Assumed>,
}

#[derive(Debug, Default, Serialize)]
pub struct Verified {
    format: &'static str,
    pub verified: bool,
    pub fault: Option<Fault>,
    /// The public keys that the rules let waive a criterion.
    pub signers: BTreeMap<String, PublicKey>,
    pub journal_entries: usize,
    pub check: Option<oath_check::Report>,
    /// As the exporter recorded them. None is tried again.
    pub assumptions: Vec<Assumed>,
    /// The moment for which the age of their results was judged, if there are any.
    pub assumptions_as_of: Option<Time>,
}

#[derive(Debug, Serialize)]
pub struct Signed {
    format: &'static str,
    #[serde(flatten)]
    pub waiver: config::Waiver,
    /// What was signed for.
    pub lacks: String,
}

/// Checks the project and, if it passes, writes the evidence to `file`.
pub fn export(job: &Job, file: &Path) -> Result<Exported> {
    files::require_writable(file, Kind::Evidence)?;
    let project = Project::load(job.workspace.location(), &[])?;
    let law = project.law()?;
    let mut checked = Checked::new(&project, job)?;
    rules::judge(&project, &law, &mut checked.report, &checked.provers)?;
    let passed = checked.report.outcome == Outcome::Passed;
    if passed {
        let Project { program: Program { env, names, .. }, survey, rules, .. } = &project;
        let text =
            evidence::write(env, names, survey, &checked.lock, rules.text(), law.observations());
        files::write(file, Kind::Evidence, text.map_err(|problem| rules.bad(problem))?)?;
    }
    let file = passed.then(|| file.display().to_string());
    Ok(Exported {
        format: "oath-evidence-export/1",
        file,
        check: checked.report,
        assumptions: law.assumed(),
    })
}

/// Replays `file` with no store and no cache, by the rules in it or else by `own_law`.
pub fn verify(job: &Job, file: &Path, own_law: Option<&Path>) -> Result<Verified> {
    let read_own = |path: &Path| {
        Rules { path: path.to_owned(), ..Rules::default() }.with_text(Ok(project::read_text(path)?))
    };
    let own_law = own_law.map(read_own).transpose()?;
    let unreadable = |problem| Error::Refused(format!("cannot use {}: {problem}", file.display()));
    let nothing = Verified { format: "oath-evidence-verify/1", ..Verified::default() };
    let Evidence { env, names, survey, lock, mut config, observations, journal_entries } =
        match evidence::read(&project::read_text(file)?).map_err(unreadable)? {
            Ok(evidence) => evidence,
            Err(fault) => return Ok(Verified { fault: Some(fault), ..nothing }),
        };
    if let Some(own) = own_law {
        let carried = std::mem::replace(&mut config, own.config).waivers;
        config.waivers = carried;
        config.waivers.retain(|waiver| config.contract.criteria.contains_key(&waiver.criterion));
    }
    let program = Program { env, names, ..Program::default() };
    let project = Project { program, survey, rules: Rules::default(), hints: Default::default() };
    // Evidence is about its release, and so does not lapse. But it cannot be from the future.
    let as_of = observations.as_of.min(Time::of(SystemTime::now()));
    let law = match Law::new(&config, &project.program.env, &project.program.names, &project.survey)
    {
        Ok(law) => law.observing(Observations { as_of, ..observations }),
        Err(problem) => return Ok(Verified { fault: Some(fault("law", problem)), ..nothing }),
    };

    let confirm = law.needs_confirmation();
    let options = Options { frozen: true, effort: Effort::Quick, confirm, ..Options::default() };
    let provers = Provers::with(job, Config { cache: None, ..job.workspace.solver().local()? })?;
    let mut checked = Checked::run(gate::Request::new(&project, &lock, options), provers)?;
    rules::judge(&project, &law, &mut checked.report, &checked.provers)?;
    // The reader has no lock to update.
    let report = oath_check::Report { lock: oath_check::LockState::Current, ..checked.report };
    let fault = blame(&report, &config);
    Ok(Verified {
        verified: fault.is_none(),
        fault,
        signers: config.contract.signers.clone(),
        journal_entries,
        check: Some(report),
        assumptions: law.assumed(),
        assumptions_as_of: Some(as_of).filter(|it| *it != Time::default()),
        ..nothing
    })
}

/// The part that a replay shows to be wrong, if any.
fn blame(report: &oath_check::Report, config: &config::Config) -> Option<Fault> {
    if let Some(row) = report.properties.iter().find(|row| row.change != Change::None) {
        let claimed = row.was.map_or("absent", Verdict::words);
        return Some(fault(
            "plans",
            format!("{} is recorded as {claimed}, and replay does not show that", row.name()),
        ));
    }
    let broken = report.law.iter().filter(|ruling| ruling.is_broken());
    // A claim that lost its waiver is broken too, and the waiver is the cause.
    let first =
        broken.clone().find(|ruling| ruling.kind == "contract").or(broken.clone().next())?;
    let has_waiver = config.waivers.iter().any(|waiver| waiver.criterion == first.rule);
    Some(match &*first.kind {
        "contract" if has_waiver => {
            fault("waivers", format!("no valid waiver covers {}", first.rule))
        }
        "contract" => {
            fault("contract", format!("{} has neither evidence nor a waiver", first.rule))
        }
        kind => fault("law", format!("{kind} {} is broken", first.rule)),
    })
}

/// Signs for what `criterion` lacks today, and adds the waiver to the rules.
pub fn waive(job: &Job, criterion: &str, reason: &str, key: &KeyFile) -> Result<Signed> {
    let (project, key) = (Project::load(job.workspace.location(), &[])?, key.or_default()?);
    let law = project.law()?;
    let Checked { report, provers, .. } = &Checked::new(&project, job)?;
    let facts = rules::facts(&project.program, &law.needs(), provers)?;
    let signed = law.waive(criterion, reason, &key, &report.properties, &facts);
    let (waiver, lacks) = signed.map_err(|problem| Error::Refused(problem.0))?;
    let edited = project.rules.with_text(config::with_waiver(project.rules.text(), &waiver))?;
    let entry = Entry {
        author: waiver.signer.clone(),
        name: waiver.criterion.clone(),
        kind: "waiver".to_owned(),
        status: "waived".to_owned(),
        guarantee: waiver.reason.clone(),
        ..Entry::default()
    };
    project.rules.replace(&edited, job.store(), [entry])?;
    Ok(Signed { format: "oath-waiver/1", waiver, lacks })
}
