//! S-expressions that the solver prints.

use std::fmt;

use smtlib_lowlevel::{Storage, ast};

/// The parser recurses, so deeper replies are refused.
const MAX_DEPTH: usize = 200;

/// A value from a model, as the solver wrote it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Sexp {
    /// A symbol, keyword or literal, with any quotes or bars.
    Atom(String),
    /// A list in parentheses.
    List(Vec<Sexp>),
}

impl Sexp {
    /// Reads a sequence of expressions, all of `text` or nothing.
    pub(crate) fn parse_all(text: &str) -> Option<Vec<Sexp>> {
        if !is_balanced(text) {
            return None;
        }
        let storage = Storage::new();
        match Sexp::own(&ast::SExpr::parse(&storage, &format!("({text})")).ok()?) {
            Sexp::List(items) => Some(items),
            Sexp::Atom(_) => None,
        }
    }

    fn own(parsed: &ast::SExpr<'_>) -> Sexp {
        match parsed {
            ast::SExpr::Paren(items) => Sexp::List(items.iter().map(Sexp::own).collect()),
            atom => Sexp::Atom(atom.to_string()),
        }
    }

    /// The text of an atom.
    pub fn as_atom(&self) -> Option<&str> {
        match self {
            Sexp::Atom(text) => Some(text),
            Sexp::List(_) => None,
        }
    }

    /// The items of a list.
    pub fn as_list(&self) -> Option<&[Sexp]> {
        match self {
            Sexp::Atom(_) => None,
            Sexp::List(items) => Some(items),
        }
    }
}

impl fmt::Display for Sexp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Sexp::Atom(text) => f.write_str(text),
            Sexp::List(items) => {
                f.write_str("(")?;
                for (index, item) in items.iter().enumerate() {
                    write!(f, "{}{item}", if index == 0 { "" } else { " " })?;
                }
                f.write_str(")")
            }
        }
    }
}

/// The parser would skip a comment, and stop quietly at a stray `)`. Either could hide an error.
fn is_balanced(text: &str) -> bool {
    let (mut depth, mut quote) = (0, None);
    for byte in text.bytes() {
        match (quote, byte) {
            (Some(open), _) if open == byte => quote = None,
            (Some(_), _) => {}
            (None, b'"' | b'|') => quote = Some(byte),
            (None, b'(') if depth < MAX_DEPTH => depth += 1,
            (None, b')') if depth > 0 => depth -= 1,
            (None, b'(' | b')' | b';') => return false,
            (None, _) => {}
        }
    }
    depth == 0 && quote.is_none()
}
