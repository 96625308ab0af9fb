//! Reads whatever git made of two locks.

use std::collections::BTreeMap;

use super::{
    Error, Lock,
    read::{Strictness, marker, numbered},
};
use crate::Survey;

impl Lock {
    /// Reads both sides of any merge conflict. Where they differ, a proof wins, and then ours.
    pub fn parse_merging(text: &str) -> Result<Self, Error> {
        if !text.lines().any(|line| marker(line).is_some()) {
            return Self::from_lines(numbered(text), Strictness::Merged, &Survey::default());
        }
        let (mut ours, theirs) = match ['<', '='].map(|sign| side(text, sign)) {
            [Err(error @ Error::Newer(_)), _] | [_, Err(error @ Error::Newer(_))] => {
                return Err(error);
            }
            [Err(error), Err(_)] => return Err(error),
            [Ok(only), Err(_)] | [Err(_), Ok(only)] => return Ok(only),
            [Ok(ours), Ok(theirs)] => (ours, theirs),
        };
        let has_ancestor = text.lines().any(|line| marker(line) == Some('|'));
        let ancestor = side(text, '|').ok().filter(|_| has_ancestor).unwrap_or_default();

        let all = ours.properties.keys().chain(theirs.properties.keys());
        let is_shared =
            |id: &&_| ours.properties.contains_key(*id) && theirs.properties.contains_key(*id);
        ours.contested = all.filter(|id| !is_shared(id)).cloned().collect();
        join(&mut ours.definitions, theirs.definitions, &ancestor.definitions, |_, _| {});
        join(&mut ours.rules, theirs.rules, &ancestor.rules, |_, _| {});
        join(&mut ours.accepted, theirs.accepted, &ancestor.accepted, |_, _| {});
        join(&mut ours.plans.0, theirs.plans.0, &BTreeMap::new(), |_, _| {});
        join(&mut ours.specs.0, theirs.specs.0, &BTreeMap::new(), |_, _| {});
        join(&mut ours.properties, theirs.properties, &ancestor.properties, |entry, mut other| {
            if entry.result.cost().is_none() && other.result.cost().is_some() {
                std::mem::swap(entry, &mut other);
            }
            other.hints.retain(|hint| !entry.hints.contains(hint));
            entry.hints.append(&mut other.hints);
        });
        Ok(ours)
    }
}

/// The lock that keeps, of each conflict, the part after the marker `wanted`. Conflicts may nest.
fn side(text: &str, wanted: char) -> Result<Lock, Error> {
    let mut within = Vec::new();
    let lines = numbered(text).filter(|(_, line)| {
        match (marker(line), within.last_mut()) {
            (None, _) => return within.iter().all(|sign| *sign == wanted),
            (Some('<'), _) => within.push('<'),
            (Some('>'), _) => drop(within.pop()),
            (Some(sign), Some(last)) => *last = sign,
            (Some(_), None) => {}
        }
        false
    });
    Lock::from_lines(lines, Strictness::Conflicted, &Survey::default())
}

/// A three-way merge. What one side deleted is gone, and `settle` gets what both sides changed.
fn join<K: Ord, V: PartialEq>(
    ours: &mut BTreeMap<K, V>,
    theirs: BTreeMap<K, V>,
    ancestor: &BTreeMap<K, V>,
    settle: impl Fn(&mut V, V),
) {
    ours.retain(|key, _| theirs.contains_key(key) || !ancestor.contains_key(key));
    for (key, other) in theirs {
        match (ours.get_mut(&key), ancestor.get(&key)) {
            (Some(own), Some(old)) if own == old => *own = other,
            (Some(_), Some(old)) if other == *old => {}
            (Some(own), _) => settle(own, other),
            (None, None) => drop(ours.insert(key, other)),
            (None, Some(_)) => {}
        }
    }
}
