//! What a registry tells its clients. Revisions are strings, since the format sets no bound on them.

use std::collections::BTreeMap;

use base64::{Engine, prelude::BASE64_STANDARD};
use oath_kernel::lang::{Def, Hash};
use oath_registry::{PublicKey, statement_in};
use oath_store::Store;
use serde::{Deserialize, Serialize};

use super::admission::policy;
use crate::{
    counterexamples::{self, Counterexample},
    error::{Error, Result},
};

/// About how much of the journal one answer holds.
const PAGE_BYTES: usize = 1 << 20;

/// A name as it stands, which is what a publication is signed against.
#[derive(Debug, Serialize, Deserialize)]
pub struct Head {
    pub name: String,
    /// The hash that it is bound to, or `-`.
    pub parent: String,
    pub parent_rev: String,
    /// The same, or null.
    pub binding: Option<String>,
    /// The latest publication under this name of the hash that was asked about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub envelope_b64: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub author_pubkey: Option<PublicKey>,
    /// The hash that awaits proof, and its statement if it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pending: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pending_envelope_b64: Option<String>,
}

/// Without `hash`, the envelope is that of the binding.
pub fn head(store: &Store, name: &str, hash: Option<Hash>) -> Result<Head> {
    let ledger = super::ledger(&store.journal()?)?;
    let history = ledger.history(name);
    let published = ledger.published.iter().rfind(|found| {
        found.publication.name == name
            && Some(found.publication.artifact) == hash.or(history.binding)
    });
    let envelope = |entry| Some(statement_in(entry).ok()??.envelope());
    let binding = history.binding.map(|hash| hash.to_string());
    Ok(Head {
        name: name.to_owned(),
        parent: binding.clone().unwrap_or("-".to_owned()),
        parent_rev: history.revision.to_string(),
        binding,
        envelope_b64: published.and_then(|found| envelope(&found.entry)),
        author_pubkey: published.map(|found| found.publication.author),
        pending: history.pending.as_ref().map(|entry| entry.hash.clone()),
        pending_envelope_b64: history.pending.as_ref().and_then(envelope),
    })
}

/// Who may move a name, or the names under a pattern. `-` stands for none.
#[derive(Debug, Serialize, Deserialize)]
pub struct Authority {
    pub name: String,
    /// The longest reserved pattern that covers it.
    pub namespace: String,
    pub authority: String,
    pub authority_rev: String,
    pub delegation_rev: String,
    pub delegates: Vec<PublicKey>,
    /// The scope of each delegate that has one.
    pub scopes: BTreeMap<PublicKey, String>,
    /// For a pattern: the names under it that other keys published first, and keep.
    pub retained: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exact_name_owner: Option<PublicKey>,
    /// `policy` or `first-publication`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub owner_source: Option<String>,
}

pub fn authority(store: &Store, name: &str) -> Result<Authority> {
    let ledger = super::ledger(&store.journal()?)?;
    let (pattern, namespace) = ledger.governing(name).unzip();
    let delegates = || namespace.iter().flat_map(|namespace| &namespace.delegates);
    let by_policy =
        policy(store)?.and_then(|policy| Some((policy.demands(name).owner()?, "policy")));
    let (owner, source) =
        by_policy.or(ledger.retained_by(name).map(|key| (key, "first-publication"))).unzip();
    Ok(Authority {
        name: name.to_owned(),
        namespace: pattern.cloned().unwrap_or("-".to_owned()),
        authority: namespace.map_or("-".to_owned(), |namespace| namespace.holder.to_string()),
        authority_rev: namespace.map_or(0, |namespace| namespace.authority_rev).to_string(),
        delegation_rev: namespace.map_or(0, |namespace| namespace.delegation_rev).to_string(),
        delegates: delegates().map(|(key, _)| *key).collect(),
        scopes: delegates().filter_map(|(key, scope)| Some((*key, scope.clone()?))).collect(),
        retained: if name.ends_with("/*") { ledger.retained_under(name) } else { Vec::new() },
        exact_name_owner: owner,
        owner_source: source.map(str::to_owned),
    })
}

#[derive(Serialize, Deserialize)]
pub struct Object {
    pub def_b64: String,
    pub meta_b64: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub counterexamples: Vec<Counterexample>,
}

/// How a registry says that it lacks an object.
pub(super) fn absent(hash: Hash) -> String {
    format!("there is no object {hash}")
}

pub fn object(store: &Store, hash: Hash) -> Result<Object> {
    let meta = store.optional_meta(hash)?.ok_or_else(|| Error::Refused(absent(hash)))?;
    let meta = serde_json::to_vec_pretty(&meta).expect("metadata has string keys");
    let def = store.object(hash)?;
    let props = if let Def::Func(func) = &def { func.props.len() } else { 0 };
    Ok(Object {
        def_b64: to_base64(&def.encode()),
        meta_b64: to_base64(&meta),
        counterexamples: counterexamples::listed(&store.verdicts()?, hash, props),
    })
}

/// Whole lines of the journal, as stored, since its chain is over those bytes.
#[derive(Serialize, Deserialize)]
pub struct Page {
    pub lines_b64: String,
    /// Where the next page starts, or null at the end.
    pub next: Option<usize>,
}

pub fn journal(store: &Store, offset: usize) -> Result<Page> {
    let (bytes, mut page) = (store.journal_bytes()?, Vec::new());
    let lines = bytes.get(offset..).unwrap_or_default().split_inclusive(|&byte| byte == b'\n');
    // An unfinished last line was never acknowledged.
    for line in lines.filter(|line| line.ends_with(b"\n")) {
        if page.len() >= PAGE_BYTES {
            return Ok(Page { lines_b64: to_base64(&page), next: Some(offset + page.len()) });
        }
        page.extend(line);
    }
    Ok(Page { lines_b64: to_base64(&page), next: None })
}

pub fn to_base64(bytes: &[u8]) -> String {
    BASE64_STANDARD.encode(bytes)
}

pub fn from_base64(text: &str) -> Result<Vec<u8>> {
    BASE64_STANDARD.decode(text).map_err(|why| Error::Refused(format!("bad base64: {why}")))
}
