//! `oath audit`: checks a journal's chain, signatures and namespace authority, trusting no registry.

use std::{collections::BTreeMap, fmt};

use oath_kernel::lang::Hash;
use oath_registry::{Fault, Ledger, PublicKey};
use oath_store::{Problem, Store, journal::Journal};
use serde::Serialize;

use crate::{
    error::{Error, Result},
    output::{Count, Report, Status, visible},
    registry::client::RemoteArgs,
};

/// Check a journal's chain, its signatures, and each publisher's authority
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  oath audit --store /srv/oath\n  oath audit --remote https://registry.example.org"
)]
pub struct Args {
    /// The head that an earlier audit printed, which the journal must still hold
    #[arg(long, value_name = "CHAIN")]
    pub since: Option<Hash>,
    #[command(flatten)]
    pub remote: RemoteArgs,
}

#[derive(Debug, Serialize)]
pub struct Audited {
    format: &'static str,
    entries: usize,
    /// The last entry's chain hash, which stands for the whole journal.
    head: Option<String>,
    publications: usize,
    /// The entries that bound a name with no author's signature.
    unsigned: usize,
    namespaces: BTreeMap<String, PublicKey>,
    /// How many entries each worker's key signed.
    verdict_signers: BTreeMap<PublicKey, usize>,
    pending: Vec<String>,
    problems: Vec<String>,
}

fn describe(Fault { entry, message }: &Fault) -> String {
    visible(&format!("entry {entry}: {message}"))
}

/// The ledger of a journal that passes an audit.
pub fn require_sound(journal: &Journal) -> Result<Ledger> {
    let ledger = Ledger::audit(journal);
    match ledger.faults.first() {
        None => Ok(ledger),
        Some(fault) => {
            Err(Error::Forbidden(format!("the journal fails its audit at {}", describe(fault))))
        }
    }
}

pub fn audit(store: &Store, args: &Args) -> Result<Audited> {
    let (journal, damage) = match args.remote.reader()? {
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
    if let Some(since) = args.since.map(|chain| chain.to_string())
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
        verdict_signers: ledger.entry_signers,
        problems,
    })
}

impl Report for Audited {
    fn status(&self) -> Status {
        if self.problems.is_empty() { Status::Fine } else { Status::Found }
    }
}

impl fmt::Display for Audited {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let entries = Count(self.entries, "entry", "entries");
        if !self.problems.is_empty() {
            self.problems.iter().try_for_each(|problem| writeln!(f, "✗ {problem}"))?;
            return writeln!(
                f,
                "the audit of {entries} FAILS: {}",
                Count(self.problems.len(), "problem", "problems")
            );
        }
        let signed = Count(self.publications, "signed publication", "signed publications");
        let unsigned = Count(self.unsigned, "unsigned binding", "unsigned bindings");
        writeln!(f, "✓ {entries}: {signed}, {unsigned}")?;
        for (pattern, holder) in &self.namespaces {
            writeln!(f, "  {pattern} is held by {holder}")?;
        }
        for (key, &count) in &self.verdict_signers {
            writeln!(f, "  {} signed by {key}", Count(count, "verdict", "verdicts"))?;
        }
        self.pending.iter().try_for_each(|name| writeln!(f, "  {} awaits proof", visible(name)))?;
        self.head.iter().try_for_each(|head| writeln!(f, "  head: {head}"))
    }
}
