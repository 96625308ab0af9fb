//! What a name means in one file.
//!
//! There are three tiers: what the file has declared so far, what the submission's other files
//! declare, and what is stored. The file's own tier comes first, and two meanings that no tier
//! separates are an error, so the order in which files are loaded never matters. Every lookup of a
//! global name goes through [`Scope`], which is where imports would narrow the outer tiers.

use std::collections::HashMap;

use oath_kernel::lang::{Hash, Ty};

use crate::diagnostic::{Cause, Result, Span};
use crate::form::Namespace;
use crate::names::Declaration;
use crate::{Constructor, Form, Names};

/// A type alias, expanded.
#[derive(Debug)]
pub(crate) struct Alias {
    pub params: usize,
    pub ty: Ty,
    pub form: Form,
}

/// By name, one for each file that has it.
pub(crate) type Aliases = HashMap<String, Vec<Alias>>;

/// What the files of one submission have declared so far.
#[derive(Debug, Default)]
pub(super) struct Submission {
    pub aliases: Aliases,
    /// By name, the latest definition in each file that has it, and its identity.
    definitions: HashMap<String, Vec<(Form, Hash)>>,
    /// Whether even one file may not give a name a second meaning.
    pub defines_once: bool,
}

impl Submission {
    /// The form of the same file that already gave this name to an alias.
    pub fn own_alias(&self, form: &Form, name: &str) -> Option<&Alias> {
        self.aliases.get(name)?.iter().find(|alias| alias.form.source().is(form.source()))
    }

    pub fn add_alias(&mut self, alias: Alias) {
        self.aliases.entry(alias.form.name().to_owned()).or_default().push(alias);
    }

    /// Notes a definition, unless one that it may not replace gives its name another meaning.
    pub fn define(&mut self, form: &Form, identity: Hash) -> Option<&Form> {
        let known = self.definitions.entry(form.name().to_owned()).or_default();
        known.retain(|(other, _)| self.defines_once || !other.source().is(form.source()));
        match known.iter().position(|(_, other)| *other != identity) {
            Some(rival) => Some(&known[rival].0),
            None => {
                known.push((form.clone(), identity));
                None
            }
        }
    }
}

/// What the name of a type stands for.
pub(super) enum TypeName<'a> {
    Alias(&'a Alias),
    Declared(&'a Declaration),
}

/// The global names, as one form sees them.
#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    pub names: &'a Names,
    pub submission: &'a Submission,
    /// A lone expression or property has none.
    pub form: Option<&'a Form>,
}

impl<'a> Scope<'a> {
    /// Whether the form's own file has defined `name` by now.
    pub fn is_own(&self, name: &str) -> bool {
        let known = self.submission.definitions.get(name).into_iter().flatten();
        self.form.is_some_and(|form| known.into_iter().any(|(it, _)| it.source().is(form.source())))
    }

    /// The file's own declaration comes first even where it comes too late to be used.
    fn require_declared(&self, space: Namespace, name: &str, span: Span) -> Result<()> {
        match self.form.and_then(|form| form.declared_below(space, name)) {
            Some(line) => Err(span.error(format!(
                "`{name}` is declared further down, on line {line}; a form sees only what comes \
                 before it"
            ))),
            None => Ok(()),
        }
    }

    pub fn aliases(&self) -> impl Iterator<Item = &'a String> + use<'a> {
        self.submission.aliases.keys().chain(self.names.type_aliases.keys())
    }

    /// `datatype` is the one bound to `name`, if there is one.
    pub fn ty(
        &self,
        name: &str,
        datatype: Option<&'a Declaration>,
        span: Span,
    ) -> Result<Option<TypeName<'a>>> {
        if let Some(alias) = self.form.and_then(|form| self.submission.own_alias(form, name)) {
            return Ok(Some(TypeName::Alias(alias)));
        }
        self.require_declared(Namespace::Type, name, span)?;
        let shared = || self.names.type_aliases.get(name);
        let foreign =
            self.submission.aliases.get(name).or_else(shared).filter(|_| !self.is_own(name));
        let Some((first, others)) = foreign.and_then(|aliases| aliases.split_first()) else {
            return Ok(datatype.map(TypeName::Declared));
        };
        let rival = others.iter().find(|it| (it.params, &it.ty) != (first.params, &first.ty));
        let rival = rival.map(|alias| format!("the one at {}", alias.form.place()));
        match rival.or(datatype.map(|_| "the datatype of that name".to_owned())) {
            Some(rival) => Err(span.error(format!(
                "`{name}` could be the alias at {} or {rival}; rename one, or give this file an \
                 alias of its own",
                first.form.place()
            ))),
            None => Ok(Some(TypeName::Alias(first))),
        }
    }

    /// The function, lemma or datatype called `name`.
    pub fn definition(&self, name: &str, span: Span) -> Result<Option<&'a Declaration>> {
        self.require_declared(Namespace::Function, name, span)?;
        Ok(self.names.bound(name))
    }

    /// `Type.Constructor`, split at whichever dot gives one.
    fn qualified(&self, name: &str) -> Option<Constructor> {
        let at = |(dot, _)| self.names.bound(&name[..dot])?.constructor(&name[dot + 1..]);
        name.match_indices('.').find_map(at)
    }

    /// Some constructor that `name` could mean, whatever the context.
    pub fn any_constructor(&self, name: &str) -> Option<Constructor> {
        let plain = self.names.owners(name).find_map(|owner| owner.constructor(name));
        plain.or_else(|| self.qualified(name))
    }

    /// Whether `name` is a constructor here, or will be one further down the file.
    pub fn is_constructor(&self, name: &str) -> bool {
        self.names.owners(name).next().is_some()
            || self.form.is_some_and(|it| it.declared_below(Namespace::Constructor, name).is_some())
    }

    /// Whether only an expected type could say which constructor `name` is.
    pub fn is_shared(&self, name: &str) -> bool {
        self.names.owners(name).nth(1).is_some()
    }

    /// The constructor `name` of the `wanted` datatype, or else the only one in the nearest tier.
    pub fn constructor(
        &self,
        name: &str,
        wanted: Option<Hash>,
        span: Span,
    ) -> Result<Option<Constructor>> {
        let owners = self.names.owners(name);
        let fits = |owner: &&Declaration| {
            wanted.is_some_and(|wanted| self.names.same_datatype(&wanted, &owner.identity))
        };
        if let Some(owner) = owners.clone().find(fits) {
            return Ok(owner.constructor(name));
        }
        self.require_declared(Namespace::Constructor, name, span)?;
        let tier = |owner: &&Declaration| {
            let name = &owner.naming.name;
            (self.is_own(name), self.submission.definitions.contains_key(name))
        };
        let nearest = owners.clone().map(|owner| tier(&owner)).max();
        let owners: Vec<_> = owners.filter(|owner| Some(tier(owner)) == nearest).collect();
        match (&owners[..], wanted) {
            ([], _) => Ok(self.qualified(name)),
            // With a type that none of them has, the clash is the better message.
            ([only], _) | ([only, ..], Some(_)) => Ok(only.constructor(name)),
            ([a, b, ..], None) => {
                let (a, b) = (&a.naming.name, &b.naming.name);
                Err(span.error(format!(
                    "`{name}` is a constructor of both {a} and {b}; write `{a}.{name}` or `{b}.{name}`"
                )).caused_by(Cause::UnknownType))
            }
        }
    }
}
