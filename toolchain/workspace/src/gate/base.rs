//! The project as a git revision has it, which no edit to today's lock can change.

use std::{
    collections::{BTreeMap, HashMap},
    path::{Path, PathBuf},
};

use oath_check::{Baseline, Checked, Lock, Property, lock::Entry};
use oath_law::config;

use super::{Options, Request, git::Revision, session::Session};
use crate::{
    error::{Error, Result},
    files::folder_of,
    project::{self, Location, Project},
    sources::has_source_extension,
};

pub struct Base {
    pub commit: String,
    /// Its lock, which is empty if it has none.
    pub lock: Lock,
    /// `None` if it has no sources that load.
    project: Option<Project>,
    /// Why its lock has to stand in for its sources.
    pub warning: Option<String>,
}

impl Base {
    /// Reads, at `revision`, the project of the lock `at` and the sources `paths`.
    pub fn load(revision: &str, at: &Path, paths: &[PathBuf]) -> Result<Self> {
        let (folder, lock_name) = (folder_of(at), at.file_name().unwrap_or_default());
        let copy = Revision::copy(folder, revision, |file| {
            has_source_extension(file) || file.ends_with(config::FILE) || file.ends_with(lock_name)
        })?;
        let within = |error: Error| copy.respell(&error.to_string());
        let at = Location { lock: copy.path(folder)?.join(lock_name) };
        let lock = project::read_merged_lock(&at.lock).map_err(|it| Error::Refused(within(it)))?;
        let mut sources = paths.iter().map(|path| copy.path(path)).collect::<Result<Vec<_>>>()?;
        sources.retain(|path| path.exists());
        let is_absent = !at.folder().exists() || (sources.is_empty() && !paths.is_empty());

        let loaded = (!is_absent).then(|| {
            let project = Project::load(&at, &sources)?;
            project.law()?;
            Ok(project)
        });
        let (project, warning) = match loaded {
            None | Some(Err(Error::NoSources(_))) => (None, None),
            Some(Ok(project)) => (Some(project), None),
            // A change that mends a broken base must be able to pass.
            Some(Err(error)) if lock.solver.is_some() => (
                None,
                Some(format!("the base does not load, so its lock stands in: {}", within(error))),
            ),
            Some(Err(error)) => {
                return Err(Error::Refused(format!("the base does not load: {}", within(error))));
            }
        };
        Ok(Self { commit: copy.commit.clone(), lock, project, warning })
    }

    /// A lock that describes its sources and rules. A verdict is taken from its own lock or from
    /// `today` where those are about the same code, and is otherwise worked out.
    pub(super) fn describe(&self, today: &[Checked], session: &Session) -> Result<Lock> {
        let Some(project) = &self.project else { return Ok(self.lock.clone()) };
        let known = today.iter().map(|checked| &checked.entry).chain(self.lock.properties.values());
        let known: HashMap<_, _> = known.map(|entry| (entry.meaning, &entry.result)).collect();
        let (mut entries, mut unknown) = (BTreeMap::new(), Vec::new());
        for property @ Property { id, meaning, .. } in project.survey.properties() {
            match known.get(meaning) {
                Some(&result) => {
                    drop(entries.insert(id.clone(), Entry::new(property, result.clone())))
                }
                None => unknown.push(property),
            }
        }
        let options = Options { effort: session.request.options.effort, ..Options::default() };
        let baseline = Baseline::new(&project.survey, &self.lock);
        let mut own =
            Session::new(Request::new(project, &self.lock, options), &baseline, session.provers);
        let settled = own.check(&unknown)?;
        if !own.unchecked.is_empty() {
            return Err(Error::Refused("the solver failed on a property of the base".to_owned()));
        }
        entries.extend(settled.into_iter().map(|it| (it.property.id.clone(), it.entry)));
        let lock =
            Lock::new(&project.survey, session.provers.farm.version(), entries, Default::default());
        Ok(Lock { rules: project.law()?.recorded(), accepted: self.lock.accepted.clone(), ..lock })
    }
}
