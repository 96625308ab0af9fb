//! Matches today's definitions and properties with a lock's, and says what changed under each.

use std::collections::{BTreeMap, BTreeSet};

use crate::{
    Definition, Id, Lock, Property, Survey,
    lock::{Entry, Shape},
};

/// A lock, seen from today's sources.
pub struct Baseline<'a> {
    pub(crate) survey: &'a Survey,
    pub(crate) lock: &'a Lock,
    /// Today's name of each renamed definition, by its old one.
    new_names: BTreeMap<&'a str, &'a str>,
    /// The old name of each renamed property.
    renamed: BTreeMap<&'a Id, &'a Id>,
}

impl<'a> Baseline<'a> {
    /// Pairs by name, and the rest by what they say. Nothing is a rename while its old name exists.
    pub fn new(survey: &'a Survey, lock: &'a Lock) -> Self {
        let mut baseline =
            Self { survey, lock, new_names: new_names(survey, lock), renamed: BTreeMap::new() };
        let is_gone = |(id, _): &(&Id, &Entry)| survey.property(id).is_none();
        let mut gone: Vec<_> = lock.properties.iter().filter(is_gone).collect();
        let tests: [fn(&Id, &Entry, &Property) -> bool; 2] =
            [|id, _, new| id.property == new.id.property, |_, old, new| old.says_what(new)];
        for (round, is_same) in tests.into_iter().enumerate() {
            gone.retain(|&(id, old)| {
                let owner = baseline.definition(&id.definition);
                let Some((_, owner)) =
                    owner.filter(|(name, _)| round > 0 || **name != id.definition)
                else {
                    return true;
                };
                let found = owner.properties.iter().find(|new| {
                    !lock.properties.contains_key(&new.id)
                        && !baseline.renamed.contains_key(&new.id)
                        && is_same(id, old, new)
                });
                baseline.renamed.extend(found.map(|new| (&new.id, id)));
                found.is_none()
            });
        }
        baseline
    }

    /// What the lock's definition `name` is called today, and what it is.
    pub fn definition(&self, name: &str) -> Option<(&'a String, &'a Definition)> {
        self.survey.definitions.get_key_value(self.new_names.get(name).copied().unwrap_or(name))
    }

    /// Today's name of each renamed definition and property, by its old one.
    pub fn renames(&self) -> BTreeMap<String, String> {
        let definitions =
            self.new_names.iter().map(|(old, new)| (old.to_string(), new.to_string()));
        let properties = self.renamed.iter().map(|(new, old)| (old.to_string(), new.to_string()));
        properties.chain(definitions).collect()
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
        // A merge conflict can leave a property under both its old name and its new one.
        let is_leftover = |id: &Id, old: &Entry| {
            let owner = self.survey.definitions.get(&id.definition);
            self.lock.contested.contains(id)
                && match owner {
                    Some(owner) => owner.properties.iter().any(|new| old.says_what(new)),
                    None => self.survey.properties().any(|new| old.says_what(new)),
                }
        };
        self.lock.properties.iter().filter(move |(id, old)| {
            self.survey.property(id).is_none() && !kept.contains(id) && !is_leftover(id, old)
        })
    }

    /// Whether the words of `property` changed, by more than a rename.
    pub fn is_reworded(&self, property: &Property) -> bool {
        self.entry(&property.id)
            .is_some_and(|old| old.statement != property.statement && !old.says_what(property))
    }

    /// The edited definitions that `property` depends on.
    pub fn causes(&self, property: &'a Property) -> Vec<String> {
        let own = &property.id.definition;
        let old = self.entry(&property.id);
        if old.is_some_and(|old| old.meaning == property.meaning) {
            return Vec::new();
        }
        let is_edited = |name: &&String| {
            self.is_edited(name) || (*name == own && (old.is_none() || self.is_reworded(property)))
        };
        let reached = self.survey.closure(property.uses.iter().chain([own]));
        reached.into_iter().filter(is_edited).cloned().collect()
    }

    /// Whether the text of the definition `name` changed, by more than a rename.
    pub(crate) fn is_edited(&self, name: &str) -> bool {
        let pair = self.lock.definitions.get(name).zip(self.survey.definitions.get(name));
        pair.is_some_and(|(old, new)| old.body != new.body && old.code != new.code)
    }
}

/// Pairs each name that is gone with a new one: by code and promises, else by either.
fn new_names<'a>(survey: &'a Survey, lock: &'a Lock) -> BTreeMap<&'a str, &'a str> {
    let gone = lock.definitions.iter().filter(|(name, _)| !survey.definitions.contains_key(*name));
    let new = survey.definitions.iter().filter(|(name, _)| !lock.definitions.contains_key(*name));
    let (mut gone, mut new) = (Vec::from_iter(gone), Vec::from_iter(new));
    // A function of the same type that states the same under the same names has only a new body.
    let keeps_promises = |name: &str, shape: &Shape, def: &Definition| {
        let mut entries = lock.entries_of(name).peekable();
        entries.peek().is_some()
            && shape.signature == def.signature
            && entries.all(|(id, old)| {
                let mut properties = def.properties.iter();
                properties.any(|new| new.id.property == id.property && old.says_what(new))
            })
    };
    let mut names = BTreeMap::new();
    for (by_code, by_promises) in [(true, true), (true, false), (false, true)] {
        gone.retain(|(name, shape)| {
            let found = new.iter().position(|(_, def)| {
                (!by_code || shape.code == def.code)
                    && (!by_promises || keeps_promises(name, shape, def))
            });
            names.extend(found.map(|at| (name.as_str(), new.remove(at).0.as_str())));
            found.is_none()
        });
    }
    names
}
