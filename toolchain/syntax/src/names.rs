//! The names that people gave to hashes and to their parts. None of them is hashed.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Arc, OnceLock};

use oath_kernel::lang::{Def, Env, Hash, Ty};
use oath_steps::Script;

use crate::elaborate::Aliases;
use crate::header::split_name;
use crate::library::{self, Library};
use crate::{Reference, References, rewrite};

/// The names in one form. Any list may be short or empty: printers make up the rest.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Naming {
    /// The definition's name.
    pub name: String,
    /// Its type parameters.
    pub tyvar_names: Vec<String>,
    /// A datatype's constructors.
    pub ctor_names: Vec<String>,
    /// A function's properties. A repeated `p` becomes `p#2`, `p#3` and so on.
    pub prop_names: Vec<String>,
    /// A function's parameters.
    pub param_names: Vec<String>,
    /// The binders of each property.
    pub binder_names: Vec<Vec<String>>,
    /// By constructor name, what the function's `match`es first call its fields.
    pub field_names: BTreeMap<String, Vec<String>>,
    /// The datatypes and functions that it was written with.
    pub references: References,
    /// Whether the form was a `lemma`, which cannot be called and promises nothing.
    pub lemma: bool,
}

impl Naming {
    /// The name of property `index`, or `prop<index>`.
    pub fn prop_name(&self, index: usize) -> String {
        let name = self.prop_names.get(index).filter(|name| !name.is_empty());
        name.cloned().unwrap_or_else(|| format!("prop{index}"))
    }
}

/// What a constructor's name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Constructor {
    /// The datatype.
    pub hash: Hash,
    /// The position among its constructors.
    pub index: u32,
}

/// A hash under one name.
#[derive(Debug)]
pub(crate) struct Declaration {
    pub identity: Hash,
    pub reference: Reference,
    pub naming: Naming,
    /// What [`Names::types`] gives.
    types: OnceLock<Vec<Vec<Ty>>>,
}

impl Declaration {
    fn new(reference: Reference, naming: Naming) -> Arc<Self> {
        Arc::new(Self { identity: reference.identity(), reference, naming, types: OnceLock::new() })
    }

    pub fn hash(&self) -> Hash {
        self.reference.hash
    }

    /// Its constructor called `name`, with the identity in place of the hash.
    pub fn constructor(&self, name: &str) -> Option<Constructor> {
        let index = self.naming.ctor_names.iter().position(|ctor| ctor == name)?;
        Some(Constructor { hash: self.identity, index: index as u32 })
    }
}

/// The written proofs of one definition, by property. That of its termination has the empty name.
pub type Scripts = BTreeMap<String, Arc<Script>>;

/// Names to hashes and back. One hash may have several names.
#[derive(Clone, Debug, Default)]
pub struct Names {
    bound: BTreeMap<String, Arc<Declaration>>,
    /// Every naming that a hash has had, the latest last.
    history: HashMap<Hash, Vec<Arc<Declaration>>>,
    /// By identity, every declaration that was seen, if only through a reference to it.
    declarations: HashMap<Hash, Arc<Declaration>>,
    /// For each datatype's hash, the identities of its declarations.
    shapes: HashMap<Hash, BTreeSet<Hash>>,
    has_twins: bool,
    /// For each constructor name, the bound datatype names that have it.
    owners: HashMap<String, BTreeSet<String>>,
    /// The type aliases of a project, which any text that is read against it may use.
    pub(crate) type_aliases: Arc<Aliases>,
    /// The modules that have been declared.
    pub(crate) modules: BTreeSet<String>,
    /// For each word, the bound names that end in a `/` and that word.
    members: HashMap<String, BTreeSet<String>>,
    /// The names under those that are bound, once something has imported them.
    library: Option<&'static Library>,
    scripts: BTreeMap<String, Scripts>,
}

impl Names {
    /// No names.
    pub fn new() -> Self {
        Self::default()
    }

    /// Points `naming.name` at `hash`, and returns what it pointed at before.
    /// Printers prefer the latest naming of a hash, so bind its older names first.
    pub fn bind(&mut self, hash: Hash, naming: Naming) -> Option<Hash> {
        let new = self.record(hash, naming);
        let name = &new.naming.name;
        let previous = self.unbind(name);
        self.bound.insert(name.clone(), new.clone());
        for ctor in &new.naming.ctor_names {
            self.owners.entry(ctor.clone()).or_default().insert(name.clone());
        }
        if let Some((_, word)) = split_name(name) {
            self.members.entry(word.to_owned()).or_default().insert(name.clone());
        }
        previous
    }

    /// Frees `name`, and returns what it pointed at. That keeps its names for display.
    pub fn unbind(&mut self, name: &str) -> Option<Hash> {
        let old = self.bound.remove(name)?;
        for ctor in &old.naming.ctor_names {
            self.owners.entry(ctor.clone()).or_default().remove(name);
        }
        if let Some(members) = split_name(name).and_then(|(_, word)| self.members.get_mut(word)) {
            members.remove(name);
        }
        Some(old.hash())
    }

    /// The written proofs, by the name of their definition.
    pub fn scripts(&self) -> &BTreeMap<String, Scripts> {
        &self.scripts
    }

    /// As [`Self::scripts`].
    pub fn scripts_mut(&mut self) -> &mut BTreeMap<String, Scripts> {
        &mut self.scripts
    }

    /// The standard library, if it has been mounted.
    pub fn library(&self) -> Option<&'static Library> {
        self.library
    }

    /// Whether any definition was written with one of the standard library's.
    pub fn mentions_library(&self) -> bool {
        self.declarations.values().any(|it| library::has(&it.naming.name, it.hash()))
    }

    /// Where the author has a name of their own for a hash, that stays the usual one.
    pub(crate) fn lay_over(&mut self, library: &'static Library) {
        for declared in library.names.bound.values() {
            self.declare(declared.clone());
            let history = self.history.entry(declared.hash()).or_default();
            history.retain(|old| old.identity != declared.identity);
            history.insert(0, declared.clone());
        }
        self.library = Some(library);
    }

    /// Whether `declared` is the built-in one, and not a copy that is bound.
    pub(crate) fn is_in_library(&self, declared: &Declaration) -> bool {
        let own = self.library.and_then(|library| library.names.bound(&declared.naming.name));
        own.is_some_and(|own| std::ptr::eq(own, declared))
    }

    /// The full names that end in `word`: the bound ones, or else the library's.
    pub(crate) fn members(&self, word: &str) -> Vec<&str> {
        match (self.members.get(word).filter(|bound| !bound.is_empty()), self.library) {
            (None, Some(library)) => library.names.members(word),
            (bound, _) => bound.into_iter().flatten().map(String::as_str).collect(),
        }
    }

    /// `name` without its module, if no other definition could then be meant.
    pub(crate) fn shortened<'n>(&self, name: &'n str) -> &'n str {
        let Some((module, word)) = split_name(name) else { return name };
        let is_module = self.modules.contains(module)
            || self.bound(name).is_some_and(|it| self.is_in_library(it));
        let is_free = self.bound(word).is_none() && !self.type_aliases.contains_key(word);
        if is_module && is_free && self.members(word) == [name] { word } else { name }
    }

    /// Keeps the names of a definition for display, without binding any.
    pub fn remember(&mut self, hash: Hash, naming: Naming) {
        self.record(hash, naming);
    }

    fn record(&mut self, hash: Hash, naming: Naming) -> Arc<Declaration> {
        for used in naming.references.iter() {
            if !self.declarations.contains_key(&used.identity()) {
                let (name, ctor_names) = (used.name.clone(), used.constructors.clone());
                let naming = Naming { name, ctor_names, ..Naming::default() };
                self.declare(Declaration::new(used.anywhere(), naming));
            }
        }
        let new = Declaration::new(Reference::new(hash, &naming), naming);
        self.declare(new.clone());
        let history = self.history.entry(hash).or_default();
        history.retain(|old| old.naming.name != new.naming.name);
        history.push(new.clone());
        new
    }

    fn declare(&mut self, declaration: Arc<Declaration>) {
        if !declaration.naming.ctor_names.is_empty() {
            let twins = self.shapes.entry(declaration.hash()).or_default();
            twins.insert(declaration.identity);
            self.has_twins |= twins.len() > 1;
        }
        self.declarations.insert(declaration.identity, declaration);
    }

    /// The hash that `name` is bound to.
    pub fn hash(&self, name: &str) -> Option<Hash> {
        self.bound(name).map(|bound| bound.hash())
    }

    /// The hash that `name` is bound to, and the names that came with it.
    pub fn get(&self, name: &str) -> Option<(Hash, &Naming)> {
        self.bound(name).map(|bound| (bound.hash(), &bound.naming))
    }

    /// The declaration that `name` is bound to.
    pub fn reference(&self, name: &str) -> Option<&Reference> {
        self.bound(name).map(|bound| &bound.reference)
    }

    /// The names that came with the declaration that `reference` stands for, as far as known.
    pub fn referent(&self, reference: &Reference) -> Option<&Naming> {
        self.declarations.get(&reference.identity()).map(|declared| &declared.naming)
    }

    /// Every binding, in byte order of the names. The library's are none.
    pub fn iter(&self) -> impl Iterator<Item = (Hash, &Naming)> {
        self.bound.values().map(|bound| (bound.hash(), &bound.naming))
    }

    /// The namings of `hash` whose name is still bound to it, the latest first.
    pub fn aliases(&self, hash: &Hash) -> impl Iterator<Item = &Naming> {
        self.bound_to(hash).map(|bound| &bound.naming)
    }

    /// The latest naming of `hash` that is still bound, or else the latest.
    pub fn naming(&self, hash: &Hash) -> Option<&Naming> {
        self.best(hash).map(|declared| &declared.naming)
    }

    /// What to call `hash` in a message. Only a hash that never had a name is shown in hex.
    pub fn name(&self, hash: &Hash) -> String {
        self.naming(hash).map_or_else(|| format!("#{}", hash.short()), |naming| naming.name.clone())
    }

    /// What to call a constructor.
    pub fn constructor_name(&self, ctor: Constructor) -> String {
        let name = self.naming(&ctor.hash).and_then(|it| it.ctor_names.get(ctor.index as usize));
        name.cloned().unwrap_or_else(|| format!("{}.{}", self.name(&ctor.hash), ctor.index))
    }

    pub(crate) fn bound(&self, name: &str) -> Option<&Declaration> {
        self.bound.get(name).map(|bound| &**bound).or_else(|| self.library?.names.bound(name))
    }

    pub(crate) fn bound_to(&self, hash: &Hash) -> impl Iterator<Item = &Declaration> {
        let hash = self.hash_of(hash);
        let history = self.history.get(&hash).into_iter().flatten().rev();
        history.filter_map(|it| self.bound(&it.naming.name)).filter(move |it| it.hash() == hash)
    }

    pub(crate) fn declaration(&self, identity: &Hash) -> Option<&Declaration> {
        self.declarations.get(identity).map(|declared| &**declared)
    }

    /// The declaration with this identity, or the usual one of this hash.
    pub(crate) fn best(&self, hash: &Hash) -> Option<&Declaration> {
        let latest = || Some(&**self.history.get(hash)?.last()?);
        self.declaration(hash).or_else(|| self.bound_to(hash).next()).or_else(latest)
    }

    /// The hash behind an identity. A hash gives itself.
    pub(crate) fn hash_of(&self, identity: &Hash) -> Hash {
        self.declaration(identity).map_or(*identity, Declaration::hash)
    }

    /// Whether two datatypes may be used for each other. A bare hash is any declaration of it.
    pub(crate) fn same_datatype(&self, a: &Hash, b: &Hash) -> bool {
        a == b || self.hash_of(a) == *b || *a == self.hash_of(b)
    }

    /// The bound datatypes that have a constructor called `name`.
    pub(crate) fn owners(&self, name: &str) -> impl Iterator<Item = &Declaration> + Clone {
        let tiers = [Some(self), self.library.map(|library| &library.names)].into_iter().flatten();
        let owners = tiers.flat_map(move |tier| {
            tier.owners.get(name).into_iter().flatten().filter_map(|owner| tier.bound(owner))
        });
        owners.filter(|owner| {
            let bound = self.bound.get(&owner.naming.name).filter(|_| self.is_in_library(owner));
            bound.is_none_or(|copy| copy.identity != owner.identity)
        })
    }

    /// Whether any datatype's hash has several declarations.
    pub(crate) fn has_twins(&self) -> bool {
        self.has_twins
    }

    /// Two declarations of the bare `hash` that put one constructor name in different places.
    pub(crate) fn rivals(&self, hash: &Hash) -> Option<[&Declaration; 2]> {
        let twins = || self.shapes.get(hash).into_iter().flatten().flat_map(|it| self.best(it));
        twins().find_map(|a| Some([a, twins().find(|b| reorders(a, b))?]))
    }

    /// With identities in them: the field types of each constructor, or a function's one type.
    pub(crate) fn types(&self, env: &Env, identity: &Hash) -> Option<&[Vec<Ty>]> {
        let declared = self.best(identity)?;
        let (def, references) = (env.get(&declared.hash())?, &declared.naming.references);
        Some(declared.types.get_or_init(|| match def {
            Def::Func(func) => vec![vec![references.restore(&func.ty)]],
            Def::Data(data) => {
                let mut ctors = references.restore(data).ctors;
                ctors.iter_mut().flatten().for_each(|ty| rewrite::unroll(ty, declared.identity));
                ctors
            }
        }))
    }

    /// The type of a function, with identities in it.
    pub(crate) fn signature(&self, env: &Env, identity: &Hash) -> Option<&Ty> {
        env.func(&self.hash_of(identity))?;
        self.types(env, identity)?.first()?.first()
    }

    /// The field types of a constructor, with identities in them and no type argument put in.
    pub(crate) fn fields(&self, env: &Env, ctor: Constructor) -> Option<&[Ty]> {
        env.data(&self.hash_of(&ctor.hash))?;
        self.types(env, &ctor.hash)?.get(ctor.index as usize).map(Vec::as_slice)
    }
}

/// Whether some constructor name has one position in `a` and another in `b`.
pub(crate) fn reorders(a: &Declaration, b: &Declaration) -> bool {
    let mut ctors = (0..).zip(&a.naming.ctor_names);
    a.identity != b.identity
        && ctors.any(|(index, name)| b.constructor(name).is_some_and(|other| other.index != index))
}
