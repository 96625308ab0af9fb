//! A file's bytes as text, however an editor saved them.

use std::sync::Arc;

use encoding_rs::{DecoderResult, Encoding, UTF_8};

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
        let (text, fault) = match bytes.len() > MAX_SOURCE_BYTES {
            true => (
                String::new(),
                Some(format!("larger than the limit of {} MiB", MAX_SOURCE_BYTES >> 20)),
            ),
            false => decode(bytes),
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

    /// The top-level forms, if all can be read. A source with none is an error.
    pub fn forms(&self) -> Result<Vec<Form>, Diagnostic> {
        let forms = Form::all(self);
        forms.iter().find_map(Form::unreadable).map_or(Ok(forms), Err)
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

    /// The line and the column of `offset`, each from 1.
    pub(crate) fn position(&self, offset: usize) -> (usize, usize) {
        let line = self.line_of(offset);
        (line, self.text()[self.0.line_starts[line - 1]..offset].chars().count() + 1)
    }

    pub(crate) fn diagnose(&self, problem: Problem) -> Diagnostic {
        let (span, message, _) = *problem.0;
        let (line, column) = self.position(span.start);
        let line_start = self.0.line_starts[line - 1];
        let text = self.text()[line_start..].lines().next().unwrap_or_default();
        let (start, end) = (span.start - line_start, (span.end - line_start).min(text.len()));
        Diagnostic {
            file: self.name().to_owned(),
            line,
            column,
            message,
            excerpt: excerpt(line, text, start, end),
        }
    }
}

/// The text up to the first fault, and the fault.
fn decode(bytes: &[u8]) -> (String, Option<String>) {
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or((UTF_8, 0));
    let (mut decoder, bytes) = (encoding.new_decoder_without_bom_handling(), &bytes[mark..]);
    let room = decoder.max_utf8_buffer_length_without_replacement(bytes.len());
    let mut text = String::with_capacity(room.expect("the size is limited"));
    let (result, _) = decoder.decode_to_string_without_replacement(bytes, &mut text, true);
    let fault = (result != DecoderResult::InputEmpty).then(|| match encoding == UTF_8 {
        true => format!("byte 0x{:02X} is not UTF-8; save the file as UTF-8", bytes[text.len()]),
        false => "the UTF-16 text is damaged here; save the file as UTF-8".to_owned(),
    });
    (text, fault)
}
