//! Matches today's properties with a lock's, and says what changed under each.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use oath_kernel::lang::Hash;

use crate::{Change, Id, Lock, Property, Survey, Verdict, lock::Entry};

/// A lock, seen from today's sources.
pub struct Baseline<'a> {
    survey: &'a Survey,
    lock: &'a Lock,
    /// The old name of each property that only its name tells from an entry.
    renamed: BTreeMap<&'a Id, &'a Id>,
}

impl<'a> Baseline<'a> {
    /// Pairs properties by name, and the rest by meaning.
    pub fn new(survey: &'a Survey, lock: &'a Lock) -> Self {
        let mut gone: HashMap<Hash, Vec<&Id>> = HashMap::new();
        for (id, entry) in lock.properties.iter().rev() {
            if survey.property(id).is_none() {
                gone.entry(entry.meaning).or_default().push(id);
            }
        }
        let new =
            survey.properties().filter(|property| !lock.properties.contains_key(&property.id));
        let renamed = new.filter_map(|new| Some((&new.id, gone.get_mut(&new.meaning)?.pop()?)));
        Self { survey, lock, renamed: renamed.collect() }
    }

    /// The name that `id` has in the lock, if that is another.
    pub fn renamed_from(&self, id: &Id) -> Option<&'a Id> {
        self.renamed.get(id).copied()
    }

    /// The lock's entry for `id`, under this name or its old one.
    pub fn entry(&self, id: &Id) -> Option<&'a Entry> {
        self.lock.properties.get(self.renamed_from(id).unwrap_or(id))
    }

    /// The entries that no property answers to.
    pub fn deleted(&self) -> impl Iterator<Item = (&'a Id, &'a Entry)> {
        let kept: BTreeSet<&Id> = self.renamed.values().copied().collect();
        let is_gone = move |id: &Id| self.survey.property(id).is_none() && !kept.contains(id);
        self.lock.properties.iter().filter(move |(id, _)| is_gone(id))
    }

    /// Whether `property` says something else than it did. A rename alone changes only one hash,
    /// and an edit to a body only the other.
    pub fn is_reworded(&self, property: &Property) -> bool {
        self.entry(&property.id).is_some_and(|old| {
            old.statement != property.statement && old.meaning != property.meaning
        })
    }

    /// What it means that `property` now has the verdict `now`.
    pub fn change(&self, property: &Property, now: Verdict) -> Change {
        let reworded = self.is_reworded(property);
        match (self.entry(&property.id).map(|old| old.result.verdict()), now) {
            (Some(Verdict::Refuted), Verdict::Refuted) if !reworded => Change::None,
            (_, Verdict::Refuted) => Change::NewRefutation,
            (None, _) => Change::NewProperty,
            _ if reworded => Change::StatementChanged,
            (Some(Verdict::Proven), Verdict::NoVerdict) => Change::LostProof,
            (Some(Verdict::Refuted), Verdict::NoVerdict) => Change::NoLongerRefuted,
            (Some(was), Verdict::Proven) if was != now => Change::NewProof,
            _ => Change::None,
        }
    }

    /// The edited definitions that `property` depends on.
    pub fn causes(&self, property: &'a Property) -> Vec<String> {
        let own = &property.id.definition;
        let old = self.entry(&property.id);
        if old.is_some_and(|old| old.meaning == property.meaning) {
            return Vec::new();
        }
        let is_edited = |name: &&String| {
            let pair = self.lock.definitions.get(*name).zip(self.survey.definitions.get(*name));
            pair.is_some_and(|(old, new)| old.body != new.body && old.code != new.code)
                || (*name == own && (old.is_none() || self.is_reworded(property)))
        };
        let reached = self.survey.closure(property.uses.iter().chain([own]));
        reached.into_iter().filter(is_edited).cloned().collect()
    }
}
