//! A file's text, and places in it as the protocol counts them: lines, and UTF-16 units in a line.

use std::ops::Range as Span;

use serde::{Deserialize, Serialize};

use crate::outline::{self, Node};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    pub line: usize,
    pub character: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Range {
    pub start: Position,
    pub end: Position,
}

/// New text for a range, or for the whole document.
#[derive(Deserialize)]
pub struct Change {
    range: Option<Range>,
    text: String,
}

pub struct Document {
    pub text: String,
    pub forms: Vec<Node>,
    line_starts: Vec<usize>,
}

fn line_starts(text: &str) -> Vec<usize> {
    let breaks =
        text.match_indices(['\n', '\r']).filter(|(at, _)| !text[*at..].starts_with("\r\n"));
    std::iter::once(0).chain(breaks.map(|(at, _)| at + 1)).collect()
}

impl Document {
    pub fn new(text: String) -> Self {
        Self { forms: outline::read(&text), line_starts: line_starts(&text), text }
    }

    pub fn edit(&mut self, changes: Vec<Change>) {
        for Change { range, text } in changes {
            let whole = 0..self.text.len();
            let span =
                range.map_or(whole, |range| self.offset(range.start)..self.offset(range.end));
            self.text.replace_range(span.start..span.end.max(span.start), &text);
            self.line_starts = line_starts(&self.text);
        }
        self.forms = outline::read(&self.text);
    }

    /// Line `line`, from 0, without its end. One past the last is empty.
    pub fn line(&self, line: usize) -> Span<usize> {
        let [start, next] = [line, line.saturating_add(1)]
            .map(|at| *self.line_starts.get(at).unwrap_or(&self.text.len()));
        start..start + self.text[start..next].trim_end_matches(['\n', '\r']).len()
    }

    /// A place past the end of its line is that end, and one inside a character is the next.
    pub fn offset(&self, Position { line, character }: Position) -> usize {
        let (line, mut units) = (self.line(line), 0);
        let is_reached = |(_, letter): &(usize, char)| {
            units += letter.len_utf16();
            units - letter.len_utf16() >= character
        };
        self.text[line.clone()]
            .char_indices()
            .find(is_reached)
            .map_or(line.end, |(at, _)| line.start + at)
    }

    /// The offset of a diagnostic's place, whose line and column in characters start at 1.
    pub fn place(&self, line: usize, column: usize) -> usize {
        let line = self.line(line.saturating_sub(1));
        // The reader of sources does not count a byte-order mark.
        let mark = usize::from(line.start == 0 && self.text.starts_with('\u{feff}'));
        let mut letters = self.text[line.clone()].char_indices();
        letters.nth(column.saturating_sub(1) + mark).map_or(line.end, |(at, _)| line.start + at)
    }

    pub fn position(&self, offset: usize) -> Position {
        let line = self.line_starts.partition_point(|start| *start <= offset) - 1;
        Position {
            line,
            character: self.text[self.line_starts[line]..offset].encode_utf16().count(),
        }
    }

    pub fn range(&self, span: &Span<usize>) -> Range {
        Range { start: self.position(span.start), end: self.position(span.end) }
    }

    /// The word that `node` is, or else nothing.
    pub fn word(&self, node: &Node) -> &str {
        if node.bracket.is_none() { &self.text[node.span.clone()] } else { "" }
    }

    /// The word with which a form in parentheses starts.
    pub fn head(&self, node: &Node) -> &str {
        node.items.first().filter(|_| node.bracket == Some('(')).map_or("", |it| self.word(it))
    }

    /// `text` with the line ends that this document has.
    pub fn in_own_line_ends(&self, text: &str) -> String {
        if self.text.contains("\r\n") { text.replace('\n', "\r\n") } else { text.to_owned() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const fn at(line: usize, character: usize) -> Position {
        Position { line, character }
    }

    #[test]
    fn places_count_utf16_units_under_every_line_end() {
        let document = Document::new("é😀x\r\nb\rc\n".to_owned());
        assert_eq!(document.offset(at(0, 3)), 6);
        assert_eq!(document.position(6), at(0, 3));
        assert_eq!(document.place(1, 3), 6);
        assert_eq!(&document.text[document.line(2)], "c");
    }

    #[test]
    fn an_edit_at_a_place_that_is_not_there_goes_to_the_nearest() {
        let mut document = Document::new("😀\nb".to_owned());
        let change = |start, end| Change { range: Some(Range { start, end }), text: "!".into() };
        document.edit(vec![change(at(0, 1), at(0, 0)), change(at(usize::MAX, 9), at(0, 99))]);
        assert_eq!(document.text, "😀!\nb!");
    }
}
