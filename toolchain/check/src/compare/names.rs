//! Changes that leave every hash alone, and still change what a reader takes a promise to say.

use super::{Comparer, Oracle};
use crate::{Baseline, Promise, Property};

impl<O: Oracle> Comparer<'_, O> {
    /// Stored values and hashes know a constructor by its position, and readers by its name.
    pub(super) fn moved_constructors(&self, promised: &Promise) -> Option<String> {
        promised.datatypes.iter().find_map(|(name, old)| {
            let Baseline { survey, lock, .. } = self.baseline;
            let successors = match survey.definitions.get_key_value(name) {
                Some(same) => vec![same],
                None => {
                    let all = survey.definitions.iter();
                    all.filter(|(name, _)| !lock.definitions.contains_key(*name)).collect()
                }
            };
            successors.into_iter().find_map(|(name, new)| {
                let how = constructor_change(old, &new.constructors)?;
                Some(format!("the constructors of {name} {how}"))
            })
        })
    }

    /// A function that lives on under a new name, while other code has taken its old one.
    pub(super) fn redirected(&self, promised: &Promise, now: &Property) -> Option<String> {
        promised.mentions.iter().find_map(|(name, hash)| {
            let taken = self.baseline.survey.definitions.get(name)?;
            let (other, _) = now.promise.mentions.iter().find(|(_, new)| *new == hash)?;
            let is_other_code = self.baseline.survey.definitions.get(other)?.code != taken.code;
            (is_other_code && !now.promise.mentions.contains_key(name))
                .then(|| format!("it speaks of {other} now, and no longer of {name}"))
        })
    }
}

/// What became of the constructors `old`, if one of them has another position among `new`.
pub fn constructor_change(old: &[String], new: &[String]) -> Option<String> {
    let has_moved = |(at, name): (usize, &String)| new.contains(name) && new.get(at) != Some(name);
    let is_permutation = old.len() == new.len() && old.iter().all(|name| new.contains(name));
    let how = if is_permutation { "were reordered" } else { "changed" };
    let change = || format!("{how}, from {} to {}", old.join(" "), new.join(" "));
    old.iter().enumerate().any(has_moved).then(change)
}
