//! A file's bytes as text, however an editor saved them.

use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Problem, Span, excerpt};
use crate::form::Form;
use crate::reader::{self, Sexp};

/// The largest source that is read.
pub const MAX_SOURCE_BYTES: usize = 64 << 20;

/// Named text with LF line ends. Clones share it.
#[derive(Clone, Debug)]
pub struct Source(Arc<Inner>);

#[derive(Debug)]
struct Inner {
    name: String,
    text: String,
    line_starts: Vec<usize>,
}

impl Source {
    /// Decodes UTF-8, or UTF-16 with a byte-order mark. Malformed text is refused, never repaired,
    /// since a replacement character would end up in a hash.
    pub fn new(name: impl Into<String>, bytes: impl AsRef<[u8]>) -> Result<Self, Diagnostic> {
        let (name, bytes) = (name.into(), bytes.as_ref());
        let (text, fault) = match bytes {
            _ if bytes.len() > MAX_SOURCE_BYTES => (
                String::new(),
                Some(format!("larger than the limit of {} MiB", MAX_SOURCE_BYTES >> 20)),
            ),
            [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes),
            [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes),
            [0xEF, 0xBB, 0xBF, rest @ ..] | rest => utf8(rest),
        };
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let after_breaks = text.match_indices('\n').map(|(at, _)| at + 1);
        let line_starts = std::iter::once(0).chain(after_breaks).collect();
        let end = Span { start: text.len(), end: text.len() };
        let source = Self(Arc::new(Inner { name, text, line_starts }));
        match fault {
            Some(message) => Err(source.diagnose(end.error(message))),
            None => Ok(source),
        }
    }

    /// The name that diagnostics show.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The decoded text.
    pub fn text(&self) -> &str {
        &self.0.text
    }

    /// The top-level forms. A source with none is an error.
    pub fn forms(&self) -> Result<Vec<Form>, Diagnostic> {
        let forms = reader::read(self.text()).and_then(|sexps| {
            if sexps.is_empty() {
                return Err(Span { start: 0, end: 0 }.error("the file holds no definitions"));
            }
            Form::all(self, sexps)
        });
        forms.map_err(|problem| self.diagnose(problem))
    }

    /// The one `what` that this source should hold.
    pub(crate) fn only(&self, what: &str) -> Result<Sexp, Problem> {
        let mut sexps = reader::read(self.text())?.into_iter();
        match (sexps.next(), sexps.next()) {
            (Some(sexp), None) => Ok(sexp),
            (None, _) => Err(Span { start: 0, end: 0 }.error(format!("there is no {what} here"))),
            (_, Some(extra)) => Err(extra.error(format!(
                "expected one {what}, but more follows; are parentheses missing around it?"
            ))),
        }
    }

    pub(crate) fn is(&self, other: &Source) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub(crate) fn line_of(&self, offset: usize) -> usize {
        self.0.line_starts.partition_point(|start| *start <= offset)
    }

    pub(crate) fn diagnose(&self, problem: Problem) -> Diagnostic {
        let (span, message) = *problem.0;
        let line = self.line_of(span.start);
        let line_start = self.0.line_starts[line - 1];
        let text = self.text()[line_start..].lines().next().unwrap_or_default();
        let (start, end) = (span.start - line_start, (span.end - line_start).min(text.len()));
        Diagnostic {
            file: self.name().to_owned(),
            line,
            column: text[..start].chars().count() + 1,
            message,
            excerpt: excerpt(line, text, start, end),
        }
    }
}

/// The text up to the first fault, and the fault.
fn utf8(bytes: &[u8]) -> (String, Option<String>) {
    let Some(chunk) = bytes.utf8_chunks().next() else { return (String::new(), None) };
    let fault = chunk.invalid().first();
    let fault = fault.map(|byte| format!("byte 0x{byte:02X} is not UTF-8; save the file as UTF-8"));
    (chunk.valid().to_owned(), fault)
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> (String, Option<String>) {
    let (pairs, odd) = bytes.as_chunks();
    let mut whole = odd.is_empty();
    let text = char::decode_utf16(pairs.iter().copied().map(unit))
        .map_while(|decoded| decoded.inspect_err(|_| whole = false).ok())
        .collect();
    (text, (!whole).then(|| "the UTF-16 text is damaged here; save the file as UTF-8".to_owned()))
}
