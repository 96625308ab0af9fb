//! `objects/<hash>.bin`: each is hashed and type-checked again whenever it is loaded.

use std::{collections::BTreeMap, path::PathBuf};

use oath_kernel::lang::{Def, Env, Hash};

use crate::{Error, Result, Store, disk::read};

/// The order in which to write `objects`, so that a crash leaves none without what it refers to.
pub(crate) fn dependencies_first(mut objects: BTreeMap<Hash, Vec<u8>>) -> Vec<(Hash, Vec<u8>)> {
    let mut stack: Vec<_> = objects.keys().map(|hash| (*hash, None)).collect();
    let mut ordered = Vec::new();
    while let Some((hash, ready)) = stack.pop() {
        if let Some(bytes) = ready {
            ordered.push((hash, bytes));
        } else if let Some(bytes) = objects.remove(&hash) {
            let def = Def::decode(&bytes);
            stack.push((hash, Some(bytes)));
            stack.extend(def.iter().flat_map(Def::dependencies).map(|needed| (needed, None)));
        }
    }
    ordered
}

impl Store {
    pub(crate) fn object_path(&self, hash: Hash) -> PathBuf {
        self.root.join(format!("objects/{hash}.bin"))
    }

    /// An object, checked against its hash but not yet for its types.
    pub fn object(&self, hash: Hash) -> Result<Def> {
        let path = self.object_path(hash);
        let bytes = read(&path)?.ok_or_else(|| Error::damaged(&path, "is missing"))?;
        if Hash::of(&bytes) != hash {
            return Err(Error::damaged(&path, "does not match its hash"));
        }
        Def::decode(&bytes)
            .map_err(|error| Error::damaged(&path, format!("is not a definition: {error}")))
    }

    /// Adds `root` and all that it depends on to `env`, and pushes the new ones on `added`,
    /// dependencies first. A failure comes with the object at fault.
    pub fn load(
        &self,
        env: &mut Env,
        root: Hash,
        added: &mut Vec<Hash>,
    ) -> std::result::Result<(), (Hash, Error)> {
        // A chain of dependencies may be as long as the store is large, so this does not recurse.
        let mut stack = vec![(root, None)];
        while let Some((hash, def)) = stack.pop() {
            match def {
                _ if env.get(&hash).is_some() => {}
                None => {
                    let def = self.object(hash).map_err(|error| (hash, error))?;
                    let dependencies = def.dependencies();
                    stack.push((hash, Some(def)));
                    stack.extend(dependencies.into_iter().map(|dependency| (dependency, None)));
                }
                Some(def) => {
                    let refused = |error| {
                        (
                            hash,
                            Error::damaged(
                                &self.object_path(hash),
                                format!("is ill-typed: {error}"),
                            ),
                        )
                    };
                    added.push(env.add(def).map_err(refused)?);
                }
            }
        }
        Ok(())
    }
}
