//! The project's memory. A note is a line of the journal, so it is dated, attributed and chained.

use std::{collections::HashMap, fmt};

use oath_check::render::visible;
use oath_kernel::lang::Hash;
use oath_store::journal::Entry;
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

const KIND: &str = "note";
const FORMAT: &str = "oath-note/1";

/// How many of its rivals a note names. Naming all would take the square of their number.
const MOST_RIVALS: usize = 5;

/// Words that a question has and its answer need not.
const FILLER: &str = "a about an and any are be can do does for how in is it its known of on or that \
    the there this to was we what when which who why with";

/// What stands behind a note.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Tier {
    /// Its claim was proven.
    Proven,
    /// Its claim passed its tests.
    Tested,
    /// Its author's word.
    Asserted,
}

/// What an author says.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Told {
    pub text: String,
    pub tier: Tier,
    /// The question that it answers. Two answers to one question conflict.
    pub topic: Option<String>,
    /// The `(prop ...)` form that earned its tier.
    pub claim: Option<String>,
    /// A hash of what the claim meant, which also covers the other names in it.
    pub meaning: Option<String>,
    pub replaces: Vec<u64>,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    format: String,
    #[serde(flatten)]
    told: Told,
}

/// How a note stands to today's code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    /// Its subject has the hash that it had.
    Current,
    /// Its subject has another.
    Stale,
    /// Its subject is gone.
    Orphaned,
    /// A later note takes its place.
    Replaced,
}

/// A note as read.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct Note {
    /// Its position in the journal.
    pub id: u64,
    pub subject: String,
    pub anchor: String,
    pub author: String,
    pub time: String,
    #[serde(flatten)]
    pub told: Told,
    pub state: State,
    /// The latest few of the current notes that give another answer on its topic.
    pub conflicts_with: Vec<u64>,
    /// How many of those there are in all.
    pub conflict_count: usize,
}

impl Told {
    /// The journal's entry. It uses only members that other readers of the journal know.
    pub fn entry(self, subject: &str, anchor: Hash, author: &str) -> Entry {
        Entry {
            author: author.to_owned(),
            name: subject.to_owned(),
            kind: KIND.to_owned(),
            status: "noted".to_owned(),
            hash: anchor.to_string(),
            context: serde_json::json!(Stored { format: FORMAT.to_owned(), told: self })
                .to_string(),
            ..Entry::default()
        }
    }
}

/// The notes among `entries`, oldest first. `anchor` gives a subject's hash today, and `meaning`
/// that of a claim.
pub fn read(
    entries: &[Entry],
    anchor: impl Fn(&str) -> Option<Hash>,
    meaning: impl Fn(&str) -> Option<String>,
) -> Result<Vec<Note>> {
    let mut notes: Vec<Note> = Vec::new();
    for entry in entries.iter().filter(|entry| entry.kind == KIND) {
        let stored = serde_json::from_str::<Stored>(&entry.context).ok();
        let Some(Stored { told, .. }) = stored.filter(|stored| stored.format == FORMAT) else {
            return Err(Error(format!(
                "note {} is not in the format {FORMAT}; upgrade oath",
                entry.seq
            )));
        };
        for id in &told.replaces {
            if let Ok(old) = notes.binary_search_by_key(id, |note| note.id) {
                notes[old].state = State::Replaced;
            }
        }
        let means_the_same = told.claim.as_ref().is_none_or(|claim| meaning(claim) == told.meaning);
        notes.push(Note {
            id: entry.seq,
            subject: entry.name.clone(),
            anchor: entry.hash.clone(),
            author: entry.author.clone(),
            time: entry.time.clone(),
            told,
            state: match anchor(&entry.name) {
                Some(hash) if hash.to_string() == entry.hash && means_the_same => State::Current,
                Some(_) => State::Stale,
                None => State::Orphaned,
            },
            conflicts_with: Vec::new(),
            conflict_count: 0,
        });
    }
    mark_conflicts(&mut notes);
    Ok(notes)
}

fn mark_conflicts(notes: &mut [Note]) {
    // For each question, each distinct answer, and the positions of the notes that give it.
    let mut questions: HashMap<_, HashMap<Vec<String>, Vec<usize>>> = HashMap::new();
    for (at, note) in notes.iter().enumerate().filter(|(_, note)| note.state == State::Current) {
        let Some(topic) = &note.told.topic else { continue };
        let answers = questions.entry((note.subject.clone(), topic.to_lowercase())).or_default();
        answers.entry(words(&note.told.text).collect()).or_default().push(at);
    }
    for answers in questions.values() {
        let mut all: Vec<usize> = answers.values().flatten().copied().collect();
        all.sort_unstable();
        for agreeing in answers.values() {
            let rivals = all.iter().rev().filter(|at| agreeing.binary_search(at).is_err());
            let mut latest: Vec<_> = rivals.take(MOST_RIVALS).map(|&at| notes[at].id).collect();
            latest.reverse();
            for &at in agreeing {
                notes[at].conflicts_with.clone_from(&latest);
                notes[at].conflict_count = all.len() - agreeing.len();
            }
        }
    }
}

fn words(text: &str) -> impl Iterator<Item = String> {
    text.split_whitespace()
        .map(|word| word.trim_matches(|c| "?!.,;:'\"`()".contains(c)).to_lowercase())
}

/// The words that an answer must have.
pub struct Question(Vec<String>);

impl Question {
    /// Drops the filler from `text`, but for words that `is_name` accepts.
    pub fn new(text: &str, is_name: impl Fn(&str) -> bool) -> Self {
        let matters =
            |word: &String| is_name(word) || !FILLER.split(' ').any(|filler| filler == word);
        Self(words(text).filter(|word| !word.is_empty() && matters(word)).collect())
    }

    /// Whether `parts` have every word between them.
    pub fn is_met_by(&self, parts: &[&str]) -> bool {
        let text = parts.join(" ").to_lowercase();
        let starts_a_word = |word: &String| {
            text.match_indices(word).any(|(at, _)| !text[..at].ends_with(char::is_alphanumeric))
        };
        !self.0.is_empty() && self.0.iter().all(starts_a_word)
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { id, subject, anchor, author, time, told, .. } = self;
        let topic = told.topic.as_ref().map(|topic| format!(" ({topic})")).unwrap_or_default();
        let tier = format!("{:?}", told.tier).to_lowercase();
        let state = match (self.state, &self.conflicts_with[..]) {
            (State::Current, []) => String::new(),
            (State::Current, others) => {
                let others: Vec<_> = others.iter().map(|id| format!("note {id}")).collect();
                let more = match self.conflict_count - others.len() {
                    0 => String::new(),
                    more => format!(" and {more} more"),
                };
                format!("  CONFLICT with {}{more}", others.join(", "))
            }
            (state, _) => format!("  {state:?}").to_uppercase(),
        };
        let head = format!(
            "note {id}  {subject}{topic}  {tier}, by {author} on {time:.10} at {anchor:.12}{state}"
        );
        writeln!(f, "{}", visible(&head))?;
        let mut lines = told.text.lines().chain(told.claim.iter().flat_map(|claim| claim.lines()));
        lines.try_for_each(|line| writeln!(f, "    {}", visible(line)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_note_names_only_its_latest_rivals_and_counts_the_rest() {
        let anchor = Hash::of(b"");
        let entry = |seq: u64| {
            let told = Told {
                text: format!("answer {}", seq.min(1398)),
                tier: Tier::Asserted,
                topic: Some("one".to_owned()),
                claim: None,
                meaning: None,
                replaces: Vec::new(),
            };
            Entry { seq, ..told.entry("f", anchor, "ann") }
        };
        let notes =
            read(&Vec::from_iter((1..=1400).map(entry)), |_| Some(anchor), |_| None).unwrap();
        assert_eq!(notes[0].conflicts_with, [1396, 1397, 1398, 1399, 1400]);
        assert_eq!(notes[1399].conflicts_with, [1393, 1394, 1395, 1396, 1397]);
        assert_eq!((notes[0].conflict_count, notes[1399].conflict_count), (1399, 1397));
        assert!(notes[0].to_string().contains("note 1400 and 1394 more"));
    }
}
