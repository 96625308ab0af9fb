//! The names that a store's metadata keeps, and which declarations each definition was written with.

use std::collections::{BTreeMap, BTreeSet};

use oath_kernel::lang::{Env, Hash};
use oath_store::{Bindings, Meta, Spelling, Transaction};
use oath_syntax::{Naming, Reference, References};
use serde_json::Value;

use crate::{error::Result, snapshot::Snapshot};

/// References that cannot be read count as not recorded.
pub fn naming(name: &str, meta: &Meta) -> Naming {
    let Spelling { tyvar_names, ctor_names, prop_names, param_names, references, lemma, .. } =
        meta.spelling(name);
    Naming {
        name: name.to_owned(),
        tyvar_names,
        ctor_names,
        prop_names,
        param_names,
        references: serde_json::from_value(references.into()).unwrap_or_default(),
        lemma,
        ..Naming::default()
    }
}

/// The part of `naming` that metadata has a place for.
pub fn spelling(naming: &Naming) -> Spelling {
    let Naming { tyvar_names, ctor_names, prop_names, param_names, lemma, .. } = naming.clone();
    let references = in_json(&naming.references);
    let rest = Spelling::default();
    Spelling { tyvar_names, ctor_names, prop_names, param_names, references, lemma, ..rest }
}

pub fn in_json(references: &References) -> Vec<Value> {
    references.iter().map(|it| serde_json::to_value(it).expect("it holds no map")).collect()
}

/// Every naming of each object, the latest last. Missing references are inferred where they can be.
pub fn all(
    env: &Env,
    metas: &BTreeMap<Hash, Meta>,
    bindings: &Bindings,
) -> BTreeMap<Hash, Vec<Naming>> {
    let mut namings: BTreeMap<_, Vec<_>> = metas
        .iter()
        .map(|(hash, meta)| (*hash, meta.names().map(|name| naming(name, meta)).collect()))
        .collect();
    for (name, hash) in bindings {
        if let Some(known) = namings.get_mut(hash)
            && known.iter().all(|naming| naming.name != *name)
        {
            known.insert(0, naming(name, &metas[hash]));
        }
    }
    References::infer(env, &mut namings);
    namings
}

/// Writes down the references that were only inferred, before a second declaration of a datatype's
/// shape is `arriving` and makes that impossible.
pub fn pin<'a>(
    transaction: &mut Transaction,
    codebase: &Snapshot,
    arriving: impl Iterator<Item = (Hash, &'a Naming)>,
) -> Result<()> {
    let Snapshot { program, metas, bindings, .. } = codebase;
    let is_twin = |(hash, naming): &(Hash, &Naming)| {
        program.env.data(hash).is_some()
            && program.names.reference(&naming.name) != Some(&Reference::new(*hash, naming))
    };
    let shapes: BTreeSet<Hash> = arriving.filter(is_twin).map(|(hash, _)| hash).collect();
    if shapes.is_empty() {
        return Ok(());
    }
    for (hash, namings) in all(&program.env, metas, bindings) {
        for Naming { name, references, .. } in namings {
            if references.iter().any(|reference| shapes.contains(&reference.hash)) {
                transaction.meta(hash)?.complete_references(&name, in_json(&references));
            }
        }
    }
    Ok(())
}
