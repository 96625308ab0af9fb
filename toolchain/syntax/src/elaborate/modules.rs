//! Which name a word stands for, given a file's module and its imports.
//!
//! A module is a prefix: what the module `tree` calls `size` has the name `tree/size`.

use std::borrow::Cow;

use super::scope::Scope;
use super::unknown;
use crate::diagnostic::{Problem, Result, Span};
use crate::header::{member, split_name};
use crate::names::Declaration;
use crate::{Form, library};

/// A full name, and the datatype, function or lemma that has it.
pub(super) struct Global<'a, 'w> {
    pub name: Cow<'w, str>,
    pub declared: Option<&'a Declaration>,
}

impl<'a> Scope<'a> {
    fn exactly<'w>(&self, name: impl Into<Cow<'w, str>>) -> Global<'a, 'w> {
        let name = name.into();
        Global { declared: self.names.bound(&name), name }
    }

    fn exists(&self, global: &Global) -> bool {
        global.declared.is_some() || self.aliases_called(&global.name).is_some()
    }

    /// Whether a file of this submission defines `name`.
    fn is_submitted(&self, name: &str) -> bool {
        self.submission.defines(name) || self.submission.aliases.contains_key(name)
    }

    /// Whether `module` is the built-in one, and not one that the submission has its own copy of.
    fn is_built_in(&self, module: &str) -> bool {
        !self.submission.modules.contains(module)
            && library::MODULES.iter().any(|it| it.0 == module)
    }

    /// What `word` stands for. If that is nothing, it stands for itself.
    pub fn global<'w>(&self, word: &'w str, span: Span) -> Result<Global<'a, 'w>> {
        let Some(form) = self.form else { return self.anywhere(word, span) };
        if form.module().is_none() && form.header.imports.is_empty() {
            return Ok(self.exactly(word));
        }
        let own = self.exactly(form.header.own_name(word));
        let is_own = match form.module() {
            Some(_) => self.is_submitted(&own.name),
            None => self.is_own(word) || self.submission.own_alias(form, word).is_some(),
        };
        if is_own {
            return Ok(own);
        }
        let imported = form.header.imports.iter().map(|module| match member(module, word) {
            name if self.is_built_in(module) => {
                let declared = self.names.library().and_then(|it| it.names.bound(&name));
                Global { declared, name: name.into() }
            }
            name => self.exactly(name),
        });
        // A module that is given now has what its file says, whatever it had when it was stored.
        let is_current = |global: &Global| {
            let module = split_name(&global.name).map_or("", |(module, _)| module);
            self.is_submitted(&global.name) || !self.submission.modules.contains(module)
        };
        let mut found = Vec::from_iter(imported.filter(|it| self.exists(it) && is_current(it)));
        if self.is_submitted(word) {
            found.push(self.exactly(word));
        }
        match &found[..] {
            [] => Ok(self.exactly(word)),
            [_] => Ok(found.remove(0)),
            [a, b, ..] if b.name == word => Err(span.error(format!(
                "`{word}` could be `{}` or the `{word}` at {}; write the first in full, or give \
                 the second a module or another name",
                a.name,
                self.submission.place_of(word)
            ))),
            [a, b, ..] => Err(ambiguous(word, &a.name, &b.name, span)),
        }
    }

    /// A lone expression has no imports, so a word that is no name is that of any one module.
    fn anywhere<'w>(&self, word: &'w str, span: Span) -> Result<Global<'a, 'w>> {
        let itself = self.exactly(word);
        if self.exists(&itself) {
            return Ok(itself);
        }
        let has_word = |name: &&String| split_name(name).is_some_and(|(_, own)| own == word);
        let mut found = Vec::from_iter(self.aliases().filter(has_word).map(String::as_str));
        found.sort_unstable();
        found.extend(self.names.members(word));
        match found[..] {
            [] => Ok(itself),
            [only] => Ok(self.exactly(only.to_owned())),
            [a, b, ..] => Err(ambiguous(word, a, b, span)),
        }
    }

    /// What the file's module and imports give it, to guess at a misspelt word.
    pub fn imported_words(&self) -> impl Iterator<Item = &'a str> {
        let library = self.names.library().into_iter().flat_map(|library| library.names.iter());
        let callable = self.names.iter().chain(library).filter(|(_, naming)| !naming.lemma);
        let members = callable.filter_map(|(_, naming)| split_name(&naming.name));
        members
            .filter(|(module, _)| self.form.is_none_or(|it| it.sees(module)))
            .map(|(_, word)| word)
    }

    /// The module of a declaration, if its name has one and not just a `/`.
    pub fn module_of<'d>(&self, declared: &'d Declaration) -> Option<&'d str> {
        let (module, _) = split_name(&declared.naming.name)?;
        let is_known =
            self.submission.modules.contains(module) || self.names.is_in_library(declared);
        is_known.then_some(module)
    }

    /// Refuses an import of a module that neither the submission, the library nor the store has.
    pub fn require_module(&self, import: &Form) -> Result<()> {
        let (module, at) = (import.word(), &import.items()[1]);
        let stored = || self.names.iter().filter_map(|(_, it)| Some(split_name(&it.name)?.0));
        let given = self.submission.modules.iter().map(String::as_str);
        let known = || given.clone().chain(library::MODULES.map(|it| it.0)).chain(stored());
        match known().any(|known| known == module) {
            _ if import.module() == Some(module) => Err(at.error("a module cannot import itself")),
            true => Ok(()),
            false if module.starts_with(library::PREFIX) => Err(at.error(format!(
                "unknown module `{module}`; the standard library has {}",
                library::MODULES.map(|it| it.0).join(", ")
            ))),
            false => Err(at.error(match unknown("module", module, known()) {
                message if message.contains(';') => message,
                message => message + "; give the file that starts with its (module ...) too",
            })),
        }
    }
}

fn ambiguous(word: &str, a: &str, b: &str, span: Span) -> Problem {
    span.error(format!("`{word}` could be `{a}` or `{b}`; write the one that you mean"))
}
