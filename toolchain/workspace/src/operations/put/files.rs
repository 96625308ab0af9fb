//! Puts files. In a project, its own files mean what they mean among their siblings.

use std::{collections::BTreeSet, path::PathBuf};

use super::{Options, Put, drop_unchanged, put_forms, submit};
use crate::{
    codebase::Codebase,
    error::Result,
    job::Job,
    program::Admitted,
    project::{own_files, resolve, store_definitions},
    sources,
};

pub fn put_paths(job: &Job, paths: &[PathBuf], options: &Options) -> Result<Put> {
    let (own, others) = split(job, paths)?;
    let mut put = if own.is_empty() { Put::default() } else { put_own(job, &own, options)? };
    if !others.is_empty() {
        let forms = sources::read(&others)?;
        let rest = put_forms(&Codebase::to_update(job)?, &forms, options)?;
        put.rows.extend(rest.rows);
        put.names.extend(rest.names);
        put.steps.extend(rest.steps);
        (put.rejected, put.warning) = (rest.rejected, rest.warning.or(put.warning));
    }
    Ok(put)
}

/// The files at `paths` that are the project's sources, resolved, and the others.
pub fn split(job: &Job, paths: &[PathBuf]) -> Result<(BTreeSet<PathBuf>, Vec<PathBuf>)> {
    let Some(at) = job.workspace.project() else { return Ok((BTreeSet::new(), paths.to_vec())) };
    let all = own_files(&at.sources(&at.rules()?))?;
    let all = BTreeSet::from_iter(all.iter().map(|file| resolve(file)));
    let (own, others): (Vec<_>, _) =
        sources::files(paths)?.into_iter().partition(|file| all.contains(&resolve(file)));
    Ok((own.iter().map(|file| resolve(file)).collect(), others))
}

fn put_own(job: &Job, files: &BTreeSet<PathBuf>, options: &Options) -> Result<Put> {
    let (project, stored) = (Codebase::current(job)?, Codebase::stored(job, job.store())?);
    let all = || project.overlay.iter().flat_map(|overlay| &overlay.definitions);
    let mut wanted = BTreeSet::from_iter(all().map(|form| &form.place.file));
    wanted.retain(|file| files.contains(&resolve(file.as_ref())));
    let mut admitted = Vec::from_iter(all().filter(|it| wanted.contains(&it.place.file)).cloned());
    let names = admitted.iter().map(|form| form.naming.name.clone()).collect();
    if options.skip_unchanged {
        drop_unchanged(&mut admitted, &stored);
        // What was imported or published came from no file, and only an explicit put replaces it.
        admitted.retain(|Admitted { naming, .. }| {
            !stored.bindings.contains_key(&naming.name)
                || stored.program.places.contains_key(&naming.name)
        });
    }
    store_definitions(&project, &admitted.iter().map(|form| form.hash).collect())?;
    Ok(Put { names, ..submit(&stored, &project.program, &admitted, None, options)? })
}
