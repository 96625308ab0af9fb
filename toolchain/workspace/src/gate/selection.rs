//! Which properties a check answers for: all, a shard's, or those that were named.

use std::{collections::BTreeSet, path::Path};

use oath_check::{
    Id, Lock, Property,
    shard::{self, Shard},
};
use oath_kernel::lang::Hash;

use super::{Options, Request, session::Session};
use crate::{
    error::{Error, Result},
    project::Project,
};

pub struct Part<'a> {
    pub properties: Vec<&'a Property>,
    /// Whether it answers for what belongs to no present property: the rules, and what is gone.
    pub has_rules: bool,
    /// The definitions and properties that were named, which may be gone.
    named: BTreeSet<String>,
}

impl<'a> Part<'a> {
    pub fn of(session: &Session<'a>) -> Result<Self> {
        let Request { project, only, options, .. } = session.request;
        let mut named = BTreeSet::new();
        for word in only {
            named.extend(names(&session.request, word)?);
        }
        for (old, new) in session.baseline.renames() {
            if named.contains(&new) {
                named.insert(old);
            }
        }
        let has_rules = only.is_empty() && options.shard.is_none_or(|shard| shard.index == 1);
        let mut part = Self { properties: Vec::new(), has_rules, named };
        let chosen = project.survey.properties().filter(|it| only.is_empty() || part.names(&it.id));
        part.properties = match options.shard {
            Some(shard) => shard.select(chosen.collect(), |property| session.weight(property)),
            None => chosen.collect(),
        };
        Ok(part)
    }

    /// Whether it answers for `id`, which is gone from the sources.
    pub fn covers(&self, id: &Id) -> bool {
        self.has_rules || self.names(id)
    }

    fn names(&self, id: &Id) -> bool {
        self.named.contains(&id.definition) || self.named.contains(&id.to_string())
    }
}

/// `word` if it names a definition or a property, or else the definitions in that file or folder.
fn names(request: &Request, word: &str) -> Result<Vec<String>> {
    let Request { project: Project { survey, .. }, lock, .. } = request;
    let ids = survey.properties().map(|property| &property.id).chain(lock.properties.keys());
    let definitions = survey.definitions.keys().chain(lock.definitions.keys()).cloned();
    let known = BTreeSet::from_iter(ids.map(Id::to_string).chain(definitions));
    let mut names = Vec::from_iter(known.get(word).cloned());
    if let Ok(place) = Path::new(word).canonicalize() {
        let is_within =
            |file: &str| Path::new(file).canonicalize().is_ok_and(|it| it.starts_with(&place));
        let within = survey.definitions.iter().filter(|(_, def)| is_within(&def.origin.file));
        names.extend(within.map(|(name, _)| name.clone()));
    }
    match names.is_empty() {
        true => Err(Error::unknown("definition, property or source file", word, known.iter())),
        false => Ok(names),
    }
}

/// What a shard's report says of itself.
pub fn describe(shard: Shard, request: &Request, solver: &str) -> shard::Part {
    let Request { project, lock, options, base, .. } = *request;
    let (sources, law) = (sources_hash(project, lock), project.law_hash());
    let (options, base) = (Options { shard: None, ..options }, base.map(|base| &base.commit));
    let run = Hash::of(format!("{sources} {law:?} {options:?} {base:?} {solver}").as_bytes());
    let rows = project.survey.properties().count();
    shard::Part { shard, run: run.to_string(), sources, paths: Vec::new(), rows, law }
}

/// A hash of the definitions with their names, the store's hints and the lock.
pub fn sources_hash(project: &Project, lock: &Lock) -> String {
    let Project { survey, hints, .. } = project;
    let names = survey.definitions.iter().map(|(name, def)| (name, def.hash, &def.constructors));
    let ids = survey.properties().map(|Property { id, .. }| {
        (id, hints.get(&id.definition).and_then(|own| own.get(&id.property)))
    });
    let (names, ids) = (Vec::from_iter(names), Vec::from_iter(ids));
    Hash::of(format!("{names:?} {ids:?} {lock}").as_bytes()).to_string()
}
