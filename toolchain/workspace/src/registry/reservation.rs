//! Takes in a signed statement about a namespace.

use oath_registry::{Ledger, PublicKey, Signed, Statement};
use oath_store::{
    Store,
    journal::{Entry, Journal},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    publication::{authenticate, reject},
    queries::{Authority, authority},
};
use crate::error::{Error, Result};

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Request {
    /// The statement, in base64.
    pub envelope: String,
    /// The caller's signature over it, in hex.
    pub signature: String,
}

/// `kind` is `reserve` or `delegate`. The result is the namespace as it then stands.
pub fn receive(
    store: &Store,
    kind: &str,
    request: &Request,
    caller: Option<PublicKey>,
) -> Result<Authority> {
    let signed = authenticate(&request.envelope, &request.signature, caller)?;
    let namespace = match (kind, &signed.statement) {
        ("reserve", Statement::Reserve(claim)) => &claim.namespace,
        ("delegate", Statement::Delegate(grant)) => &grant.namespace,
        _ => return Err(Error::Refused(format!("expected an oath-{kind} statement"))),
    };
    record(store, kind, namespace, &signed, signed.statement.signer())?;
    authority(store, namespace)
}

/// Journals what `caller` brought as accepted or as rejected, and gives the ledger from before.
pub(super) fn record(
    store: &Store,
    kind: &str,
    namespace: &str,
    signed: &Signed,
    caller: PublicKey,
) -> Result<Ledger> {
    let mut transaction = store.begin()?;
    let ledger = super::ledger(&Journal::parse(&transaction.journal_bytes()?))?;
    let (author, name) = (caller.to_string(), namespace.to_owned());
    let about = Entry { author, name, kind: kind.to_owned(), ..Entry::default() };
    if let Err(why) = ledger.admits(signed) {
        reject(transaction, &ledger, signed, about, why.to_string())?;
        return Err(Error::Forbidden(format!("cannot {kind} {namespace}: {why}")));
    }
    let mut entry = Entry { status: "accepted".to_owned(), ..about };
    signed.record_in(&mut entry);
    transaction.journal(entry)?;
    transaction.commit()?;
    Ok(ledger)
}
