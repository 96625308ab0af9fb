//! What was read, with the comments and blank lines that the reader passes over.

use std::ops::Range;

use unicode_width::UnicodeWidthStr;

use super::style;
use crate::reader::{Node, Sexp};

pub(super) struct Item<'a> {
    pub shape: Shape<'a>,
    pub after_blank: bool,
    /// On one line. It is the largest number if the item never goes on one.
    pub width: usize,
}

pub(super) enum Shape<'a> {
    /// A name, a number or a string, as it was written.
    Word(&'a str),
    Comment {
        text: &'a str,
        ends_a_line: bool,
    },
    Group {
        brackets: [&'a str; 2],
        items: Vec<Item<'a>>,
    },
}

impl Item<'_> {
    pub fn word(&self) -> Option<&str> {
        if let Shape::Word(word) = self.shape { Some(word) } else { None }
    }

    pub fn parts(&self) -> &[Self] {
        if let Shape::Group { items, .. } = &self.shape { items } else { &[] }
    }

    pub fn is_group(&self) -> bool {
        matches!(self.shape, Shape::Group { .. })
    }

    pub fn is_comment(&self) -> bool {
        matches!(self.shape, Shape::Comment { .. })
    }

    /// Whether it is a comment with code before it on its line.
    pub fn is_trailing_comment(&self) -> bool {
        matches!(self.shape, Shape::Comment { ends_a_line: true, .. })
    }

    pub fn is_on_own_line_comment(&self) -> bool {
        self.is_comment() && !self.is_trailing_comment()
    }
}

/// The items of `sexps`, which are all that was read from this range of `text`.
pub(super) fn items<'a>(text: &'a str, range: Range<usize>, sexps: &[Sexp]) -> Vec<Item<'a>> {
    let (mut items, mut next) = (Vec::with_capacity(sexps.len()), range.start);
    for sexp in sexps {
        let after_blank = comments(&text[next..sexp.span.start], next > 0, &mut items);
        items.push(Item { after_blank, ..item(text, sexp) });
        next = sexp.span.end;
    }
    comments(&text[next..range.end], next > 0, &mut items);
    items
}

/// Adds the comments in the `gap` between two tokens, and says whether it ends in a blank line.
fn comments<'a>(gap: &'a str, follows_code: bool, items: &mut Vec<Item<'a>>) -> bool {
    let mut breaks = 0;
    for (number, line) in gap.split('\n').enumerate() {
        breaks += usize::from(number > 0);
        if let Some(start) = line.find(';') {
            let (text, ends_a_line) = (line[start..].trim_end(), follows_code && number == 0);
            let shape = Shape::Comment { text, ends_a_line };
            items.push(Item { shape, after_blank: breaks > 1, width: usize::MAX });
            breaks = 0;
        }
    }
    breaks > 1
}

fn item<'a>(text: &'a str, sexp: &Sexp) -> Item<'a> {
    let (start, end) = (sexp.span.start, sexp.span.end);
    let (Node::Parens(inner) | Node::Brackets(inner) | Node::Braces(inner)) = &sexp.node else {
        let word = &text[start..end];
        let width = if word.contains('\n') { usize::MAX } else { word.width() };
        return Item { shape: Shape::Word(word), after_blank: false, width };
    };
    let (brackets, items) =
        ([&text[start..=start], &text[end - 1..end]], items(text, start + 1..end - 1, inner));
    let width = match sexp.parens().is_some() && style::is_always_tall(&items) {
        true => usize::MAX,
        false => {
            items.iter().map(|it| it.width).fold(items.len().max(1) + 1, usize::saturating_add)
        }
    };
    Item { shape: Shape::Group { brackets, items }, after_blank: false, width }
}
