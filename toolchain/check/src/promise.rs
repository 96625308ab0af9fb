//! What a property promises, in a form that outlives its sources.

use std::collections::{BTreeMap, HashMap};

use litemap::LiteMap;
use oath_kernel::lang::{Def, Env, Func, Hash, Prop, Term, Ty};

use crate::rewrite::with_functions;

/// A property's statement with all that gives it meaning, but the body of its own function.
#[derive(Clone, Debug, PartialEq)]
pub struct Promise {
    /// The statement. It refers to other functions by their hashes in [`Specs`].
    pub form: Prop,
    /// Those functions, by name.
    pub mentions: LiteMap<String, Hash>,
    /// The constructors of each datatype that it reaches, whose names no hash covers.
    pub datatypes: LiteMap<String, Vec<String>>,
}

impl Promise {
    pub(crate) fn new(
        form: Prop,
        mentions: impl IntoIterator<Item = (String, Hash)>,
        datatypes: impl IntoIterator<Item = (String, Vec<String>)>,
    ) -> Self {
        Self { form, mentions: small_map(mentions), datatypes: small_map(datatypes) }
    }

    /// Changes with anything but the names of functions and datatypes.
    pub fn hash(&self) -> Hash {
        let mut constructors = Vec::from_iter(self.datatypes.values().map(|names| names.join(" ")));
        constructors.sort();
        Hash::of(&[self.form.encode(), constructors.join("\n").into_bytes()].concat())
    }
}

/// A project has such maps for each property, and a tree would keep room for eleven entries in each.
fn small_map<T>(entries: impl IntoIterator<Item = (String, T)>) -> LiteMap<String, T> {
    let mut sorted = Vec::from_iter(BTreeMap::from_iter(entries));
    sorted.shrink_to_fit();
    LiteMap::from_sorted_store_unchecked(sorted)
}

/// A constant that exists only to state `prop`.
pub(crate) fn carrier(prop: Prop) -> Def {
    Def::Func(Func { type_params: 0, ty: Ty::Bool, body: Term::Bool(true), props: vec![prop] })
}

/// The specification functions: those that properties mention, and all that they use. They are kept
/// without their own properties, so that only an edit to code changes a hash.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Specs(pub BTreeMap<Hash, Def>);

impl Specs {
    /// Adds the definition `hash` of `env`, and gives its hash here. `added` remembers those hashes.
    pub(crate) fn add(&mut self, env: &Env, hash: Hash, added: &mut HashMap<Hash, Hash>) -> Hash {
        if let Some(known) = added.get(&hash) {
            return *known;
        }
        let def = match env.get(&hash).expect("a mentioned definition is defined") {
            Def::Func(func) => Def::Func(Func {
                type_params: func.type_params,
                ty: func.ty.clone(),
                body: with_functions(env, &func.body, &mut |callee| self.add(env, callee, added)),
                props: Vec::new(),
            }),
            data => data.clone(),
        };
        for data in def.dependencies().into_iter().filter(|hash| env.data(hash).is_some()) {
            self.add(env, data, added);
        }
        let bare = def.hash();
        self.0.insert(bare, def);
        added.insert(hash, bare);
        bare
    }

    /// `roots` and all that they use, as far as it is here.
    pub(crate) fn reach(&self, roots: Vec<Hash>, skip: impl Fn(&Hash) -> bool) -> Vec<Hash> {
        let below = |hash: &Option<Hash>| {
            let next = match hash {
                None => roots.clone(),
                Some(hash) => Vec::from_iter(self.0[hash].dependencies()),
            };
            next.into_iter().filter(|hash| self.0.contains_key(hash) && !skip(hash)).map(Some)
        };
        pathfinding::prelude::bfs_reach(None, below).flatten().collect()
    }

    /// Makes `hash` known to `env`, if it and all that it uses are here and pass the type checker.
    pub(crate) fn restore(&self, env: &mut Env, hash: Hash) -> bool {
        env.get(&hash).is_some()
            || self.0.get(&hash).is_some_and(|def| {
                def.dependencies().into_iter().all(|used| self.restore(env, used))
                    && env.add(def.clone()).is_ok()
            })
    }
}
