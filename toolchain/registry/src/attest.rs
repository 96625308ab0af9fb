//! The signatures in a journal entry: the author's over a statement, and a worker's over the entry.

use oath_store::journal::Entry;

use crate::{PublicKey, Result, SecretKey, Signed, Statement, refuse, require};

pub(crate) fn member<'a>(entry: &'a Entry, name: &str) -> Option<&'a str> {
    // A member of another type must fail its check, and not pass for absent.
    entry.other.get(name).map(|value| value.as_str().unwrap_or("?")).filter(|text| !text.is_empty())
}

/// The statement that `entry` carries, if any. Its signature is not checked.
pub fn statement_in(entry: &Entry) -> Result<Option<Signed>> {
    match ["envelope_b64", "author_pubkey", "author_sig"].map(|name| member(entry, name)) {
        [None, None, None] => Ok(None),
        [Some(envelope), Some(key), Some(signature)] => {
            let mut signed = Signed::decode(envelope, signature)?;
            signed.consent = member(entry, "recipient_sig").map(str::to_owned);
            require(
                signed.statement.signer().to_string() == key,
                "the statement names another signer",
            )?;
            Ok(Some(signed))
        }
        _ => refuse("a statement, its key and its signature must come together"),
    }
}

impl Signed {
    /// Adds the statement to `entry`. A refused one gets no `parent_rev`, which must be true.
    pub fn record_in(&self, entry: &mut Entry) {
        let mut add = |name: &str, value: String| entry.other.insert(name.to_owned(), value.into());
        add("envelope_b64", self.envelope());
        add("author_pubkey", self.statement.signer().to_string());
        add("author_sig", self.signature.clone());
        if let Some(consent) = &self.consent {
            add("recipient_sig", consent.clone());
        }
        if let Statement::Publish(publication) = &self.statement
            && entry.status != "rejected"
        {
            add("parent_rev", publication.parent_rev.0.clone());
        }
    }
}

/// The entry without what the store assigns.
fn signed_part(entry: &Entry) -> String {
    let mut part = Entry { seq: 0, ..entry.clone() };
    for assigned in [&mut part.time, &mut part.verifier, &mut part.applied_via, &mut part.chain] {
        assigned.clear();
    }
    part.other.shift_remove("sig");
    part.encode()
}

/// Signs `entry`, whose `prev` and `name_transition` must be what the store will write.
pub fn sign_entry(entry: &mut Entry, key: &SecretKey) {
    entry.other.shift_insert(0, "pubkey".to_owned(), key.public().to_string().into());
    entry.other.shift_insert(1, "sig".to_owned(), key.sign(signed_part(entry).as_bytes()).into());
}

/// The key that signed `entry`, if it claims one.
pub(crate) fn entry_signer(entry: &Entry) -> Result<Option<PublicKey>> {
    let (key, signature) = (member(entry, "pubkey"), member(entry, "sig"));
    if key.or(signature).is_none() {
        return Ok(None);
    }
    let key: PublicKey = key.unwrap_or_default().parse()?;
    let is_signed = key.signed(signed_part(entry).as_bytes(), signature.unwrap_or_default());
    require(is_signed, "the entry's signature does not verify").map(|()| Some(key))
}
