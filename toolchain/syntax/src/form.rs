//! A top-level form, read but not yet elaborated.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
};

use oath_kernel::lang::TypeError;

use crate::diagnostic::{Diagnostic, Result};
use crate::reader::Sexp;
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
}

impl Form {
    /// The forms of a whole file.
    pub(crate) fn all(source: &Source, sexps: Vec<Sexp>) -> Result<Vec<Self>> {
        let forms = sexps.into_iter().map(|sexp| Self::new(source.clone(), sexp));
        let forms = forms.collect::<Result<Vec<_>>>()?;
        let mut outline = Outline::default();
        for form in forms.iter().filter(|form| form.kind != FormKind::Lemma) {
            let mut space =
                if form.kind == FormKind::Func { Namespace::Function } else { Namespace::Type };
            for name in form.defines() {
                outline[space as usize].entry(name.to_owned()).or_insert(form.sexp.span.start);
                space = Namespace::Constructor;
            }
        }
        let outline = Arc::new(outline);
        Ok(forms.into_iter().map(|form| Self { outline: outline.clone(), ..form }).collect())
    }

    fn new(source: Source, sexp: Sexp) -> Result<Self> {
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
        Ok(Self { source, kind, sexp: Arc::new(sexp), outline: Arc::default() })
    }

    fn items(&self) -> &[Sexp] {
        self.sexp.parens().unwrap_or_default()
    }

    /// Everything after the name.
    pub(crate) fn parts(&self) -> &[Sexp] {
        &self.items()[2..]
    }

    /// What it declares.
    pub fn kind(&self) -> FormKind {
        self.kind
    }

    /// The name that it declares.
    pub fn name(&self) -> &str {
        self.items()[1].symbol().unwrap_or_default()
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
        self.source.diagnose(self.items()[1].error(message))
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
