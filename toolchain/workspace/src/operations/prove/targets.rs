//! Turns a request's targets into properties, putting those that are files first.

use std::path::{Path, PathBuf};

use super::Request;
use crate::{
    codebase::Codebase,
    error::{Error, Result},
    job::Job,
    operations::put,
    proving::Selection,
    sources,
    words::shell_word,
};

pub struct Targets {
    pub codebase: Codebase,
    pub selection: Selection,
    /// The names that were asked for and have no property.
    pub unspecified: Vec<String>,
}

pub fn select(job: &Job, request: &Request) -> Result<Targets> {
    let codebase = Codebase::current(job)?;
    let (mut paths, mut asked) = (Vec::new(), request.names.clone());
    for target in &request.targets {
        match is_path(&codebase, target)? {
            true => paths.push(target.clone()),
            false => asked.push(target.to_string_lossy().into_owned()),
        }
    }
    let mut names = if paths.is_empty() { Vec::new() } else { put_sources(job, &paths)?.names };
    let codebase = match paths.is_empty() && codebase.is_stored() {
        true => codebase,
        false => Codebase::to_update(job)?,
    };
    if request.all {
        names.extend(codebase.all_names()?);
    } else if names.len() + asked.len() > 0 {
        codebase.require_store()?;
    }
    let (mut selection, mut unspecified) = (Selection::default(), Vec::new());
    for name in &names {
        codebase.lookup(name)?;
        selection.add_name(&codebase.program, name)?;
    }
    for target in asked {
        if let Some(name) = Selection::name_in(&target, |name| codebase.bindings.contains_key(name))
        {
            codebase.lookup(name)?;
        }
        if selection.add(&codebase.program, &target)? == 0 {
            unspecified.push(target);
        }
    }
    Ok(Targets { codebase, selection, unspecified })
}

fn put_sources(job: &Job, paths: &[PathBuf]) -> Result<put::Put> {
    let options = put::Options {
        skip_unchanged: true,
        may_redefine: false,
        ..put::Options::new(&job.author)
    };
    let put = put::put_paths(job, paths, &options)?;
    if let Some(rejected) = put.rejected {
        return Err(rejected.errors.into());
    }
    // The name still stands for an earlier version, whose verdicts would pass for the file's.
    if let Some((row, why)) = put.rows.iter().find_map(|row| Some((row, row.held_back()?))) {
        let error = if row.status == "blocked" { Error::Forbidden } else { Error::Refused };
        return Err(error(format!("{} is {why}", row.name)));
    }
    Ok(put)
}

/// Fails for a stored name that is also the path of sources, which may have changed since.
fn is_path(codebase: &Codebase, target: &Path) -> Result<bool> {
    let text = target.to_string_lossy();
    if !Selection::reads(&codebase.program, &text) && !codebase.is_damaged(&text) {
        return Ok(text == "-"
            || target.exists()
            || sources::has_source_extension(target)
            || text.ends_with('/'));
    }
    if !sources::are_at(target) {
        return Ok(false);
    }
    let name = Selection::name_in(&text, |name| codebase.bindings.contains_key(name));
    let name = name.unwrap_or(&text);
    Err(Error::Refused(format!(
        "`{text}` could be the stored definition or the sources at that path; write {} or {}",
        shell_word(&format!("({name}){}", text.strip_prefix(name).unwrap_or_default())),
        shell_word(&format!("./{text}")),
    )))
}
