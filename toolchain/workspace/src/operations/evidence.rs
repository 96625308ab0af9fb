//! `oath evidence`: signs waivers, and writes and verifies the file that shows a contract met.

use std::{
    collections::BTreeMap,
    fmt,
    path::{Path, PathBuf},
};

use oath_check::{Change, Outcome, Verdict, render::visible};
use oath_law::{
    Law, config,
    evidence::{self, Evidence, Fault, fault},
};
use oath_prover::Effort;
use oath_registry::PublicKey;
use oath_store::{Store, journal::Entry};
use serde::Serialize;

use super::check::Options;
use crate::{
    error::{Error, Result},
    files::{self, Kind},
    law::{self, Checked, Rules},
    output::{self, Report, Status, emit},
    program::Program,
    project::{self, LockArg, Project},
    registry::keys::KeyArg,
    solver::SolverArgs,
};

/// Export or verify the evidence that the contract in oath.toml is met, or waive a part of it
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  oath evidence export -o release.evidence
  oath evidence verify release.evidence --law oath.toml
  oath evidence waive fees-tested --reason 'the result is only displayed' --key release.key")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(Debug, clap::Subcommand)]
enum Action {
    /// Check the project and, if it passes, write its objects, plans, rules and waivers
    Export {
        /// The file to write
        #[arg(short, long, value_name = "FILE")]
        output: PathBuf,
        #[command(flatten)]
        at: LockArg,
        #[command(flatten)]
        solver: SolverArgs,
    },
    /// Replay a file's proofs and judge its rules again, with no store and no cache
    Verify {
        /// What `export` wrote
        file: PathBuf,
        /// Judge by this oath.toml and its signers, instead of the one in the file
        #[arg(long, value_name = "FILE")]
        law: Option<PathBuf>,
        #[command(flatten)]
        solver: SolverArgs,
    },
    /// Sign for what a criterion lacks today, and add the waiver to oath.toml
    Waive(Waive),
}

#[derive(Debug, clap::Args)]
struct Waive {
    /// Its name in [contract.criteria]
    criterion: String,
    /// Why the release may go without it
    #[arg(long, value_name = "TEXT")]
    reason: String,
    #[command(flatten)]
    key: KeyArg,
    #[command(flatten)]
    at: LockArg,
    #[command(flatten)]
    solver: SolverArgs,
}

#[derive(Debug, Serialize)]
struct Exported {
    format: &'static str,
    /// `None` if the check failed.
    file: Option<String>,
    check: oath_check::Report,
}

#[derive(Debug, Default, Serialize)]
struct Verified {
    format: &'static str,
    verified: bool,
    fault: Option<Fault>,
    /// The public keys that the rules let waive a criterion.
    signers: BTreeMap<String, PublicKey>,
    journal_entries: usize,
    check: Option<oath_check::Report>,
}

#[derive(Debug, Serialize)]
struct Signed {
    format: &'static str,
    #[serde(flatten)]
    waiver: config::Waiver,
    /// What was signed for.
    lacks: String,
}

pub fn run(store: &Store, args: &Args, json: bool) -> Result<Status> {
    match &args.action {
        Action::Export { output, at, solver } => emit(&export(output, at, solver)?, json),
        Action::Verify { file, law, solver } => emit(&verify(file, law.as_deref(), solver)?, json),
        Action::Waive(args) => emit(&waive(store, args)?, json),
    }
}

fn export(file: &Path, at: &LockArg, solver: &SolverArgs) -> Result<Exported> {
    files::require_writable(file, Kind::Evidence)?;
    let project = Project::load(at, &[])?;
    let law = project.law()?;
    let mut checked = Checked::new(&project, at, solver)?;
    law::judge(&project, &law, &mut checked.report, &checked.farm)?;
    let passed = checked.report.outcome == Outcome::Passed;
    if passed {
        let Project { program: Program { env, names, .. }, survey, rules, .. } = &project;
        let text = evidence::write(env, names, survey, &checked.lock, rules.text());
        files::write(file, Kind::Evidence, text.map_err(|problem| rules.bad(problem))?)?;
    }
    let file = passed.then(|| file.display().to_string());
    Ok(Exported { format: "oath-evidence-export/1", file, check: checked.report })
}

fn verify(file: &Path, own_law: Option<&Path>, solver: &SolverArgs) -> Result<Verified> {
    let read_own = |path: &Path| {
        Rules { path: path.to_owned(), ..Rules::default() }.with_text(Ok(project::read_text(path)?))
    };
    let own_law = own_law.map(read_own).transpose()?;
    let unreadable = |problem| Error::Refused(format!("cannot use {}: {problem}", file.display()));
    let nothing = Verified { format: "oath-evidence-verify/1", ..Verified::default() };
    let Evidence { env, names, survey, lock, mut config, journal_entries } =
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
    let law = match Law::new(&config, &project.program.env, &project.survey) {
        Ok(law) => law,
        Err(problem) => return Ok(Verified { fault: Some(fault("law", problem)), ..nothing }),
    };

    let options = Options { frozen: true, effort: Effort::Quick, ..Options::default() };
    let solver = SolverArgs { no_cache: true, ..solver.clone() };
    let mut checked = Checked::with(&project, &lock, &options, &solver)?;
    law::judge(&project, &law, &mut checked.report, &checked.farm)?;
    // The reader has no lock to update.
    let report = oath_check::Report { lock: oath_check::LockState::Current, ..checked.report };
    let fault = blame(&report, &config);
    Ok(Verified {
        verified: fault.is_none(),
        fault,
        signers: config.contract.signers.clone(),
        journal_entries,
        check: Some(report),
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

fn waive(store: &Store, args: &Waive) -> Result<Signed> {
    let (project, key) = (Project::load(&args.at, &[])?, args.key.or_default()?);
    let law = project.law()?;
    let Checked { report, farm, .. } = &Checked::new(&project, &args.at, &args.solver)?;
    let facts = law::facts(&project.program, &law.needs(), farm)?;
    let signed = law.waive(&args.criterion, &args.reason, &key, &report.properties, &facts);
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
    project.rules.replace(&edited, store, [entry])?;
    Ok(Signed { format: "oath-waiver/1", waiver, lacks })
}

impl Report for Exported {
    fn status(&self) -> Status {
        output::Report::status(&self.check)
    }
}

impl fmt::Display for Exported {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.file {
            Some(file) => writeln!(f, "{}wrote {}", self.check, visible(file)),
            None => writeln!(f, "{}no evidence was written", self.check),
        }
    }
}

impl Report for Verified {
    fn status(&self) -> Status {
        if self.verified { Status::Fine } else { Status::Found }
    }
}

impl fmt::Display for Verified {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rulings = || self.check.iter().flat_map(|check| &check.law);
        let with = |status| {
            rulings().filter(move |ruling| ruling.kind == "contract" && ruling.status == status)
        };
        for met in with(oath_check::Standing::Holds) {
            writeln!(f, "✓ {}", visible(&format!("contract {}  {}", met.rule, met.message)))?;
        }
        self.check.iter().try_for_each(|check| check.fmt(f))?;
        for (name, key) in &self.signers {
            writeln!(f, "signer {} is {key}", visible(name))?;
        }
        match &self.fault {
            Some(Fault { part, problem }) => {
                writeln!(f, "NOT VERIFIED: {part}: {}", visible(problem))
            }
            None => {
                let [met, waived] = [oath_check::Standing::Holds, oath_check::Standing::Waived]
                    .map(|status| with(status).count());
                writeln!(
                    f,
                    "verified: {} met by evidence, {waived} WAIVED",
                    output::Count(met, "criterion", "criteria")
                )
            }
        }
    }
}

impl Report for Signed {}

impl fmt::Display for Signed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let config::Waiver { criterion, signer, .. } = &self.waiver;
        writeln!(
            f,
            "{}",
            visible(&format!("{signer} waived {criterion}, for this code only: {}", self.lacks))
        )
    }
}
