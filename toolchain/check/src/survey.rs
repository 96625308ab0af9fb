//! The definitions of a project by name, with what each one uses and promises.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    fmt,
    sync::Arc,
};

use oath_kernel::lang::{Def, Env, Hash, Prim, Prop, PropertyId, Term, Ty};
use oath_syntax::{Names, Naming, Printer, library};

use crate::{
    Calls, Promise, Specs,
    fingerprint::{Fingerprint, meaning},
    rewrite::with_functions,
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
    /// The code of every function that a property mentions.
    pub specs: Specs,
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
    /// Whether it is a stated lemma, whose claim is no promise.
    pub lemma: bool,
    /// Whether it is the standard library's, and so none of the project's own.
    pub library: bool,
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
    /// A datatype's constructors, in order.
    pub constructors: Vec<String>,
    /// The datatypes that its type and body reach, itself included.
    datatypes: Box<[String]>,
    /// Whether it, or anything it calls, has nonlinear arithmetic.
    nonlinear: bool,
    /// Its properties, in order.
    pub properties: Box<[Property]>,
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
    /// The other functions and datatypes in it, sorted.
    pub uses: Box<[String]>,
    /// What it promises.
    pub promise: Arc<Promise>,
    /// Whether it reaches nonlinear arithmetic, on which a solver's cost varies from run to run.
    pub nonlinear: bool,
}

impl Survey {
    /// Describes each name in `origins`, which lists dependencies first.
    pub fn new(env: &Env, names: &Names, origins: Vec<(String, Origin)>) -> Self {
        let (mut survey, mut specs) = (Self::default(), HashMap::new());
        for (name, origin) in origins {
            let Some((hash, naming)) = names.get(&name) else { continue };
            let mut definition = Definition::new(env, names, hash, naming, origin);
            let callees = definition.uses.iter().filter_map(|name| survey.definitions.get(name));
            definition.capabilities.extend(callees.flat_map(|callee| callee.capabilities.clone()));
            survey.complete(env, names, &name, &mut definition, &mut specs);
            survey.definitions.insert(name, definition);
        }
        survey
    }

    /// Adds to `new` what follows from the definitions that it uses.
    fn complete(
        &mut self,
        env: &Env,
        names: &Names,
        name: &str,
        new: &mut Definition,
        specs: &mut HashMap<Hash, Hash>,
    ) {
        let known = &self.definitions;
        let is_nonlinear = |name: &String| known.get(name).is_some_and(|def| def.nonlinear);
        let datatypes = |hashes: BTreeSet<Hash>| -> BTreeSet<String> {
            let direct =
                hashes.iter().flat_map(|hash| new.origin.names_or_constructors(names, hash));
            direct
                .filter_map(|name| known.get(&name))
                .flat_map(|def| def.datatypes.clone())
                .collect()
        };
        let Some(func) = env.func(&new.hash) else {
            let mut reached =
                datatypes(env.get(&new.hash).map(Def::dependencies).unwrap_or_default());
            reached.insert(name.to_owned());
            new.datatypes = reached.into_iter().collect();
            return;
        };
        let signature = std::slice::from_ref(&func.ty);
        new.nonlinear = has_nonlinear(&func.body) || new.uses.iter().any(is_nonlinear);
        for (property, prop) in new.properties.iter_mut().zip(&func.props) {
            property.nonlinear = new.nonlinear
                || has_nonlinear(&prop.body)
                || property.uses.iter().any(is_nonlinear);
            let mut mentions = Vec::new();
            let body = with_functions(env, &prop.body, &mut |hash| {
                let bare = self.specs.add(env, hash, specs);
                let spelt = new.origin.names_of(names, &hash);
                mentions.extend(spelt.into_iter().map(|name| (name, bare)));
                bare
            });
            let reached = datatypes(mentioned(&[signature, &prop.binders].concat(), &prop.body));
            let constructors =
                |name: String| known.get(&name).map(|it| (name, it.constructors.clone()));
            let form = Prop { binders: prop.binders.clone(), body };
            let reached = reached.into_iter().filter_map(constructors);
            property.promise = Arc::new(Promise::new(form, mentions, reached));
        }
        new.datatypes = datatypes(mentioned(signature, &func.body)).into_iter().collect();
    }

    /// Every property, by definition and then in the author's order.
    pub fn properties(&self) -> impl Iterator<Item = &Property> {
        self.definitions.values().flat_map(|definition| &definition.properties)
    }

    /// Whether `id` is the claim of a lemma.
    pub fn is_lemma(&self, id: &Id) -> bool {
        self.definitions.get(&id.definition).is_some_and(|definition| definition.lemma)
    }

    /// The property called `id`.
    pub fn property(&self, id: &Id) -> Option<&Property> {
        let definition = self.definitions.get(&id.definition)?;
        definition.properties.iter().find(|property| property.id == *id)
    }

    /// `roots`, and all that their types and bodies reach.
    pub fn closure<'a>(&'a self, roots: impl Iterator<Item = &'a String>) -> BTreeSet<&'a String> {
        let roots = Vec::from_iter(roots);
        let uses = |name: &Option<&'a String>| {
            let uses = match name {
                None => roots.clone(),
                Some(name) => {
                    self.definitions.get(*name).iter().flat_map(|def| &def.uses).collect()
                }
            };
            uses.into_iter().map(Some)
        };
        pathfinding::prelude::bfs_reach(None, uses).flatten().collect()
    }

    /// The type of the function `definition`, which no renaming of a type variable changes.
    pub fn signature(env: &Env, names: &Names, definition: &str) -> Option<String> {
        let ty = &env.func(&names.hash(definition)?)?.ty;
        Some(Printer::new(env, names).in_full().named(&plain(names, definition)).ty(ty))
    }

    /// `prop` as a form that no renaming of a variable changes.
    pub fn print(env: &Env, names: &Names, definition: &str, name: &str, prop: &Prop) -> String {
        let plain = plain(names, definition);
        let printer = Printer::new(env, names).in_full();
        let printer = names.hash(definition).map_or(printer, |hash| printer.inside(&hash));
        printer.named(&plain).prop(name, prop, &[])
    }
}

/// The names of `definition`, without those of its variables.
fn plain(names: &Names, definition: &str) -> Naming {
    let references = names.get(definition).map(|(_, naming)| naming.references.clone());
    Naming {
        name: definition.to_owned(),
        references: references.unwrap_or_default(),
        ..Naming::default()
    }
}

impl Origin {
    /// The names of `hash` that this source spells, or else its usual one.
    pub fn names_of(&self, names: &Names, hash: &Hash) -> Vec<String> {
        let aliases = names.aliases(hash).map(|naming| &naming.name);
        let spelt: Vec<_> = aliases.filter(|name| self.spells.contains(*name)).cloned().collect();
        if spelt.is_empty() { vec![names.name(hash)] } else { spelt }
    }

    /// Like [`Self::names_of`], where a constructor also tells which datatype of a shape is meant.
    fn names_or_constructors(&self, names: &Names, hash: &Hash) -> Vec<String> {
        let is_spelt = |naming: &&Naming| {
            naming.ctor_names.iter().chain([&naming.name]).any(|name| self.spells.contains(name))
        };
        let spelt = names.aliases(hash).filter(is_spelt).map(|naming| naming.name.clone());
        let spelt = Vec::from_iter(spelt);
        if spelt.is_empty() { vec![names.name(hash)] } else { spelt }
    }
}

impl Definition {
    fn new(env: &Env, names: &Names, hash: Hash, naming: &Naming, origin: Origin) -> Self {
        let (def, func) = (env.get(&hash).expect("a bound name is defined"), env.func(&hash));
        let spell = |hash: &Hash| origin.names_of(names, hash).swap_remove(0).into_bytes();
        let named = |hashes: BTreeSet<Hash>| -> BTreeSet<String> {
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
                uses: named(mentioned(&prop.binders, &prop.body)).into_iter().collect(),
                promise: Arc::new(Promise::new(prop.clone(), [], [])),
                nonlinear: false,
                id,
            }
        };
        let calls = func.map(|func| Calls::of(env, hash, &func.body)).unwrap_or_default();
        Self {
            hash,
            signature: Survey::signature(env, names, &naming.name),
            lemma: naming.lemma,
            library: library::has(&naming.name, hash),
            body: Fingerprint::new(&spell).body(def),
            code,
            uses: named(match def {
                Def::Func(func) => mentioned(std::slice::from_ref(&func.ty), &func.body),
                Def::Data(_) => def.dependencies(),
            }),
            capabilities: calls.capabilities.clone(),
            calls,
            constructors: naming.ctor_names.clone(),
            datatypes: Box::default(),
            nonlinear: false,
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

fn has_nonlinear(term: &Term) -> bool {
    let is_literal = |term: &Term| matches!(term, Term::Int(_) | Term::Rat(_));
    term.subterms().any(|term| match term {
        Term::Prim(Prim::Mul, factors) => !factors.iter().any(is_literal),
        Term::Prim(Prim::Div | Prim::Rem, operands) => !operands.last().is_some_and(is_literal),
        _ => false,
    })
}
