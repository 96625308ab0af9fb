//! Replays a project's lock against its sources, and reports what moved.

use std::path::PathBuf;

use oath_check::{LockState, Outcome, Report, lock::Plans, shard};
use oath_law::assumptions::{Assumed, State};
use oath_store::notes::Book;

use crate::{
    error::{Error, Result},
    files::{self, Kind},
    gate::{self, Base, Provers},
    hints,
    job::Job,
    project::{self, Project},
    rules,
    words::visible,
};

pub use crate::gate::Options;

#[derive(Clone, Debug, Default)]
pub struct Request {
    /// Files, or folders to search. None means the project's sources.
    pub paths: Vec<PathBuf>,
    pub options: Options,
    /// The reason with which to accept every breach.
    pub accept: Option<String>,
    /// A git revision to judge against, beside the lock.
    pub base: Option<String>,
    /// The definitions, properties and files to check. None means all.
    pub only: Vec<String>,
}

fn load(job: &Job, paths: &[PathBuf]) -> Result<Project> {
    let hints = hints::kept(job.store())?;
    Ok(Project { hints, ..Project::load(job.workspace.location(), paths)? })
}

pub fn check(job: &Job, request: &Request) -> Result<Report> {
    let (Request { paths, options, only, .. }, path) = (request, &job.workspace.location().lock);
    let project = load(job, paths)?;
    let lock = match options.update {
        true => project::read_merged_lock(path)?,
        false => project::read_lock_beside(path, &project.survey)?,
    };
    let law = project.law()?;
    let base = request.base.as_ref().map(|base| Base::load(base, path, paths)).transpose()?;
    let is_lock_alone = options.frozen || options.shard.is_some();
    let found = (!is_lock_alone).then(|| job.store().notes(Book::Proofs)).transpose()?;
    let found = found.map(|notes| Plans(notes.records));
    let request = gate::Request {
        law: Some(&law),
        base: base.as_ref(),
        only,
        accept: request.accept.as_deref(),
        found: found.as_ref(),
        ..gate::Request::new(&project, &lock, *options)
    };
    let provers = Provers::new(job)?;
    let (mut report, new) = gate::check(request, &provers)?;
    match &mut report.shard {
        Some(part) => part.paths = paths.clone(),
        None if only.is_empty() => rules::judge(&project, &law, &mut report, &provers)?,
        None => {}
    }
    base.iter().flat_map(|base| &base.warning).for_each(|warning| job.warn(warning));
    // A criterion decides whether it fails the check, but it is never passed over in silence.
    for Assumed { name, state, detail, .. } in law.assumed() {
        if state == State::Failed {
            job.warn(&visible(&format!("the assumption {name} has failed: {detail}")));
        }
    }
    if options.update && report.outcome != Outcome::Incomplete && !report.update_refused {
        files::write(path, Kind::ProofLock, new.to_string())?;
        report.lock = LockState::Updated;
    }
    Ok(report)
}

/// Joins the JSON reports of all `shards` into the unsharded report.
pub fn merge(job: &Job, shards: &[PathBuf], paths: &[PathBuf]) -> Result<Report> {
    let lock = &job.workspace.location().lock;
    let read = |path: &PathBuf| Ok((path.display().to_string(), project::read_text(path)?));
    let (part, mut report) = shard::merge(&shards.iter().map(read).collect::<Result<Vec<_>>>()?)?;
    // Away from the project there are only the shards to compare, and no rule can be judged.
    if part.law.is_none() & paths.is_empty() && !lock.exists() {
        return Ok(report);
    }
    let project = load(job, if paths.is_empty() { &part.paths } else { paths })?;
    let sources = gate::sources_hash(&project, &project::read_lock(lock)?);
    if (&project.law_hash(), &sources) != (&part.law, &part.sources) {
        let why = "the shards were checked with another oath.toml or other sources, hints or lock than these";
        return Err(Error::Refused(format!("cannot merge the reports: {why}")));
    }
    if part.law.is_some() {
        rules::judge(&project, &project.law()?, &mut report, &Provers::new(job)?)?;
    }
    Ok(report)
}
