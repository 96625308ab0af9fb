//! Reads the memory: answers, briefings, and what happened since.

use std::{collections::HashSet, fmt};

use oath_check::{Verdict, render::visible};
use oath_law::notes::{Note, Question, State};
use oath_store::journal::Entry;
use serde::Serialize;

use super::{FORMAT, Goal, Memory, subjects::Subjects};
use crate::{
    error::Result,
    output::{Count, Report},
};

#[derive(Debug, Serialize)]
pub struct Answered {
    format: &'static str,
    /// Whether a verdict or a current note answers.
    known: bool,
    properties: Vec<Goal>,
    notes: Vec<Note>,
}

#[derive(Debug, Serialize)]
pub struct Brief {
    format: &'static str,
    /// The journal's length, to give to `changes` later.
    position: usize,
    proven: usize,
    /// The properties that are refuted or have no verdict.
    open: Vec<Goal>,
    /// The current notes on those.
    notes: Vec<Note>,
    stale: Vec<Note>,
    conflicts: Vec<Note>,
}

#[derive(Debug, Serialize)]
pub struct Explained {
    format: &'static str,
    subject: String,
    /// `None` once it is gone.
    signature: Option<String>,
    properties: Vec<Goal>,
    /// Replaced ones too.
    notes: Vec<Note>,
}

#[derive(Debug, Serialize)]
pub struct Changes {
    format: &'static str,
    position: usize,
    /// The entries that moved a name, or changed a verdict, a zone or a waiver.
    events: Vec<Entry>,
    notes: Vec<Note>,
    /// The earlier notes whose subject has moved since.
    outdated: Vec<Note>,
}

fn is_outdated(note: &Note) -> bool {
    matches!(note.state, State::Stale | State::Orphaned)
}

fn those(notes: &[Note], wanted: impl Fn(&Note) -> bool) -> Vec<Note> {
    notes.iter().filter(|note| wanted(note)).cloned().collect()
}

impl Memory<'_> {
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
        let (proven, open): (Vec<_>, Vec<_>) =
            self.goals()?.into_iter().partition(|goal| goal.verdict == Verdict::Proven);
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

fn is_move(entry: &Entry) -> bool {
    entry.binds().is_some() && entry.prev != entry.hash
}

fn section(f: &mut fmt::Formatter<'_>, title: &str, items: &[impl fmt::Display]) -> fmt::Result {
    if items.is_empty() {
        return Ok(());
    }
    writeln!(f, "{title} ({})", items.len())?;
    items.iter().try_for_each(|item| item.fmt(f))?;
    writeln!(f)
}

impl Report for Answered {}
impl Report for Brief {}
impl Report for Explained {}
impl Report for Changes {}

impl fmt::Display for Goal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verdict = self.verdict.words().to_uppercase();
        let head = format!("{}  {verdict}, {} at {:.12}", self.name(), self.provenance, self.hash);
        writeln!(f, "{}\n    {}", visible(&head), visible(&self.says))
    }
}

impl fmt::Display for Answered {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.known {
            writeln!(f, "not known: no verdict and no current note has all of those words")?;
        }
        self.properties.iter().try_for_each(|goal| goal.fmt(f))?;
        self.notes.iter().try_for_each(|note| note.fmt(f))
    }
}

impl fmt::Display for Brief {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        section(f, "Open goals", &self.open)?;
        section(f, "Notes on open goals", &self.notes)?;
        section(f, "Stale and orphaned notes", &self.stale)?;
        section(f, "Notes in conflict", &self.conflicts)?;
        let Self { proven, position, .. } = self;
        writeln!(
            f,
            "{proven} proven, {} open; later: oath note changes --since {position}",
            self.open.len()
        )
    }
}

impl fmt::Display for Explained {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let signature = self.signature.as_deref().unwrap_or("gone");
        writeln!(f, "{}\n", visible(&format!("{} : {signature}", self.subject)))?;
        section(f, "Properties", &self.properties)?;
        self.notes.iter().try_for_each(|note| note.fmt(f))?;
        writeln!(f, "{}", Count(self.notes.len(), "note", "notes"))
    }
}

impl fmt::Display for Changes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = |entry: &Entry| {
            let Entry { seq, name, author, guarantee, .. } = entry;
            let what = match &*entry.kind {
                _ if is_move(entry) => {
                    if entry.prev.is_empty() {
                        "added"
                    } else {
                        "moved"
                    }
                }
                "prove" => "judged",
                _ => &entry.status,
            };
            visible(format!("{seq}  {name}  {what} by {author}  {guarantee}").trim_end()) + "\n"
        };
        section(f, "Changes", &Vec::from_iter(self.events.iter().map(line)))?;
        section(f, "New notes", &self.notes)?;
        section(f, "Notes that this outdated", &self.outdated)?;
        writeln!(f, "later: oath note changes --since {}", self.position)
    }
}
