//! Lists zones, and moves functions between them.

use oath_check::{Ruling, Standing};
use oath_law::{Law, Zone, config};
use oath_store::journal::Entry;
use serde::Serialize;

use crate::{
    error::{Error, Result},
    job::Job,
    project::Project,
    rules::{self, Checked},
};

const FORMAT: &str = "oath-zone/1";

#[derive(Debug, Serialize)]
pub struct Member {
    pub name: String,
    pub zone: Zone,
}

#[derive(Debug, Serialize)]
pub struct Listed {
    format: &'static str,
    pub functions: Vec<Member>,
}

#[derive(Debug, Serialize)]
pub struct Moved {
    format: &'static str,
    pub pattern: String,
    pub to: Zone,
    /// The functions that change zone, each with the one that it was in.
    pub functions: Vec<Member>,
    pub moved: bool,
    /// What a promotion lacks, or what a demotion leaves resting on a lower zone.
    pub broken: Vec<Ruling>,
}

#[derive(Clone, Debug)]
pub struct Move {
    /// A function, or a pattern in which `*` stands for any text.
    pub pattern: String,
    /// The zone, if not the next one.
    pub to: Option<Zone>,
    pub reason: Option<String>,
}

pub fn list(job: &Job) -> Result<Listed> {
    let project = Project::load(job.workspace.location(), &[])?;
    let law = project.law()?;
    let functions = law.zones().map(|(name, zone)| Member { name: name.to_owned(), zone });
    Ok(Listed { format: FORMAT, functions: functions.collect() })
}

/// Moves functions up, if they meet all the rules of their new zone.
pub fn promote(job: &Job, request: &Move) -> Result<Moved> {
    relocate(job, request, true)
}

pub fn demote(job: &Job, request: &Move) -> Result<Moved> {
    relocate(job, request, false)
}

fn relocate(job: &Job, request: &Move, up: bool) -> Result<Moved> {
    let project = Project::load(job.workspace.location(), &[])?;
    let (before, pattern) = (project.law()?, &request.pattern);
    let names = before.matching(pattern).map_err(|problem| Error::Refused(problem.0))?;
    let to = request.to.unwrap_or_else(|| next(&before, &names, up));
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
        let Checked { report, provers, .. } = &Checked::new(&project, job)?;
        let facts = rules::facts(&project.program, &after.needs(), provers)?;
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
        let entries = functions.iter().map(|member| entry(job, &project, request, member, to));
        project.rules.replace(&edited, job.store(), entries)?;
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

fn entry(
    job: &Job,
    project: &Project,
    request: &Move,
    Member { name, zone }: &Member,
    to: Zone,
) -> Entry {
    let reason = request.reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
    Entry {
        author: job.author.clone(),
        name: name.clone(),
        kind: "zone".to_owned(),
        status: if *zone < to { "promoted" } else { "demoted" }.to_owned(),
        hash: project.survey.definitions[name].hash.to_string(),
        guarantee: format!("from {zone} to {to}{reason}"),
        ..Entry::default()
    }
}
