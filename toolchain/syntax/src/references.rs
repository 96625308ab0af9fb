//! Which name an author wrote for each hash in a definition.
//!
//! Datatypes of one shape share a hash, and so do equal functions, yet in source they are distinct.
//! So each declaration has an *identity*, which takes the place of its hash while a term is
//! elaborated or printed. A hash that stands for itself there is one whose declaration is not
//! known. The kernel never sees an identity.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use oath_kernel::lang::{Def, Env, Hash, Prop, Ty};
use serde::{Deserialize, Serialize};

use crate::{Names, Naming, rewrite::Hashes};

/// One declaration, as another definition knows it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reference {
    /// The declared name.
    pub name: String,
    /// What it was bound to.
    #[serde(with = "in_hex")]
    pub hash: Hash,
    /// A datatype's constructors, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub constructors: Vec<String>,
    /// A digest of the datatypes that the declaration itself was written with.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    types: String,
    /// Which occurrences of the hash mean this declaration, counted in encoding order. The first
    /// reference to a hash lists none, and has all the others.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    at: Vec<u32>,
}

impl Reference {
    /// The reference to `hash` as `naming` declares it.
    pub fn new(hash: Hash, naming: &Naming) -> Self {
        let datatypes = naming.references.iter().filter(|used| !used.constructors.is_empty());
        let mut bytes = Vec::new();
        for used in datatypes {
            bytes.extend(used.identity().0);
            bytes.extend(used.at.iter().flat_map(|at| at.to_be_bytes()));
        }
        Self {
            name: naming.name.clone(),
            hash,
            constructors: naming.ctor_names.clone(),
            types: if bytes.is_empty() { String::new() } else { Hash::of(&bytes).to_string() },
            at: Vec::new(),
        }
    }

    /// Whether both could be one declaration, under whatever name. What either leaves unsaid agrees.
    pub fn agrees_with(&self, other: &Self) -> bool {
        (self.hash, &self.constructors) == (other.hash, &other.constructors)
            && (self.types == other.types || self.types.is_empty() || other.types.is_empty())
    }

    /// The same, apart from where it occurs.
    pub(crate) fn anywhere(&self) -> Self {
        Self { at: Vec::new(), ..self.clone() }
    }

    pub(crate) fn identity(&self) -> Hash {
        let mut bytes = self.hash.0.to_vec();
        for word in [&self.name, &self.types].into_iter().chain(&self.constructors) {
            bytes.extend((word.len() as u64).to_be_bytes());
            bytes.extend(word.as_bytes());
        }
        Hash::of(&bytes)
    }
}

/// The references of one definition, sorted by hash.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Vec<Reference>")]
pub struct References(Vec<Reference>);

impl From<Vec<Reference>> for References {
    fn from(mut references: Vec<Reference>) -> Self {
        references.iter_mut().for_each(|reference| reference.at.sort_unstable());
        references.sort_by_key(|reference| reference.hash);
        references.shrink_to_fit();
        Self(references)
    }
}

impl References {
    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Every reference.
    pub fn iter(&self) -> impl Iterator<Item = &Reference> {
        self.0.iter()
    }

    /// Those to `hash`, the first written first.
    pub fn to(&self, hash: &Hash) -> &[Reference] {
        let start = self.0.partition_point(|reference| reference.hash < *hash);
        &self.0[start..self.0.partition_point(|reference| reference.hash <= *hash)]
    }

    /// Replaces each identity in `def` by its hash, and returns what stood there.
    pub(crate) fn erase(def: &mut impl Hashes, names: &Names) -> Self {
        let mut found: BTreeMap<Hash, (u32, Vec<(Hash, Reference)>)> = BTreeMap::new();
        def.each_hash(&mut |slot| {
            let identity = *slot;
            *slot = names.hash_of(&identity);
            let (count, known) = found.entry(*slot).or_default();
            match known.iter().position(|(other, _)| *other == identity) {
                Some(0) => {}
                Some(index) => known[index].1.at.push(*count),
                None => {
                    let at = if known.is_empty() { Vec::new() } else { vec![*count] };
                    let declared = names.declaration(&identity).map(|it| it.reference.clone());
                    known.extend(declared.map(|it| (identity, Reference { at, ..it })));
                }
            }
            *count += 1;
        });
        Self(found.into_values().flat_map(|(_, known)| known).map(|(_, it)| it).collect())
    }

    /// The reverse of [`Self::erase`], for the whole definition or a part that it starts with.
    pub(crate) fn restore<T: Hashes + Clone>(&self, part: &T) -> T {
        let mut part = part.clone();
        let mut seen: HashMap<Hash, (u32, Vec<Hash>)> = HashMap::new();
        part.each_hash(&mut |slot| {
            let references = self.to(slot);
            let identities = || (0, references.iter().map(Reference::identity).collect());
            let (count, identities) = seen.entry(*slot).or_insert_with(identities);
            let listed = references.iter().position(|it| it.at.binary_search(count).is_ok());
            *slot = *identities.get(listed.unwrap_or(0)).unwrap_or(slot);
            *count += 1;
        });
        part
    }

    /// As [`Self::restore`], for property `index` of `def`.
    pub(crate) fn restore_prop(&self, def: &Def, index: usize) -> Option<Prop> {
        let Def::Func(func) = def else { return None };
        // Only where a hash has several names do the occurrences before it have to be counted.
        if self.iter().all(|reference| reference.at.is_empty()) {
            return Some(self.restore(func.props.get(index)?));
        }
        self.restore(func).props.into_iter().nth(index)
    }

    /// Fills in the namings that came without references, from stores and bundles that keep none.
    /// A hash is taken to mean its one declaration among `namings`, and stays open if it has several.
    pub fn infer(env: &Env, namings: &mut BTreeMap<Hash, Vec<Naming>>) {
        let mut done = BTreeSet::new();
        for hash in Vec::from_iter(namings.keys().copied()) {
            infer_one(env, hash, namings, &mut done);
        }
    }
}

fn infer_one(
    env: &Env,
    hash: Hash,
    namings: &mut BTreeMap<Hash, Vec<Naming>>,
    done: &mut BTreeSet<Hash>,
) {
    let lacks = |naming: &Naming| naming.references.is_empty();
    if !done.insert(hash) || !namings.get(&hash).is_some_and(|all| all.iter().any(lacks)) {
        return;
    }
    let mut inferred = Vec::new();
    for used in env.get(&hash).map(Def::dependencies).unwrap_or_default() {
        infer_one(env, used, namings, done);
        if let Some([only]) = namings.get(&used).map(Vec::as_slice) {
            inferred.push(Reference::new(used, only));
        }
    }
    for naming in namings.get_mut(&hash).into_iter().flatten().filter(|naming| lacks(naming)) {
        naming.references = References(inferred.clone());
    }
}

/// A type that tells apart the datatypes of one shape. Only a [`Printer`](crate::Printer) reads it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeclaredType(pub(crate) Ty);

mod in_hex {
    use oath_kernel::lang::Hash;
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    pub fn serialize<S: Serializer>(hash: &Hash, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(hash)
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(deserializer: D) -> Result<Hash, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(Error::custom)
    }
}
