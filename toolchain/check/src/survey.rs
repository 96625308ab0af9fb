//! The definitions of a project by name, with what each one uses and promises.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
};

use oath_kernel::lang::{Def, Env, Hash, Prop, PropertyId, Term, Ty};
use oath_syntax::{Names, Naming, Printer};

use crate::{
    Calls,
    fingerprint::{Fingerprint, meaning},
};

/// A property by name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
pub struct Id {
    pub definition: String,
    pub property: String,
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.definition, self.property)
    }
}

/// What only a definition's source text tells.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    /// The file.
    pub file: String,
    /// The line of the definition.
    pub line: usize,
    /// The line of each property.
    pub prop_lines: Vec<usize>,
    /// The names that it spells, which tell apart definitions that share a hash.
    pub spells: BTreeSet<String>,
}

/// Every bound name.
#[derive(Clone, Debug, Default)]
pub struct Survey {
    /// By name.
    pub definitions: BTreeMap<String, Definition>,
}

/// One bound name.
#[derive(Clone, Debug)]
pub struct Definition {
    /// What the name is bound to.
    pub hash: Hash,
    /// Where it was written.
    pub origin: Origin,
    /// A function's type, or `None` for a datatype.
    pub signature: Option<String>,
    /// Its own text, with other definitions by name.
    pub body: Hash,
    /// Its body and every body that it reaches, with no names.
    pub code: Hash,
    /// The functions and datatypes in its type and body.
    pub uses: BTreeSet<String>,
    /// What its body does with function values.
    pub calls: Calls,
    /// The capabilities that it, or anything it calls, takes out of a record.
    pub capabilities: BTreeSet<String>,
    /// Its properties, in order.
    pub properties: Vec<Property>,
}

/// One property of a [`Definition`].
#[derive(Clone, Debug)]
pub struct Property {
    /// Its name.
    pub id: Id,
    /// What the prover calls it.
    pub target: PropertyId,
    /// Its line.
    pub line: usize,
    /// Its form, with variables' names made up.
    pub says: String,
    /// Its own text, with definitions by name.
    pub statement: Hash,
    /// Its text and every body that it reaches, with no names.
    pub meaning: Hash,
    /// The other functions and datatypes in it.
    pub uses: BTreeSet<String>,
}

impl Survey {
    /// Describes each name in `origins`, which lists dependencies first.
    pub fn new(env: &Env, names: &Names, origins: Vec<(String, Origin)>) -> Self {
        let mut survey = Self::default();
        for (name, origin) in origins {
            let Some((hash, naming)) = names.get(&name) else { continue };
            let mut definition = Definition::new(env, names, hash, naming, origin);
            let callees = definition.uses.iter().filter_map(|name| survey.definitions.get(name));
            definition.capabilities.extend(callees.flat_map(|callee| callee.capabilities.clone()));
            survey.definitions.insert(name, definition);
        }
        survey
    }

    /// Every property, by definition and then in the author's order.
    pub fn properties(&self) -> impl Iterator<Item = &Property> {
        self.definitions.values().flat_map(|definition| &definition.properties)
    }

    /// The property called `id`.
    pub fn property(&self, id: &Id) -> Option<&Property> {
        let definition = self.definitions.get(&id.definition)?;
        definition.properties.iter().find(|property| property.id == *id)
    }

    /// `roots`, and all that their types and bodies reach.
    pub fn closure<'a>(&'a self, roots: impl Iterator<Item = &'a String>) -> BTreeSet<&'a String> {
        let (mut pending, mut reached) = (Vec::from_iter(roots), BTreeSet::new());
        while let Some(name) = pending.pop() {
            if reached.insert(name) {
                pending.extend(self.definitions.get(name).into_iter().flat_map(|def| &def.uses));
            }
        }
        reached
    }

    /// `prop` as a form that no renaming of a variable changes.
    pub fn print(env: &Env, names: &Names, definition: &str, name: &str, prop: &Prop) -> String {
        let plain = Naming { name: definition.to_owned(), ..Naming::default() };
        let printer = Printer::new(env, names);
        let printer = names.hash(definition).map_or(printer, |hash| printer.inside(&hash));
        printer.named(&plain).prop(name, prop, &[])
    }
}

impl Origin {
    /// The names of `hash` that this source spells, or else its usual one.
    pub fn names_of(&self, names: &Names, hash: &Hash) -> Vec<String> {
        let aliases = names.aliases(hash).map(|naming| &naming.name);
        let spelt: Vec<_> = aliases.filter(|name| self.spells.contains(*name)).cloned().collect();
        if spelt.is_empty() { vec![names.name(hash)] } else { spelt }
    }
}

impl Definition {
    fn new(env: &Env, names: &Names, hash: Hash, naming: &Naming, origin: Origin) -> Self {
        let (def, func) = (env.get(&hash).expect("a bound name is defined"), env.func(&hash));
        let spell = |hash: &Hash| origin.names_of(names, hash).swap_remove(0).into_bytes();
        let named = |hashes: BTreeSet<Hash>| {
            hashes.iter().flat_map(|hash| origin.names_of(names, hash)).collect()
        };
        let code = env.code_hash(&hash).unwrap_or(hash);
        let property = |(index, prop): (usize, &Prop)| {
            let id = Id { definition: naming.name.clone(), property: naming.prop_name(index) };
            Property {
                target: PropertyId { definition: hash, index },
                line: *origin.prop_lines.get(index).unwrap_or(&origin.line),
                says: Survey::print(env, names, &id.definition, "_", prop),
                statement: Fingerprint::new(&spell).prop(prop),
                meaning: meaning(env, code, prop),
                uses: named(mentioned(&prop.binders, &prop.body)),
                id,
            }
        };
        let calls = func.map(|func| Calls::of(env, hash, &func.body)).unwrap_or_default();
        Self {
            hash,
            signature: func.map(|func| Printer::new(env, names).ty(&func.ty)),
            body: Fingerprint::new(&spell).body(def),
            code,
            uses: named(match def {
                Def::Func(func) => mentioned(std::slice::from_ref(&func.ty), &func.body),
                Def::Data(_) => def.dependencies(),
            }),
            capabilities: calls.capabilities.clone(),
            calls,
            properties: func
                .iter()
                .flat_map(|func| &func.props)
                .enumerate()
                .map(property)
                .collect(),
            origin,
        }
    }
}

fn mentioned(types: &[Ty], term: &Term) -> BTreeSet<Hash> {
    let (mut hashes, mut types) = (BTreeSet::new(), Vec::from_iter(types));
    for node in term.subterms() {
        if let Term::Ref(hash, _) | Term::Ctor(hash, ..) | Term::Match(hash, ..) = node {
            hashes.insert(*hash);
        }
        types.extend(node.annotations());
    }
    while let Some(ty) = types.pop() {
        if let Ty::Data(hash, _) = ty {
            hashes.insert(*hash);
        }
        types.extend(ty.children());
    }
    hashes
}
