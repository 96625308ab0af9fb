//! Checks objects that come from elsewhere.

use std::collections::{BTreeMap, BTreeSet};

use oath_kernel::lang::{Def, Env, Hash};

use crate::{Refusal, Result, refuse};

/// Checks each object against its hash, decodes it and passes it through the gate into `env`.
/// They must hold all that they depend on. The result lists them, dependencies first.
pub fn admit(env: &mut Env, objects: &BTreeMap<Hash, Vec<u8>>) -> Result<Vec<Hash>> {
    let (mut order, mut seen) = (Vec::new(), BTreeSet::new());
    // A chain of dependencies may be very long, so this does not recurse.
    let mut stack: Vec<_> = objects.keys().rev().map(|hash| (*hash, None)).collect();
    while let Some((hash, def)) = stack.pop() {
        let faulty = |fault: String| Refusal(format!("object {} {fault}", hash.short()));
        if let Some(def) = def {
            order.push(env.add(def).map_err(|error| faulty(format!("is ill-typed: {error}")))?);
        } else if seen.insert(hash) {
            if Hash::of(&objects[&hash]) != hash {
                return Err(faulty("does not match its hash".to_owned()));
            }
            let def = Def::decode(&objects[&hash])
                .map_err(|error| faulty(format!("is not a definition: {error}")))?;
            let dependencies = def.dependencies();
            if let Some(missing) = dependencies.iter().find(|hash| !objects.contains_key(hash)) {
                let (user, missing) = (hash.short(), missing.short());
                return refuse(format!("it is incomplete: {user} needs {missing}"));
            }
            stack.push((hash, Some(def)));
            stack.extend(dependencies.into_iter().map(|dependency| (dependency, None)));
        }
    }
    Ok(order)
}
