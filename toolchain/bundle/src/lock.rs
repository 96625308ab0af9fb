//! `FILE.oath.lock`: the hash of each name that a source file takes from a store.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use oath_kernel::lang::{Env, Hash};
use oath_syntax::{Diagnostic, Elaborator, Form, Names, library};
use serde::{Deserialize, Serialize};

use crate::{Refusal, Result, is_name, refuse, require_format};

const FORMAT: &str = "oath-lock/1";

/// A lock. As JSON it is upstream's file.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(into = "Stored")]
pub struct Lock {
    /// The source file, for people to read.
    pub file: String,
    /// The names that it uses and does not declare.
    pub dependencies: BTreeMap<String, Hash>,
    /// Those definitions, and all that they depend on.
    pub closure: BTreeSet<Hash>,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    format: String,
    file: String,
    // Go writes an empty map or list as null.
    dependencies: Option<BTreeMap<String, String>>,
    closure: Option<Vec<String>>,
}

impl From<Lock> for Stored {
    fn from(Lock { file, dependencies, closure }: Lock) -> Self {
        let dependencies = dependencies.into_iter().map(|(name, hash)| (name, hash.to_string()));
        let closure = Some(closure.iter().map(Hash::to_string).collect());
        Self {
            format: FORMAT.to_owned(),
            file,
            dependencies: Some(dependencies.collect()),
            closure,
        }
    }
}

impl Lock {
    /// The file's text.
    pub fn write(&self) -> String {
        serde_json::to_string_pretty(self).expect("maps have string keys") + "\n"
    }

    /// Reads a lock whose closure lists each of its dependencies.
    pub fn read(bytes: &[u8]) -> Result<Self> {
        let bytes = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes);
        require_format(bytes, FORMAT)?;
        let stored: Stored =
            serde_json::from_slice(bytes).map_err(|error| Refusal(error.to_string()))?;
        let hash =
            |text: String| text.parse().map_err(|_| Refusal(format!("{text:?} is not a hash")));
        let closure: BTreeSet<Hash> =
            stored.closure.into_iter().flatten().map(hash).collect::<Result<_>>()?;
        let dependency = |(name, text): (String, String)| match hash(text)? {
            _ if !is_name(&name) => refuse(format!("{name:?} cannot be a name")),
            hash if closure.contains(&hash) => Ok((name, hash)),
            _ => refuse(format!("it is incomplete: its closure lacks `{name}`")),
        };
        let dependencies =
            stored.dependencies.into_iter().flatten().map(dependency).collect::<Result<_>>()?;
        Ok(Self { file: stored.file, dependencies, closure })
    }
}

/// The bindings of `names` that `forms` use before they declare them. A constructor, or a list or
/// string literal, uses its datatype.
pub fn dependencies(
    forms: &[Form],
    env: &Env,
    names: &Names,
) -> std::result::Result<BTreeMap<String, Hash>, Diagnostic> {
    let mut owners: HashMap<&str, Vec<(&str, Hash)>> = HashMap::new();
    for (hash, naming) in names.iter() {
        for ctor in &naming.ctor_names {
            owners.entry(ctor).or_default().push((&naming.name, hash));
        }
    }
    let (mut env, mut scope, mut elaborator) = (env.clone(), names.clone(), Elaborator::new());
    let (mut found, mut declared) = (BTreeMap::new(), HashSet::new());
    let mut declared_ctors = HashSet::new();
    for form in forms {
        // Which of several datatypes a constructor means is the elaborator's choice, so ask it.
        let admitted = elaborator.admit(form, &mut env, &mut scope)?;
        let def = admitted.as_ref().and_then(|(hash, _)| env.get(hash));
        let mentioned = def.map(|def| def.dependencies()).unwrap_or_default();
        let written = admitted.iter().flat_map(|(_, naming)| naming.references.iter());
        let written: HashSet<&str> = written.map(|reference| &*reference.name).collect();
        let uses = form.might_use();
        for used in uses.iter().map(String::as_str) {
            let mut ctors: Vec<_> = owners.get(used).into_iter().flatten().copied().collect();
            ctors.retain(|(owner, hash)| {
                written.contains(owner)
                    && !declared.contains(owner)
                    && !declared_ctors.contains(&(used.to_owned(), *hash))
            });
            // An alias may drop a type argument, which then has to exist but is not mentioned.
            let is_used = |hash: &Hash| {
                mentioned.contains(hash) || ctors.is_empty() && env.data(hash).is_some()
            };
            let named = names.hash(used).filter(|hash| !declared.contains(used) && is_used(hash));
            let all = named.map(|hash| (used, hash)).into_iter().chain(ctors);
            let all = all.filter(|(name, hash)| !library::has(name, *hash));
            found.extend(all.map(|(name, hash)| (name.to_owned(), hash)));
        }
        if form.is_definition() {
            declared.insert(form.name());
        }
        if let Some((hash, naming)) = admitted {
            declared_ctors.extend(naming.ctor_names.into_iter().map(|ctor| (ctor, hash)));
        }
    }
    Ok(found)
}
