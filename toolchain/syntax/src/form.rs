//! A top-level form, read but not yet elaborated.

use std::{collections::BTreeSet, sync::Arc};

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
}

/// One `data`, `defn` or `type` form and its place. Clones share it.
#[derive(Clone, Debug)]
pub struct Form {
    source: Source,
    kind: FormKind,
    pub(crate) sexp: Arc<Sexp>,
}

impl Form {
    pub(crate) fn new(source: Source, sexp: Sexp) -> Result<Self> {
        let items = sexp.parens().unwrap_or_default();
        let kind = match items.first().and_then(Sexp::symbol) {
            Some("data") => FormKind::Data,
            Some("defn") => FormKind::Func,
            Some("type") => FormKind::Alias,
            Some("prop") => {
                return Err(sexp.error(
                    "a property belongs inside its `defn`; is there a `)` too many above?",
                ));
            }
            _ => return Err(sexp.error("expected (defn ...), (data ...) or (type ...)")),
        };
        items
            .get(1)
            .ok_or_else(|| sexp.error("this definition has no name"))?
            .name("a definition")?;
        Ok(Self { source, kind, sexp: Arc::new(sexp) })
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

    /// The line of each property, in order.
    pub fn prop_lines(&self) -> Vec<usize> {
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
