//! Counterexamples on record, and on their way between stores. Each is run before it counts.

use std::collections::BTreeMap;

use oath_kernel::lang::{Env, Hash, Term, Value};
use oath_store::{
    Store,
    notes::{Book, Verdict, Verdicts, verdict_key},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{codebase::Codebase, error::Result, program::Admitted, witness};

/// A counterexample that has yet to be run.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Counterexample {
    /// The definition's hash, in hex.
    pub hash: String,
    /// The property's position, from 0.
    pub property: usize,
    /// The inputs, as closed terms in the hex of O1 bytes.
    pub witness: String,
}

impl Counterexample {
    /// Whether it does refute its property.
    pub fn holds(&self, env: &Env) -> bool {
        self.hash.parse().is_ok_and(|hash| run(env, hash, self.property, &self.witness).is_some())
    }
}

/// Inputs on which a property has just evaluated to `false`.
pub struct Refutation {
    pub inputs: Vec<Term>,
    pub values: Vec<Value>,
    pub witness: String,
}

fn props(env: &Env, hash: Hash) -> usize {
    env.func(&hash).map_or(0, |func| func.props.len())
}

fn run(env: &Env, hash: Hash, index: usize, text: &str) -> Option<Refutation> {
    let prop = env.func(&hash)?.props.get(index)?;
    let inputs = witness::decode(env, hash, prop, text)?;
    let values = witness::refutes(env, hash, prop, &inputs)?;
    Some(Refutation { witness: witness::encode(prop, &inputs), inputs, values })
}

/// The latest counterexample on record that does refute the property.
pub fn on_record(env: &Env, verdicts: &Verdicts, hash: Hash, index: usize) -> Option<Refutation> {
    verdicts.witnesses(hash, index).iter().rev().find_map(|text| run(env, hash, index, text))
}

/// All that is on record for a definition with `props` properties, to be run where it arrives.
pub fn listed(verdicts: &Verdicts, hash: Hash, props: usize) -> Vec<Counterexample> {
    let of = |property| {
        let witnesses = verdicts.witnesses(hash, property).iter().cloned();
        witnesses.map(move |witness| Counterexample { hash: hash.to_string(), property, witness })
    };
    (0..props).flat_map(of).collect()
}

/// One counterexample for each property of `hash` that the record refutes.
pub fn confirmed(env: &Env, verdicts: &Verdicts, hash: Hash) -> Vec<Counterexample> {
    let of = |property| {
        let witness = on_record(env, verdicts, hash, property)?.witness;
        Some(Counterexample { hash: hash.to_string(), property, witness })
    };
    (0..props(env, hash)).filter_map(of).collect()
}

/// Tries the counterexamples of each name on its new definition. Any edit changes a hash, even one
/// that leaves the fault alone.
pub fn inherit(codebase: &Codebase, env: &Env, forms: &[Admitted]) -> Result<()> {
    let mut offered = Vec::new();
    for Admitted { hash, naming, .. } in forms {
        let old = codebase.bindings.get(&naming.name).filter(|old| *old != hash);
        let found = old.into_iter().flat_map(|old| confirmed(env, &codebase.verdicts, *old));
        for Counterexample { witness, .. } in found {
            offered.extend((0..props(env, *hash)).map(|property| Counterexample {
                hash: hash.to_string(),
                property,
                witness: witness.clone(),
            }));
        }
    }
    adopt(&codebase.store, env, &offered)
}

/// Records those of `offered` that refute a property in `env`, and marks the definition falsified
/// if the store has it already.
pub fn adopt(store: &Store, env: &Env, offered: &[Counterexample]) -> Result<()> {
    let mut refuted = BTreeMap::new();
    for Counterexample { hash, property, witness } in offered {
        if let Ok(hash) = hash.parse()
            && !refuted.contains_key(&(hash, *property))
            && let Some(found) = run(env, hash, *property, witness)
        {
            refuted.insert((hash, *property), found.witness);
        }
    }
    if refuted.is_empty() {
        return Ok(());
    }
    let mut transaction = store.begin()?;
    let verdicts = transaction.verdicts()?;
    for ((hash, index), witness) in refuted {
        if on_record(env, &verdicts, hash, index).is_none() {
            transaction.note(
                Book::Verdicts,
                &verdict_key(hash, index),
                &Verdict::Refuted { witness },
            );
        }
        // Damaged metadata is rebuilt from the note.
        if let Ok(Some(_)) = store.optional_meta(hash) {
            let props = props(env, hash);
            let meta = transaction.meta(hash)?;
            meta.set_falsified(index, true, props);
            meta.settle(props);
        }
    }
    Ok(transaction.commit()?)
}
