//! A top-level form, read but not yet elaborated.

mod parts;

use std::{
    collections::BTreeSet,
    sync::{Arc, OnceLock},
};

use oath_kernel::lang::TypeError;

use crate::diagnostic::{Diagnostic, Problem, Result, Span};
use crate::header::{Header, Namespace, constructors, member, split_name};
use crate::reader::{self, Node, Sexp};
use crate::{Source, library, uses};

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
    /// `(proof ...)`
    Proof,
    /// `(module ...)`
    Module,
    /// `(import ...)`
    Import,
    /// Text that cannot be read, which [`Form::unreadable`] explains.
    Unreadable,
}

/// One top-level form and its place. Clones share it.
#[derive(Clone, Debug)]
pub struct Form {
    source: Source,
    kind: FormKind,
    name: Arc<str>,
    pub(crate) sexp: Arc<Sexp>,
    pub(crate) header: Arc<Header>,
    fault: Option<Problem>,
    /// The modules of the full names in it.
    named_modules: Arc<OnceLock<BTreeSet<String>>>,
}

impl Form {
    /// The forms of a whole file.
    pub(crate) fn all(source: &Source) -> Vec<Self> {
        let mut pieces = reader::read_in_pieces(source.text());
        if pieces.is_empty() {
            let start = Span { start: 0, end: 0 };
            pieces.push(Err((start.error("the file holds no definitions"), start)));
        }
        let header = Arc::new(Header::of(pieces.iter().flatten()));
        let form = |(index, piece): (usize, std::result::Result<Sexp, _>)| {
            let read = piece.and_then(|sexp| match kind_of(&sexp, index == 0) {
                Ok(kind) => Ok((kind, sexp, None)),
                Err(fault) => Err((fault, sexp.span)),
            });
            let (kind, sexp, fault) = read.unwrap_or_else(|(fault, span)| {
                (FormKind::Unreadable, Sexp { node: Node::Parens([].into()), span }, Some(fault))
            });
            let word = sexp.parens().and_then(|items| items.get(1)?.symbol()).unwrap_or_default();
            let name = match kind {
                FormKind::Module | FormKind::Import => member(word, ""),
                FormKind::Proof | FormKind::Unreadable => word.to_owned(),
                _ => header.own_name(word),
            };
            let (source, header, named_modules) = (source.clone(), header.clone(), Arc::default());
            Self {
                source,
                kind,
                name: name.into(),
                sexp: Arc::new(sexp),
                header,
                fault,
                named_modules,
            }
        };
        pieces.into_iter().enumerate().map(form).collect()
    }

    /// What is wrong with it, if it could not be read.
    pub fn unreadable(&self) -> Option<Diagnostic> {
        self.fault.clone().map(|fault| self.source.diagnose(fault))
    }

    pub(crate) fn items(&self) -> &[Sexp] {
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

    /// Whether it has a hash: a datatype, a function or a lemma.
    pub fn is_definition(&self) -> bool {
        matches!(self.kind, FormKind::Data | FormKind::Func | FormKind::Lemma)
    }

    /// The name that it declares, after its module's. A module's own name ends in `/`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its name as it is written.
    pub(crate) fn word(&self) -> &str {
        self.items().get(1).and_then(Sexp::symbol).unwrap_or_default()
    }

    /// The module that its file is.
    pub fn module(&self) -> Option<&str> {
        self.header.module.as_deref()
    }

    fn named_modules(&self) -> &BTreeSet<String> {
        self.named_modules.get_or_init(|| {
            let names = self.text().contains('/').then(|| self.uses()).into_iter().flatten();
            names.filter_map(split_name).map(|(module, _)| module.to_owned()).collect()
        })
    }

    /// Whether it is in `module`, imports it, or has a name of it in full.
    pub(crate) fn sees(&self, module: &str) -> bool {
        self.module() == Some(module)
            || self.imports(module)
            || self.named_modules().contains(module)
    }

    pub(crate) fn imports(&self, module: &str) -> bool {
        self.header.imports.iter().any(|import| import == module)
    }

    pub(crate) fn sees_library(&self) -> bool {
        let is_in_it = |module: &String| library::MODULES.iter().any(|(name, _)| name == module);
        self.header.imports.iter().any(is_in_it)
            || (self.text().contains(library::PREFIX) && self.named_modules().iter().any(is_in_it))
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

    /// The line on which its file first declares `word`, if that is further down.
    pub(crate) fn declared_below(&self, space: Namespace, word: &str) -> Option<usize> {
        let start = self.header.declaration(space, word)?;
        (start > self.sexp.span.start).then(|| self.source.line_of(start))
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
        match self.kind {
            FormKind::Unreadable => likely_names(self.text()),
            FormKind::Proof | FormKind::Import => Vec::new(),
            FormKind::Data => {
                std::iter::once(self.name()).chain(constructors(self.parts())).collect()
            }
            _ => vec![self.name()],
        }
    }

    /// The words for types, constructors, functions and lemmas that it needs from elsewhere.
    pub fn uses(&self) -> BTreeSet<&str> {
        uses::free_names(self)
    }

    /// Each name that `word` could stand for in it: its module's, its imports', and the word itself.
    pub fn readings(&self, word: &str) -> impl Iterator<Item = String> {
        let modules = self.header.module.iter().chain(&self.header.imports);
        modules.map(move |module| member(module, word)).chain([word.to_owned()])
    }

    /// Every name that one of its [`Self::uses`] could stand for.
    pub fn might_use(&self) -> BTreeSet<String> {
        self.uses().into_iter().flat_map(|word| self.readings(word)).collect()
    }

    /// A diagnostic that points at the form's name.
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        self.source.diagnose(self.items().get(1).unwrap_or(&self.sexp).error(message))
    }

    /// Reports that the kernel's gate refused this form's definition.
    pub fn refused(&self, error: &TypeError) -> Diagnostic {
        let name = self.word();
        self.error(match error {
            TypeError::NotPositive => format!(
                "`{name}` is not strictly positive: it occurs to the left of an arrow in its own \
                 constructors, or as an argument of a datatype that holds functions"
            ),
            _ => format!("`{name}` is refused: {error}"),
        })
    }
}

fn kind_of(sexp: &Sexp, is_first: bool) -> Result<FormKind> {
    let items = sexp.parens().unwrap_or_default();
    let (kind, what) = match items.first().and_then(Sexp::symbol) {
        Some("data") => (FormKind::Data, "definition"),
        Some("defn") => (FormKind::Func, "definition"),
        Some("type") => (FormKind::Alias, "definition"),
        Some("lemma") => (FormKind::Lemma, "definition"),
        Some("proof") => (FormKind::Proof, "property"),
        Some("module") if !is_first => return Err(sexp.error("`module` comes first in its file")),
        Some("module") => (FormKind::Module, "module"),
        Some("import") => (FormKind::Import, "module"),
        Some("prop") => {
            return Err(
                sexp.error("a property belongs inside its `defn`; is there a `)` too many above?")
            );
        }
        _ => {
            return Err(sexp.error(
                "expected (defn ...), (data ...), (type ...), (lemma ...), (proof ...), (import ...) \
                 or (module ...)",
            ));
        }
    };
    let name = items.get(1).ok_or_else(|| sexp.error(format!("this {what} has no name")))?;
    let word = name.name(&format!("a {what}"))?;
    match (what, items.get(2)) {
        ("module", Some(more)) => {
            Err(more.error("this form takes the name of one module, and no more"))
        }
        ("module", _) if word.split('/').any(str::is_empty) => {
            Err(name.error("a module's name has a word before and after each `/`"))
        }
        _ => Ok(kind),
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
