//! Lays source text out in one way. Only the space between words changes, so no hash can.
//!
//! The result depends on the words, the comments and the blank lines, and on no other line break.

mod style;
mod tree;

use unicode_width::UnicodeWidthStr;

use crate::{Diagnostic, Source, reader};
use style::{Rest, Style};
use tree::{Item, Shape};

/// The width to which `oath fmt` lays source out.
pub const WIDTH: usize = 100;

/// However deep a term lies, it keeps this many columns. Indenting further would take quadratic space.
const LEAST_ROOM: usize = 24;

/// `text` laid out to `width` columns, with no final line end. It may hold any number of forms or
/// terms, and they need not elaborate. Only a long word, a comment or deep nesting passes the width.
pub fn layout(text: &str, width: usize) -> Result<String, Diagnostic> {
    Source::new("<text>", text)?.laid_out(width)
}

impl Source {
    /// The file as `oath fmt` leaves it.
    pub fn formatted(&self) -> Result<String, Diagnostic> {
        self.laid_out(WIDTH).map(|text| if text.is_empty() { text } else { text + "\n" })
    }

    fn laid_out(&self, width: usize) -> Result<String, Diagnostic> {
        let text = self.text();
        let sexps = reader::read(text).map_err(|problem| self.diagnose(problem))?;
        let mut page = Page { out: String::new(), column: 0, width };
        page.file(&tree::items(text, 0..text.len(), &sexps));
        Ok(page.out)
    }
}

struct Page {
    out: String,
    column: usize,
    width: usize,
}

impl Page {
    fn file(&mut self, items: &[Item]) {
        let mut was_tall = false;
        for (index, item) in items.iter().enumerate() {
            let is_tall = item.is_group() && !self.fits(0, item.width);
            let follows_form = index > 0 && !items[index - 1].is_on_own_line_comment();
            if item.is_trailing_comment() && index > 0 {
                self.put(" ");
            } else {
                if index > 0 {
                    self.new_line(0, item.after_blank || was_tall || (is_tall && follows_form));
                }
                was_tall = is_tall;
            }
            self.item(item, 0);
        }
    }

    fn fits(&self, column: usize, width: usize) -> bool {
        column.saturating_add(width) <= self.width
    }

    fn put(&mut self, text: &str) {
        self.out.push_str(text);
        self.column = match text.rsplit_once('\n') {
            Some((_, last)) => last.width(),
            None => self.column + text.width(),
        };
    }

    fn new_line(&mut self, indent: usize, after_blank: bool) {
        self.column = indent.min(self.width.saturating_sub(LEAST_ROOM).max(self.width / 2));
        self.out.push_str(if after_blank { "\n\n" } else { "\n" });
        self.out.extend(std::iter::repeat_n(' ', self.column));
    }

    /// `closers` is how many brackets follow it on its line.
    fn item(&mut self, item: &Item, closers: usize) {
        match &item.shape {
            Shape::Word(text) | Shape::Comment { text, .. } => self.put(text),
            Shape::Group { brackets: [open, close], items } => {
                let is_flat = self.fits(self.column + closers, item.width);
                self.put(open);
                if is_flat {
                    self.in_a_row(items);
                } else {
                    self.on_lines(open, items, closers + 1);
                }
                self.put(close);
            }
        }
    }

    fn in_a_row(&mut self, items: &[Item]) {
        for (index, item) in items.iter().enumerate() {
            self.put(if index > 0 { " " } else { "" });
            self.item(item, 0);
        }
    }

    fn on_lines(&mut self, open: &str, items: &[Item], closers: usize) {
        let start = self.column - 1;
        let Style { heading, indent, rest } =
            Style::of(open, items, self.width.saturating_sub(start));
        let (mut position, mut after_comment, mut was_tall) = (0, false, false);
        for (index, item) in items.iter().enumerate() {
            let closers = if index + 1 == items.len() { closers } else { 0 };
            let has_room = !was_tall && self.fits(self.column + 1 + closers, item.width);
            let stays = match rest {
                _ if item.is_comment() => item.is_trailing_comment(),
                _ if after_comment => false,
                _ if position == 0 => true,
                // A signature that is too long goes on below, and a first operand is broken in place.
                _ if position < heading => has_room || position == 1,
                _ if item.after_blank => false,
                Rest::Filled => has_room,
                Rest::Paired => (position - heading) % 2 == 1,
                Rest::Stacked => false,
            };
            if !stays {
                let is_signature = (1..heading).contains(&position) && !item.is_comment();
                let indent = start + if is_signature { indent.max(4) } else { indent };
                self.new_line(indent, item.after_blank && position >= heading.max(1));
            } else if index > 0 || item.is_comment() {
                self.put(" ");
            }
            was_tall = !self.fits(self.column + closers, item.width);
            self.item(item, closers);
            after_comment = item.is_comment();
            position += usize::from(!after_comment);
        }
        if after_comment {
            self.new_line(start + indent, false);
        }
    }
}
