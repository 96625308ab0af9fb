//! Reads the memory: answers, briefings, and what happened since.

use std::collections::HashSet;

use oath_check::Verdict;
use oath_law::notes::{Note, Question, State};
use oath_store::journal::Entry;
use serde::Serialize;

use super::{FORMAT, Goal, Notebook, subjects::Subjects};
use crate::error::Result;

#[derive(Debug, Serialize)]
pub struct Answered {
    format: &'static str,
    /// Whether a verdict or a current note answers.
    pub known: bool,
    pub properties: Vec<Goal>,
    pub notes: Vec<Note>,
}

#[derive(Debug, Serialize)]
pub struct Brief {
    format: &'static str,
    /// The journal's length, to give to `changes` later.
    pub position: usize,
    pub proven: usize,
    /// The properties that are refuted, are vacuous or have no verdict.
    pub open: Vec<Goal>,
    /// The current notes on those.
    pub notes: Vec<Note>,
    pub stale: Vec<Note>,
    pub conflicts: Vec<Note>,
}

#[derive(Debug, Serialize)]
pub struct Explained {
    format: &'static str,
    pub subject: String,
    /// `None` once it is gone.
    pub signature: Option<String>,
    pub properties: Vec<Goal>,
    /// Replaced ones too.
    pub notes: Vec<Note>,
}

#[derive(Debug, Serialize)]
pub struct Changes {
    format: &'static str,
    pub position: usize,
    /// The entries that moved a name, or changed a verdict, a zone or a waiver.
    pub events: Vec<Entry>,
    pub notes: Vec<Note>,
    /// The earlier notes whose subject has moved since.
    pub outdated: Vec<Note>,
}

fn is_outdated(note: &Note) -> bool {
    matches!(note.state, State::Stale | State::Orphaned)
}

fn those(notes: &[Note], wanted: impl Fn(&Note) -> bool) -> Vec<Note> {
    notes.iter().filter(|note| wanted(note)).cloned().collect()
}

impl Notebook<'_> {
    pub fn ask(&self, text: &str) -> Result<Answered> {
        let subjects = Subjects::new(&self.program);
        let question = Question::new(text, |word| subjects.anchor(word).is_some());
        let mut notes = subjects.notes(&self.entries()?)?;
        notes.retain(|Note { subject, told, state, .. }| {
            let [topic, claim] =
                [&told.topic, &told.claim].map(|part| part.as_deref().unwrap_or_default());
            *state != State::Replaced && question.is_met_by(&[subject, topic, &told.text, claim])
        });
        let mut properties = self.goals()?;
        properties.retain(|goal| question.is_met_by(&[&goal.name(), &goal.says]));
        let known = properties.iter().any(|goal| goal.verdict != Verdict::NoVerdict)
            || notes.iter().any(|note| note.state == State::Current);
        Ok(Answered { format: FORMAT, known, properties, notes })
    }

    pub fn brief(&self) -> Result<Brief> {
        let entries = self.entries()?;
        let notes = Subjects::new(&self.program).notes(&entries)?;
        let (proven, open): (Vec<_>, Vec<_>) = self
            .goals()?
            .into_iter()
            .partition(|goal| goal.verdict == Verdict::Proven && !goal.vacuous);
        let subjects: HashSet<_> =
            open.iter().flat_map(|goal| [goal.name(), goal.definition.clone()]).collect();
        let is_plain = |note: &Note| note.state == State::Current && note.conflicts_with.is_empty();
        Ok(Brief {
            format: FORMAT,
            position: entries.len(),
            proven: proven.len(),
            open,
            notes: those(&notes, |note| is_plain(note) && subjects.contains(&note.subject)),
            stale: those(&notes, is_outdated),
            conflicts: those(&notes, |note| !note.conflicts_with.is_empty()),
        })
    }

    pub fn explain(&self, subject: &str) -> Result<Explained> {
        let subjects = Subjects::new(&self.program);
        let is_part = |note: &Note| {
            let owner = subjects
                .definition(&note.subject)
                .or(note.subject.rsplit_once('.').map(|(owner, _)| owner));
            note.subject == subject || owner == Some(subject)
        };
        let (notes, signature) =
            (those(&subjects.notes(&self.entries()?)?, is_part), subjects.signature(subject));
        if notes.is_empty() && signature.is_none() {
            return Err(subjects.unknown(subject));
        }
        let mut properties = self.goals()?;
        properties.retain(|goal| goal.definition == subject || goal.name() == subject);
        Ok(Explained { format: FORMAT, subject: subject.to_owned(), signature, properties, notes })
    }

    pub fn changes(&self, since: u64) -> Result<Changes> {
        let (mut events, subjects) = (self.entries()?, Subjects::new(&self.program));
        let (position, notes) = (events.len(), subjects.notes(&events)?);
        let settled = events.iter().filter(|entry| entry.seq <= since && entry.binds().is_some());
        let then: std::collections::HashMap<_, _> =
            settled.map(|entry| (&*entry.name, &entry.hash)).collect();
        // The journal dates only the store's moves. Any other may have come since.
        let was_stale = |note: &Note| {
            let hash = subjects.definition(&note.subject).and_then(|name| then.get(name));
            self.is_stored() && hash.is_some_and(|hash| **hash != note.anchor)
        };
        let outdated =
            those(&notes, |note| note.id <= since && is_outdated(note) && !was_stale(note));
        events.retain(|entry| {
            entry.seq > since
                && (is_move(entry) || matches!(&*entry.kind, "prove" | "zone" | "waiver"))
        });
        Ok(Changes {
            format: FORMAT,
            position,
            events,
            notes: those(&notes, |note| note.id > since),
            outdated,
        })
    }
}

/// Whether `entry` bound its name to another hash.
pub fn is_move(entry: &Entry) -> bool {
    entry.binds().is_some() && entry.prev != entry.hash
}
