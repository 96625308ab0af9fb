//! Hands a namespace to another key. The holder signs an offer, and the recipient signs it too.

use std::path::Path;

use oath_registry::{PublicKey, Reservation, SecretKey, Signed, Statement, Transfer};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Standing, ask, require_pattern, send};
use crate::{
    error::{Error, Result},
    files::{self, Kind},
    job::Job,
    project,
    registry::{
        Endpoint, KeyFile,
        client::Registry,
        queries::Authority,
        transfer::{Receipt, Request},
    },
    words::visible,
};

const OFFER: &str = "oath-transfer-offer/1";

/// The file that the holder gives the recipient. It is of no use to anyone else.
#[derive(Serialize, Deserialize)]
struct Offer {
    format: String,
    envelope: String,
    signature: String,
}

#[derive(Debug, Serialize)]
pub struct Offered {
    format: &'static str,
    pub namespace: String,
    pub from: PublicKey,
    pub to: PublicKey,
    pub file: String,
    /// The registry at which the holder was looked up.
    pub remote: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Transferred {
    format: &'static str,
    #[serde(flatten)]
    pub receipt: Receipt,
}

/// The caller's key and the registry, with the namespace as it stands there.
struct Holder<'a> {
    key: SecretKey,
    registry: Registry<'a>,
    now: Authority,
}

impl<'a> Holder<'a> {
    fn of(job: &'a Job, remote: &Endpoint, namespace: &str) -> Result<Self> {
        require_pattern(namespace)?;
        let key = remote.key.or_default()?;
        let (registry, now) = ask(job, remote, Some(&key), namespace)?;
        let why = if now.namespace != namespace {
            "is not reserved".to_owned()
        } else if now.authority != key.public().to_string() {
            format!("is held by {:.12}, and this key is {}", now.authority, key.public().short())
        } else {
            return Ok(Self { key, registry, now });
        };
        Err(Error::Forbidden(visible(&format!("{namespace} {why}"))))
    }

    fn offer(&self, to: PublicKey) -> Result<Signed> {
        let Authority { namespace, authority_rev, .. } = &self.now;
        if to == self.key.public() {
            return Err(Error::Refused(format!("that key holds {namespace} already")));
        }
        let transfer = Transfer::new(namespace, self.key.public(), to, authority_rev.parse()?)?;
        Ok(Signed::new(&Statement::Transfer(transfer), &self.key)?)
    }
}

/// Writes the holder's half to `file`. Nothing changes until the recipient accepts it.
pub fn offer(
    job: &Job,
    remote: &Endpoint,
    namespace: &str,
    to: PublicKey,
    file: &Path,
) -> Result<Offered> {
    let holder = Holder::of(job, remote, namespace)?;
    let signed = holder.offer(to)?;
    let (format, envelope) = (OFFER.to_owned(), signed.envelope());
    let offer = serde_json::json!(Offer { format, envelope, signature: signed.signature });
    files::write(file, Kind::Offer, format!("{offer:#}\n"))?;
    Ok(Offered {
        format: "oath-transfer-offered/1",
        namespace: namespace.to_owned(),
        from: holder.key.public(),
        to,
        file: file.display().to_string(),
        remote: remote.url.clone(),
    })
}

/// The recipient names the namespace, so that it never signs for one that it did not expect.
pub fn accept(job: &Job, remote: &Endpoint, namespace: &str, file: &Path) -> Result<Transferred> {
    require_pattern(namespace)?;
    let refused =
        |why: String| Error::Refused(visible(&format!("cannot use {}: {why}", file.display())));
    let signed = read_offer(&project::read_text(file)?).map_err(refused)?;
    let key = remote.key.or_default()?;
    match &signed.statement {
        Statement::Transfer(it) if it.namespace != namespace => {
            Err(refused(format!("it offers {}, not {namespace}", it.namespace)))
        }
        Statement::Transfer(it) if it.to != key.public() => Err(refused(format!(
            "it is for {}, and this key is {}",
            it.to.short(),
            key.public().short()
        ))),
        Statement::Transfer(_) => {
            remote.require_store(job)?;
            submit(&remote.registry(job, Some(key.clone()))?, &signed, &key)
        }
        _ => Err(refused("its statement is not a transfer".into())),
    }
}

/// Both halves at once, for someone who has both keys.
pub fn directly(
    job: &Job,
    remote: &Endpoint,
    namespace: &str,
    recipient: &KeyFile,
) -> Result<Transferred> {
    let (recipient, holder) = (recipient.or_default()?, Holder::of(job, remote, namespace)?);
    submit(&holder.registry, &holder.offer(recipient.public())?, &recipient)
}

/// Reserves the namespace again. That moves it past the revision for which any offer was signed.
pub fn withdraw(job: &Job, remote: &Endpoint, namespace: &str) -> Result<Standing> {
    let Holder { key, registry, now } = Holder::of(job, remote, namespace)?;
    let claim = Reservation {
        namespace: now.namespace,
        authority: Some(key.public()),
        authority_rev: now.authority_rev.parse()?,
        pubkey: key.public(),
    };
    send(&registry, "reserve", &Statement::Reserve(claim), &key)
}

fn read_offer(text: &str) -> std::result::Result<Signed, String> {
    let file: Value = serde_json::from_str(text).unwrap_or_default();
    let Offer { envelope, signature, .. } = match file["format"].as_str() {
        Some(OFFER) => Offer::deserialize(&file).map_err(|why| why.to_string())?,
        Some(other) if other.starts_with("oath-transfer-offer/") => {
            return Err(format!(
                "its format, {other}, is newer than this oath reads; upgrade oath"
            ));
        }
        _ => return Err("it is not an offer that `oath transfer --to` wrote".to_owned()),
    };
    let signed = Signed::decode(&envelope, &signature).and_then(|it| it.verify().map(|()| it));
    signed.map_err(|why| why.to_string())
}

fn submit(registry: &Registry, offer: &Signed, recipient: &SecretKey) -> Result<Transferred> {
    let request = Request {
        envelope: offer.envelope(),
        signature: offer.signature.clone(),
        recipient_signature: offer.countersign(recipient),
    };
    Ok(Transferred { format: "oath-transfer-report/1", receipt: registry.transfer(&request)? })
}
