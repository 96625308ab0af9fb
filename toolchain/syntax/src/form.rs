//! A top-level form, read but not yet elaborated.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
};

use oath_kernel::lang::TypeError;

use crate::diagnostic::{Diagnostic, Problem, Result, Span};
use crate::reader::{self, Node, Sexp};
use crate::{Source, uses};

/// What a form declares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FormKind {
    /// `(data ...)`
    Data,
    /// `(defn ...)`
    Func,
    /// `(type ...)`
    Alias,
    /// `(lemma ...)`
    Lemma,
    /// Text that cannot be read, which [`Form::unreadable`] explains.
    Unreadable,
}

/// The kinds of name that one file can have side by side.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Namespace {
    Type,
    Constructor,
    Function,
}

/// For each [`Namespace`], the offset of the form that first declares each name in a file.
type Outline = [HashMap<String, usize>; 3];

/// One top-level form and its place. Clones share it.
#[derive(Clone, Debug)]
pub struct Form {
    source: Source,
    kind: FormKind,
    pub(crate) sexp: Arc<Sexp>,
    outline: Arc<Outline>,
    fault: Option<Problem>,
}

impl Form {
    /// The forms of a whole file.
    pub(crate) fn all(source: &Source) -> Vec<Self> {
        let mut pieces = reader::read_in_pieces(source.text());
        if pieces.is_empty() {
            let start = Span { start: 0, end: 0 };
            pieces.push(Err((start.error("the file holds no definitions"), start)));
        }
        let forms = Vec::from_iter(pieces.into_iter().map(|piece| Self::new(source, piece)));
        let mut outline = Outline::default();
        for form in
            forms.iter().filter(|form| !matches!(form.kind, FormKind::Lemma | FormKind::Unreadable))
        {
            let mut space =
                if form.kind == FormKind::Func { Namespace::Function } else { Namespace::Type };
            for name in form.defines() {
                outline[space as usize].entry(name.to_owned()).or_insert(form.sexp.span.start);
                space = Namespace::Constructor;
            }
        }
        let outline = Arc::new(outline);
        forms.into_iter().map(|form| Self { outline: outline.clone(), ..form }).collect()
    }

    fn new(source: &Source, piece: std::result::Result<Sexp, (Problem, Span)>) -> Self {
        let read = piece.and_then(|sexp| match Self::kind_of(&sexp) {
            Ok(kind) => Ok((kind, sexp, None)),
            Err(fault) => Err((fault, sexp.span)),
        });
        let (kind, sexp, fault) = read.unwrap_or_else(|(fault, span)| {
            (FormKind::Unreadable, Sexp { node: Node::Parens([].into()), span }, Some(fault))
        });
        Self { source: source.clone(), kind, sexp: Arc::new(sexp), outline: Arc::default(), fault }
    }

    fn kind_of(sexp: &Sexp) -> Result<FormKind> {
        let items = sexp.parens().unwrap_or_default();
        let kind = match items.first().and_then(Sexp::symbol) {
            Some("data") => FormKind::Data,
            Some("defn") => FormKind::Func,
            Some("type") => FormKind::Alias,
            Some("lemma") => FormKind::Lemma,
            Some("prop") => {
                return Err(sexp.error(
                    "a property belongs inside its `defn`; is there a `)` too many above?",
                ));
            }
            _ => {
                return Err(
                    sexp.error("expected (defn ...), (data ...), (type ...) or (lemma ...)")
                );
            }
        };
        items
            .get(1)
            .ok_or_else(|| sexp.error("this definition has no name"))?
            .name("a definition")?;
        Ok(kind)
    }

    /// What is wrong with it, if it could not be read.
    pub fn unreadable(&self) -> Option<Diagnostic> {
        self.fault.clone().map(|fault| self.source.diagnose(fault))
    }

    fn items(&self) -> &[Sexp] {
        self.sexp.parens().unwrap_or_default()
    }

    /// Everything after the name.
    pub(crate) fn parts(&self) -> &[Sexp] {
        self.items().get(2..).unwrap_or_default()
    }

    /// What it declares.
    pub fn kind(&self) -> FormKind {
        self.kind
    }

    /// The name that it declares.
    pub fn name(&self) -> &str {
        self.items().get(1).and_then(Sexp::symbol).unwrap_or_default()
    }

    /// Where it was read from.
    pub fn source(&self) -> &Source {
        &self.source
    }

    /// The form as its author wrote it.
    pub fn text(&self) -> &str {
        &self.source.text()[self.sexp.span.start..self.sexp.span.end]
    }

    /// The line on which it starts, from 1.
    pub fn line(&self) -> usize {
        self.source.line_of(self.sexp.span.start)
    }

    /// `file:line`.
    pub fn place(&self) -> String {
        format!("{}:{}", self.source.name(), self.line())
    }

    /// The line on which its file first declares `name`, if that is further down.
    pub(crate) fn declared_below(&self, space: Namespace, name: &str) -> Option<usize> {
        let start = self.outline[space as usize].get(name)?;
        (*start > self.sexp.span.start).then(|| self.source.line_of(*start))
    }

    /// The line of each property, in order.
    pub fn prop_lines(&self) -> Vec<usize> {
        if self.kind == FormKind::Lemma {
            return vec![self.line()];
        }
        let props = self.parts().get(4..).filter(|_| self.kind == FormKind::Func);
        props.unwrap_or_default().iter().map(|prop| self.source.line_of(prop.span.start)).collect()
    }

    /// Its name, and those of its constructors.
    pub fn defines(&self) -> Vec<&str> {
        if self.kind == FormKind::Unreadable {
            return likely_names(self.text());
        }
        let ctors = self.parts().iter().filter(|_| self.kind == FormKind::Data);
        let ctors = ctors.filter_map(|ctor| ctor.parens()?.first()?.symbol());
        std::iter::once(self.name()).chain(ctors).collect()
    }

    /// The names of types, constructors and functions that it needs from elsewhere.
    pub fn uses(&self) -> BTreeSet<&str> {
        uses::free_names(self)
    }

    /// A diagnostic that points at the form's name.
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        self.source.diagnose(self.items().get(1).unwrap_or(&self.sexp).error(message))
    }

    /// Reports that the kernel's gate refused this form's definition.
    pub fn refused(&self, error: &TypeError) -> Diagnostic {
        let name = self.name();
        self.error(match error {
            TypeError::NotPositive => format!(
                "`{name}` is not strictly positive: it occurs to the left of an arrow in its own \
                 constructors, or as an argument of a datatype that holds functions"
            ),
            _ => format!("`{name}` is refused: {error}"),
        })
    }
}

/// The names that a form would define, by the look of its unreadable `text`.
fn likely_names(text: &str) -> Vec<&str> {
    let code = text.lines().filter_map(|line| line.split(';').next());
    let mut lists = code.flat_map(|line| line.split('(').skip(1)).map(|list| {
        list.split(|c: char| c.is_whitespace() || ")[]{}".contains(c)).filter(|it| !it.is_empty())
    });
    let mut first = lists.next().into_iter().flatten();
    let is_data = first.next() == Some("data");
    let ctors = lists.filter(|_| is_data).filter_map(|mut words| words.next());
    first.next().into_iter().chain(ctors).collect()
}
