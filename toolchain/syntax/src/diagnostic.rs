//! An error in source text, with its place.

use std::fmt;

/// A range of bytes in a source's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn error(self, message: impl Into<String>) -> Problem {
        Problem(Box::new((self, message.into(), Cause::Text)))
    }

    pub fn limit(self, message: impl Into<String>) -> Problem {
        self.error(message).caused_by(Cause::Limit)
    }
}

/// A diagnostic that does not know its source yet. Boxed, to keep recursive frames small.
#[derive(Clone, Debug)]
pub(crate) struct Problem(pub Box<(Span, String, Cause)>);

/// What decides whether other errors are looked for, and whether this one is shown beside them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    Text,
    /// A type is not known, perhaps because the term that would fix it is wrong.
    UnknownType,
    /// The form is too large to go on with.
    Limit,
}

impl Problem {
    pub fn cause(&self) -> Cause {
        self.0.2
    }

    pub fn caused_by(mut self, cause: Cause) -> Self {
        self.0.2 = cause;
        self
    }
}

pub(crate) type Result<T> = std::result::Result<T, Problem>;

/// What is wrong and where. `Display` shows `file:line:column: message` and the excerpt.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// The source's name.
    pub file: String,
    /// The line, from 1.
    pub line: usize,
    /// The column in characters, from 1.
    pub column: usize,
    /// One line that says what is wrong.
    pub message: String,
    /// The source line, and under it a line of carets. Empty when the line is blank.
    pub excerpt: String,
}

/// How many characters of a long line are shown on each side of the place.
const CONTEXT: usize = 70;

/// Underlines the bytes `start..end` of `text`, which is line `number`.
pub(crate) fn excerpt(number: usize, text: &str, start: usize, end: usize) -> String {
    if text.trim().is_empty() {
        return String::new();
    }
    let shown = |c: char| if c.is_control() { ' ' } else { c };
    let mut before: Vec<char> = text[..start].chars().rev().take(CONTEXT + 1).map(shown).collect();
    let mut after: Vec<char> = text[start..].chars().take(CONTEXT + 1).map(shown).collect();
    for side in [&mut before, &mut after] {
        if let Some(cut) = side.get_mut(CONTEXT) {
            *cut = '…';
        }
    }
    let (before, after) = (String::from_iter(before.iter().rev()), String::from_iter(after));
    let marked: String = after.chars().take(text[start..end].chars().count()).collect();
    let columns = <str as unicode_width::UnicodeWidthStr>::width;
    let gutter = " ".repeat(number.to_string().len());
    let (indent, carets) = (" ".repeat(columns(&before)), "^".repeat(columns(&marked).max(1)));
    format!("  {number} | {before}{after}\n  {gutter} | {indent}{carets}")
}

/// "1 field", "2 fields".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}: {}", self.file, self.line, self.column, self.message)?;
        if self.excerpt.is_empty() { Ok(()) } else { write!(f, "\n{}", self.excerpt) }
    }
}

impl std::error::Error for Diagnostic {}

/// One or more errors. `Display` starts each but the first with `error: `, as the caller does that.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostics(Vec<Diagnostic>);

impl Diagnostics {
    /// `None` if there are none.
    pub fn new(all: Vec<Diagnostic>) -> Option<Self> {
        (!all.is_empty()).then_some(Self(all))
    }

    /// The first of them.
    pub fn first(&self) -> &Diagnostic {
        &self.0[0]
    }

    /// Each of them.
    pub fn iter(&self) -> impl Iterator<Item = &Diagnostic> {
        self.0.iter()
    }
}

impl From<Diagnostic> for Diagnostics {
    fn from(only: Diagnostic) -> Self {
        Self(vec![only])
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.first().fmt(f)?;
        self.iter().skip(1).try_for_each(|next| write!(f, "\nerror: {next}"))
    }
}

impl std::error::Error for Diagnostics {}
