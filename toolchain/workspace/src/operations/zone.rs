//! `oath zone`: lists zones, and moves functions between them.

use std::fmt;

use oath_check::{Ruling, Standing, render::visible};
use oath_law::{Law, Zone, config};
use oath_store::{Store, journal::Entry};
use serde::Serialize;

use super::Author;
use crate::{
    error::{Error, Result},
    law::{self, Checked},
    output::{Count, Report, Status, emit},
    project::{LockArg, Project},
    solver::SolverArgs,
};

const FORMAT: &str = "oath-zone/1";

/// List the zones of oath.toml, or move functions between them
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  oath zone list
  oath zone promote 'fee-*' --to critical
  oath zone demote refund --reason 'being rewritten'")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(Debug, clap::Subcommand)]
enum Action {
    /// Show each function's zone
    List(LockArg),
    /// Move functions to a higher zone, if they meet all of its rules
    Promote(Move),
    /// Move functions to a lower zone
    Demote(Move),
}

#[derive(Debug, clap::Args)]
struct Move {
    /// A function, or a pattern in which * stands for any text
    pattern: String,
    /// draft, hardened or critical [default: the next one]
    #[arg(long, value_name = "ZONE")]
    to: Option<Zone>,
    /// Why, for the journal
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
    #[command(flatten)]
    at: LockArg,
    #[command(flatten)]
    author: Author,
    #[command(flatten)]
    solver: SolverArgs,
}

#[derive(Debug, Serialize)]
struct Member {
    name: String,
    zone: Zone,
}

#[derive(Debug, Serialize)]
struct Listed {
    format: &'static str,
    functions: Vec<Member>,
}

#[derive(Debug, Serialize)]
struct Moved {
    format: &'static str,
    pattern: String,
    to: Zone,
    /// The functions that change zone, each with the one that it was in.
    functions: Vec<Member>,
    moved: bool,
    /// What a promotion lacks, or what a demotion leaves resting on a lower zone.
    broken: Vec<Ruling>,
}

pub fn run(store: &Store, args: &Args, json: bool) -> Result<Status> {
    match &args.action {
        Action::List(at) => {
            let project = Project::load(at, &[])?;
            let law = project.law()?;
            let functions = law.zones().map(|(name, zone)| Member { name: name.to_owned(), zone });
            emit(&Listed { format: FORMAT, functions: functions.collect() }, json)
        }
        Action::Promote(args) => emit(&relocate(store, args, true)?, json),
        Action::Demote(args) => emit(&relocate(store, args, false)?, json),
    }
}

fn relocate(store: &Store, args: &Move, up: bool) -> Result<Moved> {
    let project = Project::load(&args.at, &[])?;
    let (before, pattern) = (project.law()?, &args.pattern);
    let names = before.matching(pattern).map_err(|problem| Error::Refused(problem.0))?;
    let to = args.to.unwrap_or_else(|| next(&before, &names, up));
    let edited = project.rules.with_text(config::with_zone(project.rules.text(), pattern, to))?;
    let after = edited.over(&project)?;

    let moving = names.iter().filter(|name| before.zone(name) != after.zone(name));
    let functions: Vec<_> =
        moving.map(|name| Member { name: (*name).to_owned(), zone: before.zone(name) }).collect();
    if let Some(Member { name, zone }) = functions.iter().find(|member| (member.zone < to) != up) {
        let verb = if up { "demote" } else { "promote" };
        return Err(Error::Refused(format!("`{name}` is {zone}, so this would {verb} it")));
    }
    if functions.is_empty() {
        return Err(Error::Refused(match names.iter().all(|name| before.zone(name) == to) {
            true => format!("`{pattern}` is {to} already"),
            false => format!(
                "names or longer patterns in [zones] decide for all that `{pattern}` would move"
            ),
        }));
    }

    let mut broken: Vec<_> = if up {
        let Checked { report, farm, .. } = &Checked::new(&project, &args.at, &args.solver)?;
        let facts = law::facts(&project.program, &after.needs(), farm)?;
        let judge =
            |member: &Member| after.judge_function(&member.name, &report.properties, &facts);
        functions.iter().flat_map(judge).collect()
    } else {
        let footing = after.zones().flat_map(|(name, _)| after.judge_footing(name, &[]));
        let is_demoted = |name: &String| before.zone(name) != after.zone(name);
        footing.filter(|ruling| ruling.path.last().is_some_and(is_demoted)).collect()
    };
    broken.retain(|ruling| ruling.status == Standing::Violated);
    let moved = !up || broken.is_empty();
    if moved {
        let entries = functions.iter().map(|member| entry(&project, args, member, to));
        project.rules.replace(&edited, store, entries)?;
    }
    Ok(Moved { format: FORMAT, pattern: pattern.clone(), to, functions, moved, broken })
}

/// One step from the zone that is furthest behind.
fn next(law: &Law, names: &[&str], up: bool) -> Zone {
    let has = |zone| names.iter().any(|name| law.zone(name) == zone);
    match up {
        _ if has(if up { Zone::Draft } else { Zone::Critical }) => Zone::Hardened,
        true => Zone::Critical,
        false => Zone::Draft,
    }
}

fn entry(project: &Project, args: &Move, Member { name, zone }: &Member, to: Zone) -> Entry {
    let reason = args.reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
    Entry {
        author: args.author.name().to_owned(),
        name: name.clone(),
        kind: "zone".to_owned(),
        status: if *zone < to { "promoted" } else { "demoted" }.to_owned(),
        hash: project.survey.definitions[name].hash.to_string(),
        guarantee: format!("from {zone} to {to}{reason}"),
        ..Entry::default()
    }
}

impl Report for Listed {}

impl fmt::Display for Listed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.functions
            .iter()
            .try_for_each(|Member { name, zone }| writeln!(f, "{zone:8}  {}", visible(name)))
    }
}

impl Report for Moved {
    fn status(&self) -> Status {
        if self.moved { Status::Fine } else { Status::Found }
    }
}

impl fmt::Display for Moved {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (to, rules) = (self.to, Count(self.broken.len(), "rule", "rules"));
        self.broken.iter().filter_map(Ruling::notice).try_for_each(|notice| notice.fmt(f))?;
        if !self.moved {
            return writeln!(f, "not promoted: as {to}, {} would break {rules}", self.pattern);
        }
        for Member { name, zone } in &self.functions {
            writeln!(f, "{} is now {to}, and was {zone}", visible(name))?;
        }
        match self.broken.is_empty() {
            true => Ok(()),
            false => writeln!(f, "this breaks {rules}, so `oath check` will fail"),
        }
    }
}
