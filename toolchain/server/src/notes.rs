//! `oath note` as tools.

use oath_workspace::operations::note::{Notebook, Tell};
use schemars::JsonSchema;
use serde::Deserialize;

use super::arguments::Nothing;
use crate::tool::{Access, Answer, Tool};

const FORMAT: (&str, &str) = ("format", "string");
const NOTES: (&str, &str) = ("notes", "array");
const PROPERTIES: (&str, &str) = ("properties", "array");
const POSITION: (&str, &str) = ("position", "integer");

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Ask {
    /// Names and keywords. An answer has all of them.
    question: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Explain {
    /// NAME, NAME.PROPERTY or capability:NAME.
    subject: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Changes {
    /// The `position` from an earlier `note_brief` or `note_changes`.
    #[serde(default)]
    since: u64,
}

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            "note_tell",
            "Records why a goal is hard, what was tried or what is assumed, for later readers. The \
             note turns stale when its subject changes.",
            &[FORMAT],
            |call, tell: Tell| Ok(Answer::of(&Notebook::open(call.job)?.tell(&tell)?)),
        )
        .heavy(Access::Writes),
        Tool::new(
            "note_ask",
            "The theorems and notes that answer a question, with their provenance, or that it is \
             not known.",
            &[FORMAT, ("known", "boolean"), PROPERTIES, NOTES],
            |call, Ask { question }| Ok(Answer::of(&Notebook::open(call.job)?.ask(&question)?)),
        ),
        Tool::new(
            "note_brief",
            "What a newcomer should read first: open goals, stale notes and conflicts.",
            &[
                FORMAT,
                POSITION,
                ("open", "array"),
                NOTES,
                ("stale", "array"),
                ("conflicts", "array"),
            ],
            |call, Nothing {}| Ok(Answer::of(&Notebook::open(call.job)?.brief()?)),
        ),
        Tool::new(
            "note_explain",
            "One subject's type, verdicts and notes, replaced ones included.",
            &[FORMAT, ("subject", "string"), PROPERTIES, NOTES],
            |call, Explain { subject }| {
                Ok(Answer::of(&Notebook::open(call.job)?.explain(&subject)?))
            },
        ),
        Tool::new(
            "note_changes",
            "The names that moved, the notes that were added and those that turned stale since a \
             position in the journal.",
            &[FORMAT, POSITION, ("events", "array"), NOTES, ("outdated", "array")],
            |call, Changes { since }| Ok(Answer::of(&Notebook::open(call.job)?.changes(since)?)),
        ),
    ]
}
