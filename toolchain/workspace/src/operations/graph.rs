//! The model that zones and claims are judged on.

use std::path::PathBuf;

use oath_law::model::Model;

use crate::{error::Result, job::Job, project::Project};

/// What may call what in `paths`, or with none in the project's sources.
pub fn graph(job: &Job, paths: &[PathBuf]) -> Result<Model> {
    Ok(Project::load(job.workspace.location(), paths)?.law()?.model())
}
