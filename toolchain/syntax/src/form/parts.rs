//! Where a form's parts are and what they say, for tools that edit source.

use std::ops::Range;

use super::Form;
use crate::reader::{Node, Sexp};

/// One item of a form, such as its name or its body.
#[derive(Clone, Debug)]
pub struct Part {
    /// Its bytes in the source's text.
    pub span: Range<usize>,
    /// Its text with no comment and one spacing, so that layout does not tell two parts apart.
    pub words: String,
}

impl Form {
    /// Its bytes in the source's text.
    pub fn span(&self) -> Range<usize> {
        self.sexp.span.start..self.sexp.span.end
    }

    /// Its items, from the keyword on.
    pub fn written_parts(&self) -> Vec<Part> {
        let part = |item: &Sexp| {
            let mut words = String::new();
            spell(item, self.source().text(), &mut words);
            Part { span: item.span.start..item.span.end, words }
        };
        self.items().iter().map(part).collect()
    }

    /// The words of each of its [`Self::written_parts`].
    pub fn words(&self) -> Vec<String> {
        self.written_parts().into_iter().map(|part| part.words).collect()
    }
}

fn spell(sexp: &Sexp, source: &str, out: &mut String) {
    let text = &source[sexp.span.start..sexp.span.end];
    let (Node::Parens(items) | Node::Brackets(items) | Node::Braces(items)) = &sexp.node else {
        return out.push_str(text);
    };
    out.push_str(&text[..1]);
    for (index, item) in items.iter().enumerate() {
        out.push_str(if index > 0 { " " } else { "" });
        spell(item, source, out);
    }
    out.push_str(&text[text.len() - 1..]);
}
