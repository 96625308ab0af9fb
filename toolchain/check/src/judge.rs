//! The gate: which of today's results break a promise, and which of those are accepted.

use std::collections::{BTreeMap, BTreeSet};

use oath_kernel::lang::{Env, Hash};
use oath_syntax::Names;

use crate::{
    Baseline, Breach, Change, Id, Lock, Oracle, Property, Row, Survey, Verdict,
    compare::{Comparer, Comparison},
    lock::{Acceptance, Acceptances, Entry},
};

/// All that the gate compares today's results with.
pub struct Gate<'a> {
    /// Today's definitions.
    pub env: &'a Env,
    /// Their names.
    pub names: &'a Names,
    /// Their promises.
    pub survey: &'a Survey,
    /// The project's lock.
    pub lock: &'a Lock,
    /// A lock that describes the base revision's sources.
    pub base: Option<&'a Lock>,
    /// The reason with which to accept whatever is found.
    pub accept: Option<&'a str>,
    /// Whether this check answers for a property that is gone.
    pub covers: &'a dyn Fn(&Id) -> bool,
}

/// One property that was checked.
pub struct Checked<'a> {
    /// The property.
    pub property: &'a Property,
    /// Its result, not yet compared with anything.
    pub row: Row,
    /// What a new lock would say of it.
    pub entry: Entry,
}

/// What the gate found.
#[derive(Debug, Default)]
pub struct Judgement {
    /// A row for each property that was checked or is gone.
    pub rows: Vec<Row>,
    /// The lock's acceptances that still describe the sources, and any new ones.
    pub accepted: Acceptances,
    /// Whether a new lock would forget a promise, though nobody has accepted that.
    pub forgets: bool,
}

impl Gate<'_> {
    /// Compares `checked` with the base, and with the lock wherever that says something else.
    pub fn judge<O: Oracle>(
        &self,
        checked: &[Checked],
        oracle: &mut O,
    ) -> Result<Judgement, O::Error> {
        let locked = Baseline::new(self.survey, self.lock);
        let mut rows = match self.base {
            None => self.review(&locked, checked, oracle, &|_, _| true)?,
            Some(base) => {
                let based = Baseline::new(self.survey, base);
                let mut rows = self.review(&based, checked, oracle, &|_, _| true)?;
                let is_news = |id: &Id, entry: &Entry| {
                    base.properties.get(id).is_none_or(|old| {
                        (old.meaning, old.result.verdict())
                            != (entry.meaning, entry.result.verdict())
                    })
                };
                for (id, row) in self.review(&locked, checked, oracle, &is_news)? {
                    let is_worse =
                        |known: &Row| row.breaches.iter().any(|it| !known.breaches.contains(it));
                    match rows.get_mut(&id) {
                        Some(known) if is_worse(known) => {
                            let breaches = &known.breaches | &row.breaches;
                            **known = Row { breaches, ..*row };
                        }
                        None if !row.breaches.is_empty() => drop(rows.insert(id, row)),
                        _ => {}
                    }
                }
                rows
            }
        };

        let mut judgement =
            Judgement { accepted: self.lock.accepted.clone(), ..Default::default() };
        self.expire(&mut judgement.accepted, &locked, checked);
        let entries = BTreeMap::from_iter(checked.iter().map(|it| (&it.property.id, &it.entry)));
        for (id, row) in &mut rows {
            let (now, old) = (entries.get(id).copied(), locked.entry(id));
            let was = self.base.and_then(|base| base.properties.get(id)).or(old);
            row.breaches.retain(|&breach| {
                let state = now.map(|now| state(breach, now));
                let was = was.filter(|_| !breach.is_fault()).map(|was| was.says.clone());
                !self.excuses(&mut judgement.accepted, (id.to_string(), breach), state, was)
            });
            let name = locked.renamed_from(id).unwrap_or(id);
            judgement.forgets |= row.breaches.iter().any(|breach| {
                !breach.is_fault() || old.is_some_and(|old| binds(self.lock, name, old))
            });
            let is_locked = old.is_some() && !self.lock.is_lemma(name);
            if now.is_some() && !is_locked && !self.survey.is_lemma(id) {
                row.breaches.insert(Breach::NotLocked);
            }
        }
        Ok(Judgement { rows: rows.into_values().map(|row| *row).collect(), ..judgement })
    }

    /// Whether a breach is accepted, by the lock or else by this run, which then adds to `accepted`.
    pub fn excuses(
        &self,
        accepted: &mut Acceptances,
        key: (String, Breach),
        state: Option<Hash>,
        was: Option<String>,
    ) -> bool {
        // A change that the base had already accepted is not the one that is made now.
        let is_spent = |known: &Acceptance| {
            !key.1.is_fault()
                && self.base.is_some_and(|base| base.accepted.get(&key) == Some(known))
        };
        if accepted.get(&key).is_some_and(|known| known.state == state && !is_spent(known)) {
            return true;
        }
        let Some(reason) = self.accept else { return false };
        accepted.insert(key, Acceptance { reason: reason.to_owned(), state, was });
        true
    }

    /// Follows renames, and removes the acceptances of what is no longer so.
    fn expire(&self, accepted: &mut Acceptances, locked: &Baseline, checked: &[Checked]) {
        for Checked { property: Property { id, .. }, entry, .. } in checked {
            let old = locked.renamed_from(id).unwrap_or(id).to_string();
            for breach in Breach::OF_PROPERTIES {
                let still_applies = match breach {
                    Breach::LostProof => entry.result.verdict() != Verdict::Proven,
                    Breach::Weakened => true,
                    _ => entry.result.fault() == Some(breach),
                };
                let known = accepted.remove(&(old.clone(), breach));
                let known =
                    known.filter(|it| still_applies && it.state == Some(state(breach, entry)));
                accepted.extend(known.map(|known| ((id.to_string(), breach), known)));
            }
        }
        for (id, _) in locked.deleted().filter(|(id, _)| (self.covers)(id)) {
            for breach in Breach::OF_PROPERTIES.into_iter().filter(|it| *it != Breach::Dropped) {
                accepted.remove(&(id.to_string(), breach));
            }
        }
    }

    /// The rows as `baseline` sees them. Of its entries, only those that `matter` can be breached.
    fn review<O: Oracle>(
        &self,
        baseline: &Baseline,
        checked: &[Checked],
        oracle: &mut O,
        matter: &dyn Fn(&Id, &Entry) -> bool,
    ) -> Result<BTreeMap<Id, Box<Row>>, O::Error> {
        let verdicts = checked.iter().map(|Checked { property, entry, .. }| {
            (&property.id, entry.result.fault().is_none().then(|| entry.result.verdict()))
        });
        let verdicts = verdicts.collect();
        let mut comparer = Comparer::new(self.env, self.names, baseline, &verdicts, oracle);
        let is_base = self.base.is_some_and(|base| std::ptr::eq(base, baseline.lock));
        let counts = |id: &Id, old: &Entry| {
            matter(id, old)
                && !baseline.lock.is_lemma(id)
                && (is_base || binds(baseline.lock, id, old))
        };

        let mut rows = BTreeMap::new();
        for Checked { property, row, entry } in checked {
            let (id, old) = (&property.id, baseline.entry(&property.id));
            let old_id = baseline.renamed_from(id).unwrap_or(id);
            let mut row = Row {
                was: old.map(|old| old.result.verdict()),
                causes: baseline.causes(property),
                renamed_from: baseline.renamed_from(id).map(Id::to_string),
                reworded: baseline.is_reworded(property),
                breaches: BTreeSet::from_iter(entry.result.fault()),
                ..row.clone()
            };
            if let Some(old) = old.filter(|old| row.reworded && old.says != property.says) {
                row.details
                    .splice(..0, [format!("was: {}", old.says), format!("now: {}", property.says)]);
            }
            row.newly_vacuous =
                row.vacuous && old.is_some_and(|old| old.result.fault() != Some(Breach::Vacuous));
            let binding = old.filter(|old| row.change != Change::Unchecked && counts(old_id, old));
            let comparison = match binding {
                Some(_) if self.survey.is_lemma(id) => {
                    Comparison::Weaker("it became a lemma, which promises nothing".to_owned())
                }
                Some(old) => comparer.compare(old_id, old, Some(property))?,
                None => Comparison::Same,
            };
            if row.change != Change::Unchecked {
                row.change = change(&row, comparison != Comparison::Same);
            }
            if row.change == Change::LostProof && binding.is_some() && !row.raises {
                row.breaches.insert(Breach::LostProof);
            }
            if let Comparison::Weaker(why) = comparison {
                row.breaches.insert(Breach::Weakened);
                row.weakened = Some(why);
            }
            if self.survey.is_lemma(id) {
                // It misleads nobody, since nobody relies on it.
                row.breaches.remove(&Breach::Vacuous);
            }
            rows.insert(id.clone(), row.into());
        }
        for (id, old) in baseline.deleted().filter(|(id, _)| (self.covers)(id)) {
            let mut row = deleted(baseline, id, old);
            if counts(id, old) {
                match comparer.compare(id, old, None)? {
                    Comparison::Weaker(_) => drop(row.breaches.insert(Breach::Dropped)),
                    _ => row.details.push("the new properties are proven to imply it".to_owned()),
                }
            }
            rows.insert(id.clone(), row.into());
        }
        Ok(rows)
    }
}

/// A lemma promises nothing, nor does a property that has failed every check so far. The first
/// format had no acceptances: whatever it recorded was accepted.
fn binds(lock: &Lock, id: &Id, entry: &Entry) -> bool {
    let is_accepted = |fault| lock.accepted.contains_key(&(id.to_string(), fault));
    !lock.is_lemma(id) && (entry.promise.is_none() || entry.result.fault().is_none_or(is_accepted))
}

/// What an acceptance of `breach` is tied to. A fault is one of the code too.
fn state(breach: Breach, entry: &Entry) -> Hash {
    let promise = entry.promise.as_ref().filter(|_| !breach.is_fault());
    promise.map_or(entry.meaning, |promise| promise.hash())
}

fn change(row: &Row, says_something_else: bool) -> Change {
    match (row.was, row.verdict.unwrap_or(Verdict::NoVerdict)) {
        (Some(Verdict::Refuted), Verdict::Refuted) if !row.reworded => Change::None,
        (_, Verdict::Refuted) => Change::NewRefutation,
        (None, _) => Change::NewProperty,
        (Some(Verdict::Proven), Verdict::NoVerdict) => Change::LostProof,
        _ if says_something_else => Change::StatementChanged,
        (Some(Verdict::Refuted), Verdict::NoVerdict) => Change::NoLongerRefuted,
        (Some(was), Verdict::Proven) if was != Verdict::Proven => Change::NewProof,
        _ => Change::None,
    }
}

fn deleted(baseline: &Baseline, id: &Id, entry: &Entry) -> Row {
    let owner = baseline.definition(&id.definition);
    let origin = owner.map(|(_, definition)| &definition.origin);
    let mut details = vec![format!("was: {}", entry.says)];
    let mut new = baseline.survey.properties().filter(|new| baseline.entry(&new.id).is_none());
    if let Some((name, _)) = owner
        && let Some(copy) = new.find(|new| entry.says_what(new))
    {
        details.push(format!(
            "{name} lost this property; {} says the same, but is no rename while {name} exists",
            copy.id
        ));
    }
    Row {
        definition: id.definition.clone(),
        property: id.property.clone(),
        change: Change::Deleted,
        was: Some(entry.result.verdict()),
        causes: vec![id.definition.clone()],
        details,
        file: origin.map(|origin| origin.file.clone()),
        line: origin.map(|origin| origin.line),
        ..Row::default()
    }
}
