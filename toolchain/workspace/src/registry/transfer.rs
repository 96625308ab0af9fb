//! Takes in the statement by which a namespace changes hands, which both keys have signed.

use oath_registry::{PublicKey, Statement, Transfer};
use oath_store::Store;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{publication::verified, reservation::record};
use crate::error::{Error, Result};

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Request {
    /// An oath-transfer statement, in base64.
    pub envelope: String,
    /// The holder's signature over it, in hex.
    pub signature: String,
    /// The recipient's signature over the same bytes, in hex.
    pub recipient_signature: String,
}

/// What a transfer did.
#[derive(Debug, Serialize, Deserialize)]
pub struct Receipt {
    pub namespace: String,
    pub from: PublicKey,
    pub to: PublicKey,
    pub authority_rev: String,
    pub delegates_cleared: usize,
    /// The names under it that stay with the keys that published them before it was reserved.
    pub retained: Vec<String>,
    /// The namespaces inside it that other keys still hold.
    #[serde(default)]
    pub retained_namespaces: Vec<String>,
}

/// Either party may bring the statement, and nobody else.
pub fn receive(store: &Store, request: &Request, caller: Option<PublicKey>) -> Result<Receipt> {
    let mut signed = verified(&request.envelope, &request.signature)?;
    let Statement::Transfer(Transfer { namespace, from, to, .. }) = signed.statement.clone() else {
        return Err(Error::Refused("expected an oath-transfer statement".into()));
    };
    signed.consent = Some(request.recipient_signature.clone());
    signed.verify_consent()?;
    let caller = caller.filter(|key| [from, to].contains(key)).ok_or_else(|| {
        Error::Refused(
            "a transfer's request must be signed by the key of one of its two parties".into(),
        )
    })?;
    let before = record(store, "transfer", &namespace, &signed, caller)?;
    let old = &before.namespaces()[&namespace];
    let after = super::ledger(&store.journal()?)?;
    Ok(Receipt {
        from,
        to,
        authority_rev: (old.authority_rev + 1).to_string(),
        delegates_cleared: old.delegates.len(),
        retained: after.retained_under(&namespace),
        retained_namespaces: after.held_by_others_under(&namespace, to),
        namespace,
    })
}
