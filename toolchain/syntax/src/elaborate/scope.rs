//! What a name means in one file.
//!
//! There are three tiers: what the file has declared so far, what it imports or the submission's
//! other files declare, and what is stored. The file's own tier comes first, and two meanings that no
//! tier separates are an error, so the order in which files are loaded never matters. Every lookup
//! of a global name goes through [`Scope`].

use std::collections::{BTreeSet, HashMap};

use oath_kernel::lang::{Env, Hash, Ty};

use super::modules::Global;
use crate::diagnostic::{Cause, Result, Span};
use crate::header::{Namespace, split_name};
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
    pub modules: BTreeSet<String>,
    /// By definition and property, the form that has its steps.
    pub proofs: HashMap<(String, String), Form>,
    /// Whether even one file may not give a name a second meaning.
    pub defines_once: bool,
}

impl Submission {
    /// The form of the same file that already gave this name to an alias.
    pub fn own_alias(&self, form: &Form, name: &str) -> Option<&Alias> {
        self.aliases.get(name)?.iter().find(|alias| alias.form.source().is(form.source()))
    }

    pub fn defines(&self, name: &str) -> bool {
        self.definitions.contains_key(name)
    }

    /// Where `name`, which is a definition or an alias here, is declared.
    pub fn place_of(&self, name: &str) -> String {
        let defined = self.definitions.get(name).into_iter().flatten().map(|(form, _)| form);
        let aliased = self.aliases.get(name).into_iter().flatten().map(|alias| &alias.form);
        defined.chain(aliased).next().map(Form::place).unwrap_or_default()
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

    pub fn aliases_called(&self, name: &str) -> Option<&'a Vec<Alias>> {
        self.submission.aliases.get(name).or_else(|| self.names.type_aliases.get(name))
    }

    pub fn ty(&self, env: &Env, word: &str, span: Span) -> Result<Option<TypeName<'a>>> {
        let own = |form: &Form| self.submission.own_alias(form, &form.header.own_name(word));
        if let Some(alias) = self.form.and_then(own) {
            return Ok(Some(TypeName::Alias(alias)));
        }
        self.require_declared(Namespace::Type, word, span)?;
        let Global { name, declared } = self.global(word, span)?;
        let datatype = declared.filter(|declared| env.data(&declared.hash()).is_some());
        let foreign = self.aliases_called(&name).filter(|_| !self.is_own(&name));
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
        Ok(self.global(name, span)?.declared)
    }

    /// What `word` stands for, where its being in doubt is another step's to report.
    pub fn declared(&self, word: &str) -> Option<&'a Declaration> {
        self.global(word, Span { start: 0, end: 0 }).ok()?.declared
    }

    /// The datatypes with a constructor called `name`, but for those of modules that are not in sight.
    pub fn owners(&self, name: &str) -> impl Iterator<Item = &'a Declaration> + Clone {
        self.names.owners(name).filter(|owner| {
            self.form.zip(self.module_of(owner)).is_none_or(|(form, module)| form.sees(module))
        })
    }

    /// `Type.Constructor`, split at whichever dot gives one.
    fn qualified(&self, name: &str) -> Option<Constructor> {
        let at = |(dot, _)| self.declared(&name[..dot])?.constructor(&name[dot + 1..]);
        name.match_indices('.').find_map(at)
    }

    /// Some constructor that `name` could mean, whatever the context.
    pub fn any_constructor(&self, name: &str) -> Option<Constructor> {
        let plain = self.owners(name).find_map(|owner| owner.constructor(name));
        plain.or_else(|| self.qualified(name))
    }

    /// Whether `name` is a constructor here, or will be one further down the file.
    pub fn is_constructor(&self, name: &str) -> bool {
        self.owners(name).next().is_some()
            || self.form.is_some_and(|it| it.declared_below(Namespace::Constructor, name).is_some())
    }

    /// Whether only an expected type could say which constructor `name` is.
    pub fn is_shared(&self, name: &str) -> bool {
        self.owners(name).nth(1).is_some()
    }

    /// The constructor `name` of the `wanted` datatype, or else the only one in the nearest tier.
    pub fn constructor(
        &self,
        name: &str,
        wanted: Option<Hash>,
        span: Span,
    ) -> Result<Option<Constructor>> {
        let owners = self.owners(name);
        let fits = |owner: &&Declaration| {
            wanted.is_some_and(|wanted| self.names.same_datatype(&wanted, &owner.identity))
        };
        if let Some(owner) = self.names.owners(name).find(fits) {
            return Ok(owner.constructor(name));
        }
        self.require_declared(Namespace::Constructor, name, span)?;
        let tier = |owner: &&Declaration| {
            let name = &owner.naming.name;
            let is_imported =
                |form: &Form| split_name(name).is_some_and(|(it, _)| form.imports(it));
            let is_near = self.submission.defines(name) || self.form.is_some_and(is_imported);
            (self.is_own(name), is_near, !self.names.is_in_library(owner))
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
