//! Checks a journal's chain, signatures and namespace authority, trusting no registry.

use std::collections::BTreeMap;

use oath_kernel::lang::Hash;
use oath_registry::{Fault, Ledger, PublicKey, Transfer};
use oath_store::{Problem, journal::Journal};
use serde::Serialize;

use crate::{
    error::{Error, Result},
    job::Job,
    registry::client::Endpoint,
    words::visible,
};

#[derive(Debug, Serialize)]
pub struct Audited {
    format: &'static str,
    pub entries: usize,
    /// The last entry's chain hash, which stands for the whole journal.
    pub head: Option<String>,
    pub publications: usize,
    /// The entries that bound a name with no author's signature.
    pub unsigned: usize,
    pub namespaces: BTreeMap<String, PublicKey>,
    /// The transfers that took effect, oldest first.
    pub transfers: Vec<Handover>,
    /// How many entries each worker's key signed.
    pub verdict_signers: BTreeMap<PublicKey, usize>,
    pub pending: Vec<String>,
    pub problems: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Handover {
    pub entry: u64,
    pub namespace: String,
    pub from: PublicKey,
    pub to: PublicKey,
}

fn describe(Fault { entry, message }: &Fault) -> String {
    visible(&format!("entry {entry}: {message}"))
}

/// The ledger of a journal that passes an audit.
pub(crate) fn require_sound(journal: &Journal) -> Result<Ledger> {
    let ledger = Ledger::audit(journal);
    match ledger.faults.first() {
        None => Ok(ledger),
        Some(fault) => {
            Err(Error::Forbidden(format!("the journal fails its audit at {}", describe(fault))))
        }
    }
}

/// `since` is the head that an earlier audit gave, which the journal must still hold.
pub fn audit(job: &Job, remote: &Endpoint, since: Option<Hash>) -> Result<Audited> {
    let store = job.store();

    let (journal, damage) = match remote.reader()? {
        Some(remote) => (remote.journal()?, Vec::new()),
        None if !store.root().exists() => return Err(Error::NoStore(store.root().to_owned())),
        None => store.check().map(|found| (found.journal, found.problems))?,
    };
    let ledger = Ledger::audit(&journal);
    let mut problems: Vec<_> = ledger.faults.iter().map(describe).collect();
    // A sound journal is worth little if the names or the objects are not the ones that it speaks of.
    let belies_journal = |problem: &&Problem| {
        matches!(
            problem,
            Problem::Names(_)
                | Problem::NameBehind { .. }
                | Problem::Unjournaled { .. }
                | Problem::Object { .. }
        )
    };
    problems.extend(damage.iter().filter(belies_journal).map(ToString::to_string));
    if let Some(since) = since.map(|chain| chain.to_string())
        && journal.entries.iter().all(|entry| entry.chain != since)
    {
        problems.push(format!(
            "no entry has the chain {since:.12}, so the journal was cut short or rewritten"
        ));
    }
    let binding = journal.entries.iter().filter(|entry| entry.binds().is_some());
    Ok(Audited {
        format: "oath-audit/1",
        entries: journal.entries.len(),
        head: journal
            .entries
            .last()
            .map(|entry| entry.chain.clone())
            .filter(|chain| !chain.is_empty()),
        publications: ledger.published.len(),
        unsigned: binding.filter(|entry| !entry.other.contains_key("author_sig")).count(),
        namespaces: ledger
            .namespaces()
            .iter()
            .map(|(pattern, namespace)| (pattern.clone(), namespace.holder))
            .collect(),
        pending: ledger.pending().iter().map(|entry| entry.name.clone()).collect(),
        transfers: Vec::from_iter(ledger.transfers.into_iter().map(
            |(entry, Transfer { namespace, from, to, .. })| Handover { entry, namespace, from, to },
        )),
        verdict_signers: ledger.entry_signers,
        problems,
    })
}
