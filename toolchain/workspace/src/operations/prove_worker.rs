//! Proves the submissions that `require_proven` holds back, and signs each verdict.
//!
//! The queue is the journal: a `pending` entry is a job until a later entry settles or replaces it.

use std::{
    fs::{self, File, TryLockError},
    time::{Duration, Instant},
};

use oath_kernel::lang::Hash;
use oath_prover::Effort;
use oath_registry::{Decision, SecretKey, sign_entry, statement_in};
use oath_scheduler::Farm;
use oath_store::{
    Store,
    journal::Entry,
    notes::{Book, Source},
};
use serde::Serialize;

use super::prove;
use crate::{
    codebase::Codebase,
    declarations::naming,
    error::{Error, Result},
    job::Job,
    proving::{Row, RowVerdict, Selection},
    registry::{
        admission::{Admission, pending_note_key},
        keys::KeyFile,
        ledger,
    },
    snapshot::Snapshot,
};

/// What became of one job.
#[derive(Debug, Serialize)]
pub struct Settled {
    pub name: String,
    pub hash: String,
    /// `accepted`, `blocked`, `superseded`, or still `pending`.
    pub status: &'static str,
    pub detail: String,
}

#[derive(Debug, Serialize)]
pub struct Round {
    format: &'static str,
    pub submissions: Vec<Settled>,
}

#[derive(Clone, Debug)]
pub struct Request {
    pub effort: Effort,
    /// A submission that is not proven in this long is blocked.
    pub time_limit: Duration,
    /// Signs the verdicts.
    pub key: KeyFile,
}

pub struct Worker<'a> {
    job: &'a Job,
    store: &'a Store,
    request: &'a Request,
    key: SecretKey,
}

impl<'a> Worker<'a> {
    pub fn new(job: &'a Job, request: &'a Request) -> Result<Self> {
        let store = job.store();
        if !store.root().exists() {
            return Err(Error::NoStore(store.root().to_owned()));
        }
        let key = request.key.or_default()?;
        // A missing solver should show now, and not when the first submission comes.
        job.workspace.solver().config()?;
        job.allow_cancelling();
        Ok(Self { job, store, request, key })
    }

    /// Goes through the queue once.
    pub fn round(&self) -> Result<Round> {
        let mut submissions = Vec::new();
        for pending in ledger(&self.store.journal()?)?.pending() {
            if !self.job.may_run(None) {
                break;
            }
            // One job's trouble must not hold up those behind it.
            let outcome =
                self.claim(pending).unwrap_or_else(|error| Some(("pending", error.to_string())));
            self.job.release_solvers();
            let (name, hash) = (pending.name.clone(), pending.hash.clone());
            submissions.extend(outcome.map(|(status, detail)| Settled {
                name,
                hash,
                status,
                detail,
            }));
        }
        Ok(Round { format: "oath-prove-worker/1", submissions })
    }

    /// Does the job, unless another worker has it or has done it. The system frees a dead one's lock.
    fn claim(&self, pending: &Entry) -> Result<Option<(&'static str, String)>> {
        let folder = self.store.root().join("proofq");
        let path = folder.join(format!("{}.lock", pending.seq));
        let unwritable = |source| Error::Write { path: path.clone(), source };
        let lease =
            fs::create_dir_all(&folder).and_then(|()| File::create(&path)).map_err(unwritable)?;
        match lease.try_lock() {
            Err(TryLockError::WouldBlock) => return Ok(None),
            locked => locked.map_err(|error| unwritable(error.into()))?,
        }
        let is_open = ledger(&self.store.journal()?)?.history(&pending.name).pending.as_ref()
            == Some(pending);
        let outcome = is_open.then(|| self.work(pending)).transpose();
        let _ = fs::remove_file(&path);
        outcome
    }

    fn work(&self, pending: &Entry) -> Result<(&'static str, String)> {
        let name = &*pending.name;
        let hash: Hash = pending.hash.parse().expect("the ledger queues only hashes");
        let mut codebase = self.open_with(name, hash)?;
        let shortfall = self.prove(&codebase, name, &*self.job.farm()?)?;
        codebase = self.open_with(name, hash)?;

        let standing = codebase.standing(hash);
        codebase.analyser.require_finished()?;

        let mut gate =
            Admission::prepare(self.store, &codebase.program.env, [(name, hash)].into_iter())?;
        let mut transaction = self.store.begin()?;
        gate.lock(&transaction, true)?;
        let history = gate.ledger.history(name);
        if history.pending.as_ref() != Some(pending) {
            return Ok(("superseded", "a later submission took its place".to_owned()));
        }
        // The policy or the namespace may have changed while it waited.
        let (signed, meta) = (statement_in(pending)?, transaction.meta(hash)?);
        signed.iter().try_for_each(|signed| signed.verify())?;
        let decision = gate.decide(
            name,
            hash,
            &standing,
            meta,
            signed.as_ref().map(|signed| signed.statement.signer()),
        );
        let error =
            shortfall.or(if let Decision::Block(why) = decision { Some(why) } else { None });
        let status = if error.is_none() { "accepted" } else { "blocked" };
        let mut entry = Entry {
            author: pending.author.clone(),
            name: name.to_owned(),
            kind: "put".to_owned(),
            status: status.to_owned(),
            hash: pending.hash.clone(),
            error: error.clone().unwrap_or_default(),
            guarantee: standing.describe(codebase.lookup(name)?.1),
            termination: standing.termination().to_owned(),
            context: pending.context.clone(),
            name_transition: "none".to_owned(),
            ..Entry::default()
        };
        if error.is_none() {
            entry.prev =
                transaction.binding(name)?.map(|hash| hash.to_string()).unwrap_or_default();
            entry.name_transition =
                if history.binding == Some(hash) { "unchanged" } else { "applied" }.to_owned();
            let source =
                transaction.notes::<Source>(Book::Sources)?.records.remove(&pending_note_key(name));
            source.iter().for_each(|source| transaction.note(Book::Sources, name, source));
        }
        signed.iter().for_each(|signed| signed.record_in(&mut entry));
        sign_entry(&mut entry, &self.key);
        let detail = error.unwrap_or_else(|| entry.guarantee.clone());
        transaction.journal(entry)?;
        transaction.commit()?;
        Ok((status, detail))
    }

    /// The store as it would be if `name` had moved.
    fn open_with(&self, name: &str, hash: Hash) -> Result<Codebase> {
        let mut stored = Snapshot::read(self.store)?;
        stored.load(hash)?;
        stored.program.names.bind(hash, naming(name, &stored.metas[&hash]));
        Ok(Codebase::new(self.job, stored))
    }

    /// Why `name` is not proven, if it is not. A run that says nothing about it is an error.
    fn prove(&self, codebase: &Codebase, name: &str, farm: &Farm) -> Result<Option<String>> {
        let mut selection = Selection::default();
        selection.add_name(&codebase.program, name)?;

        let options = prove::Options {
            effort: self.request.effort,
            deadline: Instant::now().checked_add(self.request.time_limit),
            author: &self.key.public().to_string(),
        };
        let proved = prove::settle(codebase, &selection, &options, farm, self.job)?;
        if proved.interrupted || proved.properties.len() != selection.rows() {
            return Err(Error::Interrupted);
        }
        let mut unproven = Vec::new();
        for Row { property, verdict, .. } in &proved.properties {
            match verdict {
                RowVerdict::Proven { .. } => {}
                RowVerdict::Refuted { .. } => unproven.push(format!("{property} is REFUTED")),
                RowVerdict::NoVerdict { reason: "aborted", detail, .. } => {
                    return Err(Error::Refused(format!("the solver failed: {detail}")));
                }
                RowVerdict::NoVerdict { reason, .. } => {
                    unproven.push(format!("{property} has NO VERDICT ({reason})"))
                }
            }
        }
        unproven
            .extend((selection.rows() == 0).then(|| "it has no properties to prove".to_owned()));
        Ok((!unproven.is_empty())
            .then(|| format!("policy require_proven: {}", unproven.join(", "))))
    }
}
