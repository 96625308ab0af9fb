//! Who may publish under a prefix.

pub mod transfer;

use oath_registry::{Delegation, PublicKey, Reservation, SecretKey, Signed, Statement};
use serde::Serialize;

use crate::{
    error::{Error, Result},
    job::Job,
    registry::{
        client::{Endpoint, Registry},
        queries::Authority,
        reservation::Request,
    },
};

#[derive(Debug, Serialize)]
pub struct Standing {
    format: &'static str,
    #[serde(flatten)]
    pub authority: Authority,
}

impl From<Authority> for Standing {
    fn from(authority: Authority) -> Self {
        Self { format: "oath-authority/1", authority }
    }
}

#[derive(Clone, Debug)]
pub struct Grant {
    pub namespace: String,
    pub to: PublicKey,
    /// Only this name, or the names under this pattern.
    pub scope: Option<String>,
    pub revoke: bool,
}

fn require_pattern(namespace: &str) -> Result<()> {
    match namespace.ends_with("/*") {
        true => Ok(()),
        false => Err(Error::Refused("a namespace looks like 'team/*', in quotes".to_owned())),
    }
}

fn ask<'a>(
    job: &'a Job,
    remote: &Endpoint,
    key: Option<&SecretKey>,
    name: &str,
) -> Result<(Registry<'a>, Authority)> {
    let registry = remote.registry(job, key.cloned())?;
    let authority = registry.authority(name)?;
    Ok((registry, authority))
}

fn send(
    registry: &Registry,
    tool: &str,
    statement: &Statement,
    key: &SecretKey,
) -> Result<Standing> {
    let signed = Signed::new(statement, key)?;
    let request = Request { envelope: signed.envelope(), signature: signed.signature };
    registry.claim(tool, &request).map(Standing::from)
}

pub fn authority(job: &Job, remote: &Endpoint, name: &str) -> Result<Standing> {
    remote.require_store(job)?;
    Ok(ask(job, remote, remote.key.given()?.as_ref(), name)?.1.into())
}

pub fn reserve(job: &Job, remote: &Endpoint, namespace: &str) -> Result<Standing> {
    require_pattern(namespace)?;
    let key = remote.key.or_default()?;
    let (registry, now) = ask(job, remote, Some(&key), namespace)?;
    if now.namespace == *namespace && now.authority == key.public().to_string() {
        return Ok(now.into());
    }
    let claim = Reservation {
        namespace: namespace.to_owned(),
        authority: None,
        authority_rev: 0.into(),
        pubkey: key.public(),
    };
    send(&registry, "reserve", &Statement::Reserve(claim), &key)
}

pub fn delegate(job: &Job, remote: &Endpoint, grant: &Grant) -> Result<Standing> {
    let key = remote.key.or_default()?;
    let (registry, now) = ask(job, remote, Some(&key), &grant.namespace)?;
    let grant = Delegation {
        revokes: grant.revoke,
        namespace: grant.namespace.clone(),
        subject: grant.to,
        scope: grant.scope.clone(),
        authority: key.public(),
        authority_rev: now.authority_rev.parse()?,
        delegation_rev: Some(now.delegation_rev.parse()?),
        pubkey: key.public(),
    };
    send(&registry, "delegate", &Statement::Delegate(grant), &key)
}
