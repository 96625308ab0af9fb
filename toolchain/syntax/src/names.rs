//! The names that people gave to hashes and to their parts. None of them is hashed.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use oath_kernel::lang::Hash;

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

/// Names to hashes and back. One hash may have several names.
#[derive(Clone, Debug, Default)]
pub struct Names {
    bound: BTreeMap<String, (Hash, Arc<Naming>)>,
    /// Every naming that a hash has had, the latest last.
    history: HashMap<Hash, Vec<Arc<Naming>>>,
    /// For each constructor name, the bound datatype names that have it.
    owners: HashMap<String, BTreeSet<String>>,
}

impl Names {
    /// No names.
    pub fn new() -> Self {
        Self::default()
    }

    /// Points `naming.name` at `hash`, and returns what it pointed at before.
    /// Printers prefer the latest naming of a hash, so bind its older names first.
    pub fn bind(&mut self, hash: Hash, naming: Naming) -> Option<Hash> {
        let naming = self.record(hash, naming);
        let previous = self.bound.insert(naming.name.clone(), (hash, naming.clone()));
        for ctor in previous.iter().flat_map(|(_, old)| &old.ctor_names) {
            self.owners.entry(ctor.clone()).or_default().remove(&naming.name);
        }
        for ctor in &naming.ctor_names {
            self.owners.entry(ctor.clone()).or_default().insert(naming.name.clone());
        }
        previous.map(|(hash, _)| hash)
    }

    /// Keeps the names of a definition for display, without binding any.
    pub fn remember(&mut self, hash: Hash, naming: Naming) {
        self.record(hash, naming);
    }

    fn record(&mut self, hash: Hash, naming: Naming) -> Arc<Naming> {
        let naming = Arc::new(naming);
        let history = self.history.entry(hash).or_default();
        history.retain(|old| old.name != naming.name);
        history.push(naming.clone());
        naming
    }

    /// The hash that `name` is bound to.
    pub fn hash(&self, name: &str) -> Option<Hash> {
        self.bound.get(name).map(|(hash, _)| *hash)
    }

    /// The hash that `name` is bound to, and the names that came with it.
    pub fn get(&self, name: &str) -> Option<(Hash, &Naming)> {
        self.bound.get(name).map(|(hash, naming)| (*hash, &**naming))
    }

    /// Every binding, in byte order of the names.
    pub fn iter(&self) -> impl Iterator<Item = (Hash, &Naming)> {
        self.bound.values().map(|(hash, naming)| (*hash, &**naming))
    }

    /// The namings of `hash` whose name is still bound to it, the latest first.
    pub fn aliases(&self, hash: &Hash) -> impl Iterator<Item = &Naming> {
        let hash = *hash;
        let history = self.history.get(&hash).into_iter().flatten().rev();
        history.map(|naming| &**naming).filter(move |naming| self.hash(&naming.name) == Some(hash))
    }

    /// The latest naming of `hash` that is still bound, or else the latest.
    pub fn naming(&self, hash: &Hash) -> Option<&Naming> {
        self.aliases(hash).next().or_else(|| Some(self.history.get(hash)?.last()?))
    }

    /// What to call `hash` in a message. Only a hash that never had a name is shown in hex.
    pub fn name(&self, hash: &Hash) -> String {
        self.naming(hash).map_or_else(|| format!("#{}", hash.short()), |naming| naming.name.clone())
    }

    /// The constructor `name` of the datatype `wanted` if it has one, or else of the first
    /// datatype that does, in byte order of their names.
    pub fn constructor(&self, name: &str, wanted: Option<Hash>) -> Option<Constructor> {
        let mut owners = self.owners.get(name)?.iter().filter_map(|owner| self.get(owner));
        let (hash, naming) =
            owners.clone().find(|(hash, _)| Some(*hash) == wanted).or_else(|| owners.next())?;
        let index = naming.ctor_names.iter().position(|ctor| ctor == name)?;
        Some(Constructor { hash, index: index as u32 })
    }

    /// What to call a constructor: if possible, a name that reads back as it in any context.
    pub fn constructor_name(&self, ctor: Constructor) -> String {
        let index = ctor.index as usize;
        let reading_back = |wanted| {
            let mut names =
                self.aliases(&ctor.hash).filter_map(|naming| naming.ctor_names.get(index));
            names.find(|name| self.constructor(name, wanted) == Some(ctor))
        };
        let name = reading_back(None)
            .or_else(|| reading_back(Some(ctor.hash)))
            .or_else(|| self.naming(&ctor.hash)?.ctor_names.get(index));
        name.cloned().unwrap_or_else(|| format!("{}.{index}", self.name(&ctor.hash)))
    }
}
