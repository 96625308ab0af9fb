//! Spells the lists and strings in a printed value as a person would type them.

use oath_kernel::lang::Term;

use crate::print::quoted;
use crate::reader::{self, Node, Sexp};

/// `value`, a text from [`Printer::value`](crate::Printer::value), with `(list 1 2)` for
/// `(Cons 1 (Cons 2 Nil))` and `"a"` for `(SCons 97 SNil)`. All else stays as it is.
pub fn as_typed(value: &str) -> String {
    let Ok(sexps) = reader::read(value) else { return value.to_owned() };
    let mut speller = Speller { text: value, out: String::new(), copied: 0 };
    sexps.iter().for_each(|sexp| speller.value(sexp));
    speller.out + &value[speller.copied..]
}

struct Speller<'a> {
    text: &'a str,
    out: String,
    /// How much of the text is dealt with.
    copied: usize,
}

impl Speller<'_> {
    fn value(&mut self, sexp: &Sexp) {
        let ((items, end), (letters, last)) = (cells(sexp, "Cons"), cells(sexp, "SCons"));
        if end.symbol() == Some("Nil") {
            self.replace(sexp, "(list");
            for item in items {
                self.out.push(' ');
                self.copied = item.span.start;
                self.value(item);
                self.out += &self.text[self.copied..item.span.end];
            }
            self.out.push(')');
            self.copied = sexp.span.end;
        } else if last.symbol() == Some("SNil")
            && let Some(text) = string(&letters)
        {
            self.replace(sexp, &text);
        } else if !items.is_empty() {
            // Going down cell by cell would look for the end of the chain again each time.
            items.into_iter().chain([end]).for_each(|part| self.value(part));
        } else if letters.is_empty() {
            match &sexp.node {
                Node::Parens(parts) => parts.iter().skip(1).for_each(|part| self.value(part)),
                Node::Braces(parts) => {
                    parts.iter().skip(1).step_by(2).for_each(|it| self.value(it))
                }
                _ => {}
            }
        }
    }

    fn replace(&mut self, sexp: &Sexp, spelling: &str) {
        self.out += &self.text[self.copied..sexp.span.start];
        self.out += spelling;
        self.copied = sexp.span.end;
    }
}

/// The items of a chain of `cons` cells, and what it ends in.
fn cells<'s>(mut sexp: &'s Sexp, cons: &str) -> (Vec<&'s Sexp>, &'s Sexp) {
    let mut items = Vec::new();
    while let Some([head, item, rest]) = sexp.parens()
        && head.symbol() == Some(cons)
    {
        items.push(item);
        sexp = rest;
    }
    (items, sexp)
}

fn string(letters: &[&Sexp]) -> Option<String> {
    let numbers = letters.iter().map(|letter| match &letter.node {
        Node::Number(number) => Some(&**number),
        _ => None,
    });
    quoted(&numbers.collect::<Option<Vec<&Term>>>()?)
}
