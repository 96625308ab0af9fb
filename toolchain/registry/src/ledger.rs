//! What a journal establishes: revisions, owners, publications, and the submissions that await proof.

use std::collections::{BTreeMap, HashMap};

use oath_kernel::lang::Hash;
use oath_store::journal::{Entry, Journal};
use serde::Serialize;

use crate::{
    Namespace, PublicKey, Publication, Result, Signed, Statement, Transfer,
    attest::{entry_signer, member, statement_in},
    namespace::{Namespaces, covers},
    refuse, require,
};

/// How many namespaces one key may reserve. Other registries may differ, so an audit does not ask.
const MAX_HELD: usize = 5;

/// An entry that breaks a rule.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Fault {
    /// Its line in the journal.
    pub entry: u64,
    /// What is wrong.
    pub message: String,
}

/// One name so far.
#[derive(Clone, Debug, Default)]
pub struct History {
    /// What it points at.
    pub binding: Option<Hash>,
    /// How many times it has moved.
    pub revision: u64,
    /// The latest object that was stored for it, bound or not.
    pub submitted: Option<Hash>,
    /// The submission that awaits proof. Any later one that binds or waits takes its place.
    pub pending: Option<Entry>,
    /// The key that first published it, if no namespace covered it then.
    first_signer: Option<PublicKey>,
}

/// A publication that bound its name.
#[derive(Clone, Debug)]
pub struct Published {
    /// What the author signed.
    pub publication: Publication,
    /// The entry that records it.
    pub entry: Entry,
}

/// The state after a journal's entries.
#[derive(Debug, Default)]
pub struct Ledger {
    names: BTreeMap<String, History>,
    namespaces: Namespaces,
    /// Each statement in the journal, and the entry at which it took effect.
    statements: HashMap<String, Option<u64>>,
    /// Each transfer's `attempt`, and the entry that used it up, accepted or not.
    transfer_attempts: HashMap<Hash, u64>,
    /// The transfers that took effect, oldest first, each with its entry.
    pub transfers: Vec<(u64, Transfer)>,
    /// Oldest first.
    pub published: Vec<Published>,
    /// For an audit: how many entries each key has signed, as a worker does.
    pub entry_signers: BTreeMap<PublicKey, usize>,
    /// In the order of the journal.
    pub faults: Vec<Fault>,
}

impl Ledger {
    /// Replays a store's own journal. Only the statements about namespaces are verified again.
    pub fn replay(journal: &Journal) -> Self {
        Self::new(journal, false)
    }

    /// Replays a journal with every signature checked.
    pub fn audit(journal: &Journal) -> Self {
        Self::new(journal, true)
    }

    fn new(journal: &Journal, is_audit: bool) -> Self {
        let mut ledger = Self::default();
        let torn = (journal.entries.len() as u64 + 1, "ends in the middle of a line".to_owned());
        let damage = journal.broken.clone().or(journal.torn.then_some(torn));
        // Nothing after a break in the chain can be relied on.
        let sound = damage.as_ref().map_or(usize::MAX, |(line, _)| *line as usize - 1);
        for entry in journal.entries.iter().take(sound) {
            if let Err(why) = ledger.check(entry, is_audit) {
                ledger.faults.push(Fault { entry: entry.seq, message: why.to_string() });
            }
            ledger.advance(entry);
        }
        let fault = |(entry, fault)| Fault { entry, message: format!("the line {fault}") };
        ledger.faults.extend(damage.map(fault));
        ledger
    }

    /// Applies the statement in `entry`, if it keeps the rules.
    fn check(&mut self, entry: &Entry, is_audit: bool) -> Result<()> {
        if is_audit && let Some(key) = entry_signer(entry)? {
            *self.entry_signers.entry(key).or_default() += 1;
        }
        let Some(signed) = statement_in(entry)? else {
            return entry.binds().map_or(Ok(()), |_| self.may_bind(&entry.name, None));
        };
        if is_audit || !matches!(signed.statement, Statement::Publish(_)) {
            signed.verify()?;
        }
        let earlier = *self.statements.entry(signed.text.clone()).or_default();
        let takes_effect = match &signed.statement {
            Statement::Publish(publication) => {
                self.check_publication(entry, publication, earlier)?
            }
            _ => self.check_namespace(entry, &signed)?,
        };
        if takes_effect {
            self.statements.insert(signed.text, Some(entry.seq));
        }
        Ok(())
    }

    fn check_publication(
        &mut self,
        entry: &Entry,
        publication: &Publication,
        earlier: Option<u64>,
    ) -> Result<bool> {
        let Publication { name, artifact, parent, parent_rev, author, .. } = publication;
        let history = self.history(name);
        if let Some(recorded) = member(entry, "parent_rev") {
            let agrees = recorded == parent_rev.0 && *parent_rev == history.revision.into();
            require(agrees, "its revision is not the one that was signed, or not the name's")?;
        }
        let Some(hash) = entry.binds() else { return Ok(false) };
        require(*name == entry.name && *artifact == hash, "it binds what its author did not sign")?;
        let prev = parent.map(|parent| parent.to_string()).unwrap_or_default();
        require(
            entry.prev == prev || history.binding == Some(hash),
            "its `prev` is not the one that was signed",
        )?;
        if let Some(seq) = earlier {
            return refuse(format!("it replays the publication of entry {seq}"));
        }
        self.require_current(publication)?;
        self.may_bind(name, Some(*author))?;
        if self.namespaces.governing(name).is_none() {
            self.names.entry(name.clone()).or_default().first_signer.get_or_insert(*author);
        }
        self.published.push(Published { publication: publication.clone(), entry: entry.clone() });
        Ok(true)
    }

    fn check_namespace(&mut self, entry: &Entry, signed: &Signed) -> Result<bool> {
        require(entry.binds().is_none(), "it binds a name, which its statement is not about")?;
        signed.verify_consent()?;
        let is_fresh = self.attempted(signed).is_none();
        if let Statement::Transfer(transfer) = &signed.statement {
            self.transfer_attempts.entry(transfer.attempt).or_insert(entry.seq);
        }
        if entry.status != "accepted" {
            return Ok(false);
        }
        require(is_fresh, "it replays a transfer")?;
        let (pattern, namespace) = self.namespaces.after(&signed.statement)?;
        self.namespaces.0.insert(pattern, namespace);
        if let Statement::Transfer(transfer) = &signed.statement {
            self.transfers.push((entry.seq, transfer.clone()));
        }
        Ok(true)
    }

    /// The entry that used up the attempt of `signed`, if that is a transfer.
    fn attempted(&self, signed: &Signed) -> Option<u64> {
        let Statement::Transfer(transfer) = &signed.statement else { return None };
        self.transfer_attempts.get(&transfer.attempt).copied()
    }

    /// Follows what `entry` did to its name, rightly or not.
    fn advance(&mut self, entry: &Entry) {
        let ("" | "data" | "func" | "put", Ok(hash)) = (&*entry.kind, entry.hash.parse()) else {
            return;
        };
        let history = self.names.entry(entry.name.clone()).or_default();
        if entry.kind != "put" {
            history.submitted = Some(hash);
        }
        if entry.binds().is_some() {
            history.revision += u64::from(history.binding.replace(hash) != Some(hash));
            history.pending = None;
        } else if entry.status == "pending" {
            history.pending = Some(entry.clone());
        } else if entry.kind == "put" {
            history.pending.take_if(|pending| pending.hash == entry.hash);
        }
    }

    /// What has become of `name`.
    pub fn history(&self, name: &str) -> &History {
        static NEW: History = History {
            binding: None,
            revision: 0,
            submitted: None,
            pending: None,
            first_signer: None,
        };
        self.names.get(name).unwrap_or(&NEW)
    }

    /// The submissions that await proof, oldest first.
    pub fn pending(&self) -> Vec<&Entry> {
        let mut pending: Vec<_> =
            self.names.values().flat_map(|history| &history.pending).collect();
        pending.sort_by_key(|entry| entry.seq);
        pending
    }

    /// Every reserved pattern.
    pub fn namespaces(&self) -> &BTreeMap<String, Namespace> {
        &self.namespaces.0
    }

    /// The longest reserved pattern that covers a name or a pattern.
    pub fn governing(&self, name: &str) -> Option<(&String, &Namespace)> {
        self.namespaces.governing(name)
    }

    /// The key that keeps `name` because it published it before another reserved the namespace.
    pub fn retained_by(&self, name: &str) -> Option<PublicKey> {
        let holder = self.governing(name)?.1.holder;
        self.history(name).first_signer.filter(|first| *first != holder)
    }

    /// The names under `pattern` that other keys keep.
    pub fn retained_under(&self, pattern: &str) -> Vec<String> {
        let under = self.names.keys().filter(|name| covers(pattern, name));
        under.filter(|name| self.retained_by(name).is_some()).cloned().collect()
    }

    /// The namespaces under `pattern` that keys other than `holder` hold.
    pub fn held_by_others_under(&self, pattern: &str, holder: PublicKey) -> Vec<String> {
        let others = self.namespaces().iter().filter(|(_, namespace)| namespace.holder != holder);
        others.map(|(inner, _)| inner).filter(|inner| covers(pattern, inner)).cloned().collect()
    }

    /// Fails unless a publication by `signer`, or an unsigned submission, may move `name`.
    pub fn may_bind(&self, name: &str, signer: Option<PublicKey>) -> Result<()> {
        let Some((pattern, namespace)) = self.governing(name) else { return Ok(()) };
        match (signer, self.retained_by(name)) {
            (None, _) => {
                refuse(format!("{pattern} is reserved, so only a signed publication moves {name}"))
            }
            (Some(key), Some(owner)) => require(
                key == owner,
                format!("{name} belongs to {}, which published it first", owner.short()),
            ),
            (Some(key), None) => require(
                namespace.lets(key, name),
                format!(
                    "{pattern} is held by {}, and {} may not publish {name}",
                    namespace.holder.short(),
                    key.short()
                ),
            ),
        }
    }

    /// Fails unless `publication` was signed against its name as it is now.
    pub fn require_current(&self, publication: &Publication) -> Result<()> {
        let History { binding, revision, .. } = self.history(&publication.name);
        let is_current =
            publication.parent == *binding && publication.parent_rev == (*revision).into();
        let name = &publication.name;
        require(
            is_current,
            format!("it was not signed against {name} as it is, at revision {revision}"),
        )
    }

    /// Fails if `signed` has taken effect, or is waiting to. Publishing the object that is already
    /// bound leaves the revision alone, so only this stops an old licence from being put back.
    pub fn require_unspent(&self, signed: &Signed) -> Result<()> {
        let waiting = || {
            let Statement::Publish(publication) = &signed.statement else { return None };
            let pending = self.history(&publication.name).pending.as_ref()?;
            (member(pending, "envelope_b64")? == signed.envelope()).then_some(pending.seq)
        };
        match self.statements.get(&signed.text).copied().flatten().or_else(waiting) {
            Some(seq) => refuse(format!("it is a replay of journal entry {seq}")),
            None => Ok(()),
        }
    }

    /// Whether any entry holds this statement or its attempt, even as refused.
    pub fn has_seen(&self, signed: &Signed) -> bool {
        self.statements.contains_key(&signed.text) || self.attempted(signed).is_some()
    }

    /// Fails unless a statement about a namespace may be accepted now.
    pub fn admits(&self, signed: &Signed) -> Result<()> {
        self.require_unspent(signed)?;
        if let Some(seq) = self.attempted(signed) {
            return refuse(format!(
                "journal entry {seq} used this offer up, so it needs a new one"
            ));
        }
        let (pattern, new) = self.namespaces.after(&signed.statement)?;
        if let Statement::Delegate(grant) = &signed.statement {
            // The oldest format quotes no revision, which is read as 0.
            require(
                grant.delegation_rev.is_some() || new.delegation_rev == 1,
                "it quotes no delegation_rev",
            )?;
        }
        let others = self
            .namespaces
            .0
            .iter()
            .filter(|(other, old)| **other != pattern && old.holder == new.holder);
        require(others.count() < MAX_HELD, format!("a key may hold at most {MAX_HELD} namespaces"))
    }
}
