//! Decides whether a stored object gets its name: by the namespaces, and then by `policy.json`.

use std::{collections::HashMap, io};

use oath_authoring::Score;
use oath_kernel::lang::{Env, Hash};
use oath_registry::{Candidate, Decision, Ledger, Policy, PublicKey};
use oath_store::{Meta, Store, Transaction, journal::Journal};

use crate::{
    error::{Error, Result},
    guarantees::Standing,
    operations::mutate::waiver,
};

/// The store's policy, if it has one. One that cannot be read stops every submission.
pub fn policy(store: &Store) -> Result<Option<Policy>> {
    let path = store.root().join("policy.json");
    match std::fs::read(&path) {
        Ok(file) => Policy::read(&file)
            .map(Some)
            .map_err(|why| Error::Refused(format!("cannot use {}: {why}", path.display()))),
        Err(error) if error.kind() == io::ErrorKind::NotFound && !path.is_symlink() => Ok(None),
        Err(source) => Err(Error::Read { path, source }),
    }
}

pub struct Admission<'a> {
    env: &'a Env,
    policy: Option<Policy>,
    scores: HashMap<Hash, Score>,
    /// As of [`Admission::lock`].
    pub ledger: Ledger,
}

impl<'a> Admission<'a> {
    /// Does the slow work that the rules for these names need.
    pub fn prepare<'n>(
        store: &Store,
        env: &'a Env,
        submitted: impl Iterator<Item = (&'n str, Hash)>,
    ) -> Result<Self> {
        let policy = policy(store)?;
        let is_scored = |name| policy.iter().any(|policy| policy.demands(name).needs_score());
        let hashes: Vec<_> =
            submitted.filter(|(name, _)| is_scored(name)).map(|(_, hash)| hash).collect();
        let scores =
            oath_authoring::score(env, &hashes, || true, |_, _| {}).ok_or(Error::Interrupted)?;
        let scores = hashes.into_iter().zip(scores).collect();
        Ok(Self { env, policy, scores, ledger: Ledger::default() })
    }

    /// Reads the journal under the store's lock. Most stores have neither policy nor signatures,
    /// and are spared the replay unless `is_needed`.
    pub fn lock(&mut self, transaction: &Transaction, is_needed: bool) -> Result<()> {
        let bytes = transaction.journal_bytes()?;
        if is_needed
            || self.policy.is_some()
            || String::from_utf8_lossy(&bytes).contains("\"envelope_b64\"")
        {
            self.ledger = super::ledger(&Journal::parse(&bytes))?;
        }
        Ok(())
    }

    /// Also records in `meta` the mutation score, if one was needed.
    pub fn decide(
        &self,
        name: &str,
        hash: Hash,
        standing: &Standing,
        meta: &mut Meta,
        signer: Option<PublicKey>,
    ) -> Decision {
        if let Err(why) = self.ledger.may_bind(name, signer) {
            return Decision::Block(why.to_string());
        }
        let Some(policy) = &self.policy else {
            return Decision::Bind;
        };
        // A lemma cannot be called, so it has no body for properties to pin down.
        let score = self.scores.get(&hash).filter(|_| !meta.spelling(name).lemma);
        let mutants = score.map_or((0, 0), |score| {
            (meta.mutants_killed, meta.mutants_total) = (score.killed(), score.total);
            let waived =
                score.survivors.iter().filter(|(mutant, _)| waiver(meta, *mutant).is_some());
            (score.killed() + waived.count(), score.total)
        });
        policy.demands(name).decide(Candidate {
            props: self.env.func(&hash).map(|func| func.props.len()),
            is_falsified: standing.is_falsified(),
            terminates: standing.terminates(),
            mutants,
            authors: (&meta.spec_author, &meta.body_author),
            signer,
        })
    }
}

/// Where the source note of a submission waits for its proof. No name has a space in it.
pub fn pending_note_key(name: &str) -> String {
    format!("{name} pending")
}
