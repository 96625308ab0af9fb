//! The part of a large store that a command about a few names needs.
//!
//! It answers only where the whole store would answer the same. Anywhere else, errors included, the
//! whole store is read.

use std::collections::BTreeSet;

use oath_check::lock::{Plan, Plans};
use oath_kernel::proof::Claim;
use oath_prover::RecordText;
use oath_store::{Index, Pervasive, Store};
use oath_syntax::{is_operator, library::PREFIX};

use crate::{codebase::Codebase, error::Result, job::Job, library, snapshot::Snapshot, steps};

const PERVASIVE: Pervasive = Pervasive { is_built_in: is_operator, library_prefix: PREFIX };

/// What a command needs beside the definitions.
#[derive(Clone, Copy, PartialEq)]
pub enum Needs {
    Code,
    Proofs,
}

impl Codebase {
    /// An excerpt for the names in `text` if that `suffices`, or else all the definitions.
    pub fn around(
        job: &Job,
        text: &str,
        needs: Needs,
        suffices: impl FnOnce(&Self) -> bool,
    ) -> Result<Self> {
        Self::excerpt(job, text, needs).filter(suffices).map_or_else(|| Self::current(job), Ok)
    }

    /// What the names in `text` need, if the store is large. A project's sources are all read anyway.
    pub fn excerpt(job: &Job, text: &str, needs: Needs) -> Option<Self> {
        let store = job.store();
        let index = job.workspace.project().is_none().then(|| store.index(PERVASIVE))??;
        let snapshot = Snapshot::new(store, index.excerpt(possible_names(text))?);
        let plans =
            if needs == Needs::Proofs { plans(&index, &snapshot)? } else { Plans::default() };
        Some(Self::new(job, snapshot.into_excerpt(plans)))
    }
}

/// Brings the index of a large store up to date after a write, so that no reader waits for that.
pub fn refresh_index(store: &Store) {
    store.index(PERVASIVE);
}

/// Each word of `text`, and its parts before and after each dot.
fn possible_names(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|c: char| c.is_whitespace() || "()[]{};\"\u{feff}".contains(c));
    let parts = words.flat_map(|word| {
        word.match_indices('.').flat_map(|(dot, _)| [&word[..dot], &word[dot + 1..]]).chain([word])
    });
    BTreeSet::from_iter(parts).into_iter().map(str::to_owned)
}

/// The plans of the excerpt's properties and their lemmas, unless one rests on what it lacks.
fn plans(index: &Index, snapshot: &Snapshot) -> Option<Plans> {
    let program = &snapshot.program;
    // A written proof that mentions what the excerpt lacks would pass for an outdated one.
    steps::outdated(program).next().is_none().then_some(())?;
    let props = snapshot
        .metas
        .keys()
        .flat_map(|hash| program.props(*hash).iter().map(|prop| (*hash, prop)));
    let claims = props.filter_map(|(hash, prop)| Claim::of_property(&program.env, hash, prop).ok());
    let own = BTreeSet::from_iter(claims.map(|claim| claim.key().to_string()));
    let (mut plans, mut pending) = (Plans::default(), Vec::from_iter(own.iter().cloned()));
    while let Some(key) = pending.pop() {
        if !plans.0.contains_key(&key)
            && let Some(plan) = index.plan::<Plan>(&key)?
        {
            let record = RecordText { key: key.clone(), json: plan.json() };
            record.is_within(&program.env, own.contains(&key)).then_some(())?;
            pending.extend(plan.lemmas().into_iter().map(str::to_owned));
            plans.0.insert(key, plan);
        }
    }
    plans.0.extend(library::plans(program));
    Some(plans)
}
