//! Fetches what a lock pins, all of it or none.

use std::{collections::BTreeMap, path::Path};

use oath_bundle::Lock;
use oath_store::Store;
use oath_syntax::Reference;
use serde::Serialize;

use super::resolve::read_lock;
use crate::{
    codebase::Codebase,
    counterexamples,
    declarations::{self, spelling},
    error::{Error, Result},
    job::Job,
    origin::{Extent, Origin, OriginChoice, fetch},
};

#[derive(Debug, Serialize)]
pub struct Hydrated {
    format: &'static str,
    /// The names that are now bound as the lock says.
    pub dependencies: BTreeMap<String, String>,
    pub objects: usize,
    /// How many of the objects were new to the store.
    pub added: usize,
    /// The definitions that are falsified here.
    pub falsified: Vec<String>,
    #[serde(skip)]
    pub warning: Option<String>,
}

pub fn hydrate(job: &Job, lock: &Path, origin: &OriginChoice) -> Result<Hydrated> {
    fetch_into(job, job.store(), &read_lock(lock)?, &*origin.open(None)?)
}

/// Only names and counterexamples are taken from the origin. Tests and analyses are run here.
pub(super) fn fetch_into(
    job: &Job,
    store: &Store,
    lock: &Lock,
    origin: &dyn Origin,
) -> Result<Hydrated> {
    if store.root().join("policy.json").exists() {
        let why = "the store has a policy, and hydrate would bind names past it; use `oath import`";
        return Err(Error::Refused(why.to_owned()));
    }
    let fetched = fetch(origin, lock.closure.iter().copied().collect(), Extent::Exactly)?;
    let program = fetched.bound(&lock.dependencies)?;
    let hashes = || fetched.order.iter().copied();
    let codebase = Codebase::stored(job, store)?;
    let analyser = &codebase.analyser;
    let reached = program.reached(program.names.iter());
    let mut analysed = analyser.analyse(&codebase, &program, hashes());
    counterexamples::adopt(
        store,
        &program.env,
        &origin.counterexamples(&program, &fetched.order)?,
    )?;

    let mut transaction = store.begin()?;
    declarations::pin(&mut transaction, &codebase, program.names.iter())?;
    let verdicts = transaction.verdicts()?;
    let (mut added, mut falsified) = (0, Vec::new());
    for hash in hashes() {
        transaction.add_object(program.env.get(&hash).expect("it was fetched").encode())?;
        let (meta, naming) = (transaction.meta_or_fresh(hash)?, program.naming(hash));
        if meta.name.is_empty() {
            added += 1;
            let namings = reached.get(&hash).cloned().unwrap_or_else(|| vec![&naming]);
            namings.iter().for_each(|naming| meta.rename(&naming.name, spelling(naming)));
        }
        let analysed = analysed.get_mut(&hash).expect("all were analysed");
        let standing = analysed.record(&program, &verdicts, meta);
        falsified.extend(standing.is_falsified().then_some(naming.name));
    }
    for (hash, naming) in program.names.iter() {
        let name = &naming.name;
        match transaction.bind_fetched(name, hash)? {
            None => transaction.meta(hash)?.rename(name, spelling(naming)),
            Some(bound) if bound == hash => {
                let here = codebase.program.names.reference(name);
                if here.is_some_and(|here| !here.agrees_with(&Reference::new(hash, naming))) {
                    return Err(Error::Refused(format!(
                        "{name} has one hash here and at the origin, but its constructors or types are named differently; hydrate moves no name, so use another store"
                    )));
                }
            }
            Some(bound) => {
                let (bound, pinned) = (bound.short(), hash.short());
                return Err(Error::Refused(format!(
                    "{name} is {bound} here, and {pinned} in the lock; hydrate moves no name, so use another store"
                )));
            }
        }
    }
    transaction.commit()?;
    Ok(Hydrated {
        format: "oath-hydrate/1",
        dependencies: lock
            .dependencies
            .iter()
            .map(|(name, hash)| (name.clone(), hash.to_string()))
            .collect(),
        objects: lock.closure.len(),
        added,
        falsified,
        warning: analyser.warning(),
    })
}
