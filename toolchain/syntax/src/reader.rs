//! Text to bracketed trees.

use oath_kernel::lang::{MAX_NESTING, Term};

use crate::diagnostic::{Problem, Result, Span};
use crate::number;

/// A file with a fault is read no further than this many forms, since each fault costs a line count.
const MOST_PIECES: usize = 20_000;

#[derive(Debug)]
pub(crate) struct Sexp {
    pub node: Node,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) enum Node {
    Symbol(Box<str>),
    Number(Box<Term>),
    Text(Box<str>),
    Parens(Box<[Sexp]>),
    Brackets(Box<[Sexp]>),
    Braces(Box<[Sexp]>),
}

impl Sexp {
    pub fn error(&self, message: impl Into<String>) -> Problem {
        self.span.error(message)
    }

    pub fn symbol(&self) -> Option<&str> {
        if let Node::Symbol(name) = &self.node { Some(name) } else { None }
    }

    pub fn parens(&self) -> Option<&[Sexp]> {
        if let Node::Parens(items) = &self.node { Some(items) } else { None }
    }

    pub fn brackets(&self) -> Option<&[Sexp]> {
        if let Node::Brackets(items) = &self.node { Some(items) } else { None }
    }

    /// The symbol, where the grammar wants the name of a `what`.
    pub fn name(&self, what: &str) -> Result<&str> {
        self.symbol().ok_or_else(|| self.error(format!("expected the name of {what}")))
    }
}

/// Whether `word` would be read as that one name.
pub(crate) fn is_symbol(word: &str) -> bool {
    !word.is_empty()
        && !word.contains(|c| ends_word(c) || forbidden(c).is_some())
        && matches!(number::parse(word), Ok(None))
}

fn is_blank(c: char) -> bool {
    // Byte-order marks turn up in the middle of files that were joined.
    c.is_whitespace() || c == '\u{FEFF}'
}

fn is_no_break_space(c: char) -> bool {
    matches!(c, '\u{A0}' | '\u{2007}' | '\u{202F}')
}

fn ends_word(c: char) -> bool {
    is_blank(c) || matches!(c, '(' | ')' | '[' | ']' | '{' | '}' | ';' | '"')
}

/// Why `c` cannot be part of a word.
fn forbidden(c: char) -> Option<String> {
    Some(match c {
        '“' | '”' | '„' | '‟' | '«' | '»' => {
            format!("`{c}` is a typographic quote; strings are written with a plain `\"`")
        }
        '\0' => "a NUL character; if this file is UTF-16, save it as UTF-8".to_owned(),
        _ if c.is_control()
            || matches!(c, '\u{AD}' | '\u{200B}' | '\u{2060}')
            || matches!(c, '\u{200E}' | '\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}') =>
        {
            format!("an invisible character, U+{:04X}; delete it", u32::from(c))
        }
        _ => return None,
    })
}

/// A bracket that is not closed yet.
struct Open {
    bracket: char,
    at: usize,
    /// What came before it at its own level.
    siblings: Vec<Sexp>,
}

/// Whether `line` starts as a top-level form does.
fn starts_form(line: &str) -> bool {
    let starts = ["(defn ", "(data ", "(type ", "(lemma ", "(proof ", "(import ", "(module "];
    starts.iter().any(|start| line.starts_with(start))
}

/// What `text` holds. Around a fault, it is read in pieces that each start a line with a form, and
/// a piece that cannot be read gives its fault and its span.
pub(crate) fn read_in_pieces(text: &str) -> Vec<std::result::Result<Sexp, (Problem, Span)>> {
    let fault = match read(text) {
        Ok(sexps) => return sexps.into_iter().map(Ok).collect(),
        Err(fault) => fault,
    };
    let lines = text.match_indices('\n').map(|(at, _)| at + 1);
    let (mut pieces, mut start) = (Vec::new(), 0);
    for end in lines.filter(|at| starts_form(&text[*at..])).chain([text.len()]) {
        match read_from(&text[..end], start) {
            Ok(sexps) => pieces.extend(sexps.into_iter().map(Ok)),
            Err(problem) => pieces.push(Err((problem, Span { start, end }))),
        }
        start = end;
        if pieces.len() > MOST_PIECES {
            break;
        }
    }
    if pieces.iter().all(|piece| piece.is_ok()) {
        return vec![Err((fault, Span { start: 0, end: text.len() }))];
    }
    pieces
}

pub(crate) fn read(text: &str) -> Result<Vec<Sexp>> {
    read_from(text, 0)
}

fn read_from(text: &str, mut start: usize) -> Result<Vec<Sexp>> {
    let (mut open, mut items) = (Vec::<Open>::new(), Vec::new());
    let (mut no_break_between, mut no_break_within) = (false, None);
    // The first form that starts a line as a definition does, but inside another.
    let mut swallowed = None;
    while let Some(c) = text[start..].chars().next() {
        let rest = &text[start..];
        let mut span = Span { start, end: start + c.len_utf8() };
        match c {
            ';' => span.end = start + rest.find('\n').unwrap_or(rest.len()),
            _ if is_blank(c) => no_break_between |= is_no_break_space(c),
            '(' | '[' | '{' => {
                if open.len() == MAX_NESTING {
                    return Err(
                        span.error(format!("nested deeper than the limit of {MAX_NESTING}"))
                    );
                }
                if open.is_empty() {
                    swallowed = None;
                } else if text[..start].ends_with('\n') && starts_form(rest) {
                    swallowed = swallowed.or(open.last().map(|open| (open.bracket, open.at)));
                }
                open.push(Open { bracket: c, at: start, siblings: std::mem::take(&mut items) });
            }
            ')' | ']' | '}' => {
                let stray = || span.error(format!("this `{c}` has nothing to close"));
                let Open { bracket, at, siblings } = open.pop().ok_or_else(stray)?;
                let inner = std::mem::replace(&mut items, siblings).into();
                let node = match (bracket, c) {
                    ('(', ')') => Node::Parens(inner),
                    ('[', ']') => Node::Brackets(inner),
                    ('{', '}') => Node::Braces(inner),
                    _ => {
                        let line = text[..at].matches('\n').count() + 1;
                        let message = format!("`{c}` cannot close the `{bracket}` on line {line}");
                        return Err(span.error(message));
                    }
                };
                items.push(Sexp { node, span: Span { start: at, ..span } });
            }
            '"' => {
                let (content, length) = string(rest, start)?;
                span.end = start + length;
                no_break_within =
                    no_break_within.or(content.contains(is_no_break_space).then_some(span));
                items.push(Sexp { node: Node::Text(content.into()), span });
            }
            _ => {
                let plain = || rest.find(ends_word).unwrap_or(rest.len());
                span.end = start + leading_character(rest).map_or_else(plain, |(_, length)| length);
                items.push(Sexp { node: word(&text[start..span.end], span)?, span });
            }
        }
        start = span.end;
    }
    if let Some(innermost) = open.last() {
        let (bracket, start) = swallowed.unwrap_or((innermost.bracket, innermost.at));
        return Err(
            Span { start, end: start + 1 }.error(format!("this `{bracket}` is never closed"))
        );
    }
    match no_break_within {
        // Something replaced this file's spaces, and in a string that would change the hash.
        Some(span) if no_break_between => Err(span.error(
            "this string holds a non-breaking space, as does the code around it; \
             replace those that were meant as plain spaces",
        )),
        _ => Ok(items),
    }
}

/// The character that `word` stands for, if it is such as `'a'` or `'\n'`.
pub(crate) fn character(word: &str) -> Option<char> {
    leading_character(word).map(|(letter, _)| letter)
}

/// The character in quotes that is the first word of `text`, and its written length.
fn leading_character(text: &str) -> Option<(char, usize)> {
    let mut chars = text.strip_prefix('\'')?.chars();
    let letter = match chars.next()? {
        '\\' => chars.next().and_then(|c| if c == '\'' { Some(c) } else { escaped(c) })?,
        c if c.is_control() || c == '\'' => return None,
        c => c,
    };
    let rest = chars.as_str().strip_prefix('\'')?;
    rest.chars().next().is_none_or(ends_word).then_some((letter, text.len() - rest.len()))
}

/// What a backslash and `c` stand for.
fn escaped(c: char) -> Option<char> {
    match c {
        'n' => Some('\n'),
        't' => Some('\t'),
        '"' | '\\' => Some(c),
        _ => None,
    }
}

fn word(word: &str, span: Span) -> Result<Node> {
    for (at, c) in word.char_indices() {
        if let Some(reason) = forbidden(c) {
            let start = span.start + at;
            return Err(Span { start, end: start + c.len_utf8() }.error(reason));
        }
    }
    let number = number::parse(word).map_err(|reason| span.error(reason))?;
    Ok(number.map_or_else(|| Node::Symbol(word.into()), |term| Node::Number(Box::new(term))))
}

/// The content and the written length of the string that `text`, at `offset`, starts with.
fn string(text: &str, offset: usize) -> Result<(String, usize)> {
    let at = |index: usize| Span { start: offset + index, end: offset + index + 1 };
    let mut content = String::new();
    let mut chars = text.char_indices().skip(1);
    while let Some((index, c)) = chars.next() {
        content.push(match c {
            '"' => return Ok((content, index + 1)),
            '\\' => chars.next().and_then(|(_, c)| escaped(c)).ok_or_else(|| {
                at(index).error(r#"unknown escape; a string has \n \t \" and \\"#)
            })?,
            _ => c,
        });
    }
    let hint =
        if content.contains(['”', '“']) { "; a typographic quote does not end it" } else { "" };
    Err(at(0).error(format!("this string is never closed{hint}")))
}
