//! Compares two locks by what they promise. Their verdicts are taken as written.

use std::collections::{BTreeMap, BTreeSet};

use oath_check::{Id, Lock, Survey, Verdict, constructor_change, lock::Entry, meaning};
use oath_kernel::lang::{Env, Prop};
use oath_syntax::Names;
use serde::Serialize;

/// How a new spec stands to an old one. Only the named direction is shown, never its strictness.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs)]
pub enum Strength {
    Stronger,
    Weaker,
    Equivalent,
    Undecided,
}

/// What became of one definition's promises.
#[derive(Debug, Serialize)]
pub struct Changed {
    /// Its name in the new lock, or else in the old.
    pub definition: String,
    /// Never empty.
    pub changes: Vec<Change>,
    /// How the new properties stand to the old, where they differ.
    pub spec: Option<Strength>,
}

/// One difference.
#[derive(Debug, PartialEq, Serialize)]
#[serde(tag = "change", rename_all = "kebab-case")]
#[allow(missing_docs)]
pub enum Change {
    Added,
    Removed,
    Renamed {
        from: String,
    },
    /// A datatype's constructors.
    Constructors,
    Signature {
        from: String,
        to: String,
    },
    CapabilityGained {
        capability: String,
    },
    CapabilityLost {
        capability: String,
    },
    PropertyAdded {
        property: String,
        says: String,
        verdict: Verdict,
    },
    PropertyDropped {
        property: String,
        says: String,
    },
    PropertyChanged {
        property: String,
        from: String,
        to: String,
    },
    /// Its words are the same, but they name other definitions that changed.
    TermsChanged {
        property: String,
        definitions: Vec<String>,
    },
    /// A constructor of a datatype that it reaches has another position.
    ConstructorsMoved {
        property: String,
        datatype: String,
        how: String,
    },
    /// No input passes its guard, and that is new.
    Vacuous {
        property: String,
    },
    VerdictMoved {
        property: String,
        from: Verdict,
        to: Verdict,
    },
}

impl Changed {
    /// Whether something that the old lock promised or showed may be gone.
    pub fn is_regression(&self) -> bool {
        matches!(self.spec, Some(Strength::Weaker | Strength::Undecided))
            || self.changes.iter().any(|change| match change {
                Change::Signature { .. }
                | Change::ConstructorsMoved { .. }
                | Change::Vacuous { .. }
                | Change::PropertyAdded { verdict: Verdict::Refuted, .. } => true,
                Change::VerdictMoved { from, to, .. } => {
                    *from == Verdict::Proven || *to == Verdict::Refuted
                }
                _ => false,
            })
    }
}

/// Every definition whose promises differ. A spec is undecided until a prover says more.
/// The properties in `unmoved` mention rewritten functions that are proven to give their old results.
pub fn diff(old: &Lock, new: &Lock, unmoved: &BTreeSet<Id>) -> Vec<Changed> {
    // A lemma promises nothing.
    let has = |lock: &Lock, name: &String| lock.definitions.get(name).is_some_and(|it| !it.lemma);
    let mut gone: Vec<_> =
        old.definitions.keys().filter(|name| has(old, name) && !has(new, name)).collect();
    let mut changed = Vec::new();
    for (name, shape) in new.definitions.iter().filter(|(_, shape)| !shape.lemma) {
        let before = has(old, name).then_some(name).or_else(|| {
            let position =
                gone.iter().position(|name| old.definitions[*name].code == shape.code)?;
            Some(gone.remove(position))
        });
        changed.push(compare(old, new, before, Some(name), unmoved));
    }
    changed.extend(gone.into_iter().map(|name| compare(old, new, Some(name), None, unmoved)));
    changed.retain(|definition| !definition.changes.is_empty());
    changed.sort_by(|a, b| a.definition.cmp(&b.definition));
    changed
}

fn entries<'a>(lock: &'a Lock, name: Option<&String>) -> BTreeMap<&'a String, &'a Entry> {
    let own = name.into_iter().flat_map(|name| lock.entries_of(name));
    own.map(|(id, entry)| (&id.property, entry)).collect()
}

fn compare(
    old: &Lock,
    new: &Lock,
    before: Option<&String>,
    after: Option<&String>,
    unmoved: &BTreeSet<Id>,
) -> Changed {
    let definition = after.or(before).cloned().unwrap_or_default();
    let mut changes = outline(old, new, before, after);
    let (mut unmatched, now) = (entries(old, before), entries(new, after));
    // The words of a property that name another definition whose code changed.
    let moved = |says: &str| -> Vec<String> {
        let words: BTreeSet<_> =
            says.split(|c: char| c.is_whitespace() || "()[]{}".contains(c)).collect();
        let is_moved = |word: &&str| {
            let pair = old.definitions.get(*word).zip(new.definitions.get(*word));
            *word != definition && pair.is_some_and(|(old, new)| old.code != new.code)
        };
        words.into_iter().filter(is_moved).map(str::to_owned).collect()
    };
    for (&name, entry) in &now {
        let renamed = unmatched
            .iter()
            .find(|(name, old)| old.meaning == entry.meaning && !now.contains_key(*name));
        let old_name =
            if unmatched.contains_key(name) { Some(name) } else { renamed.map(|(name, _)| *name) };
        let (property, says, to) = (name.clone(), entry.says.clone(), entry.result.verdict());
        let old = old_name.and_then(|name| unmatched.remove(name));
        let [was_vacuous, is_vacuous] = [old, Some(*entry)].map(|entry| {
            entry.and_then(|it| it.result.fault()) == Some(oath_check::Breach::Vacuous)
        });
        let vacuous =
            (is_vacuous && !was_vacuous).then(|| Change::Vacuous { property: name.clone() });
        let Some(old) = old else {
            changes.push(Change::PropertyAdded { property, says, verdict: to });
            changes.extend(vacuous);
            continue;
        };
        let promises = old.promise.as_ref().zip(entry.promise.as_ref());
        let reordered = promises.and_then(|(old, new)| {
            old.datatypes.iter().find_map(|(datatype, was)| {
                Some((datatype.clone(), constructor_change(was, new.datatypes.get(datatype)?)?))
            })
        });
        let is_same = promises
            .map_or(old.meaning == entry.meaning, |(old, new)| old.form == new.form)
            || unmoved.contains(&Id { definition: definition.clone(), property: name.clone() });
        if let Some((datatype, how)) = reordered {
            changes.push(Change::ConstructorsMoved { property, datatype, how });
        } else if !is_same && old.statement != entry.statement {
            changes.push(Change::PropertyChanged { property, from: old.says.clone(), to: says });
        } else if !is_same && !moved(&says).is_empty() {
            changes.push(Change::TermsChanged { property, definitions: moved(&says) });
        }
        let from = old.result.verdict();
        changes.extend((from != to).then(|| Change::VerdictMoved {
            property: name.clone(),
            from,
            to,
        }));
        changes.extend(vacuous);
    }
    changes.extend(unmatched.into_iter().map(|(name, entry)| Change::PropertyDropped {
        property: name.clone(),
        says: entry.says.clone(),
    }));

    let has = |wanted: fn(&Change) -> bool| changes.iter().any(wanted);
    let added = has(|change| matches!(change, Change::PropertyAdded { .. }));
    let dropped = has(|change| matches!(change, Change::PropertyDropped { .. }));
    let reworded = has(|change| {
        matches!(
            change,
            Change::TermsChanged { .. }
                | Change::PropertyChanged { .. }
                | Change::ConstructorsMoved { .. }
        )
    });
    let spec = match (added, dropped) {
        _ if before.is_none() => None,
        _ if reworded => Some(Strength::Undecided),
        (true, true) => Some(Strength::Undecided),
        (true, false) => Some(Strength::Stronger),
        (false, true) => Some(Strength::Weaker),
        (false, false) => None,
    };
    Changed { definition, changes, spec }
}

/// The properties that `lock` gives the function `name`, if `env` and `names` read each of them as
/// exactly what the lock meant.
pub fn spec(lock: &Lock, name: &String, env: &Env, names: &Names) -> Option<Vec<Prop>> {
    let shape = lock.definitions.get(name)?;
    if shape.signature != Some(Survey::signature(env, names, name)?) {
        return None;
    }
    let read = |entry: &Entry| {
        let prop = oath_syntax::property(&entry.says, Some(name), env, names).ok()?.prop;
        (meaning(env, shape.code, &prop) == entry.meaning).then_some(prop)
    };
    entries(lock, Some(name)).into_values().map(read).collect()
}

/// The changes that are not about properties.
fn outline(old: &Lock, new: &Lock, before: Option<&String>, after: Option<&String>) -> Vec<Change> {
    let (was, now) =
        (before.map(|name| &old.definitions[name]), after.map(|name| &new.definitions[name]));
    let Some(now) = now else { return vec![Change::Removed] };
    let mut changes = Vec::from_iter(match was {
        None => Some(Change::Added),
        Some(_) if before != after => before.map(|from| Change::Renamed { from: from.clone() }),
        Some(was) if was.code == now.code => None,
        Some(was) => match [was, now]
            .map(|shape| shape.signature.clone().unwrap_or("a datatype".into()))
        {
            [from, to] if from != to => Some(Change::Signature { from, to }),
            _ => (now.signature.is_none() && was.body != now.body).then_some(Change::Constructors),
        },
    });
    let had = was.map(|was| was.capabilities.clone()).unwrap_or_default();
    let gained = now.capabilities.difference(&had).cloned();
    changes.extend(gained.map(|capability| Change::CapabilityGained { capability }));
    let lost = had.difference(&now.capabilities).cloned();
    changes.extend(lost.map(|capability| Change::CapabilityLost { capability }));
    changes
}
