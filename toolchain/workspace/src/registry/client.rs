//! Asks a registry: over HTTP, or directly if it is the local store.

use oath_kernel::lang::Hash;
use oath_registry::{Ledger, PublicKey, SecretKey};
use serde_json::json;

use super::{
    keys::KeyFile,
    publication::{self, Receipt},
    queries::{self, Authority, Head, Object},
    remote::Remote,
    reservation, transfer,
};
use crate::{
    error::{Error, Result},
    job::Job,
};

/// A registry to reach, and the key to sign with.
#[derive(Clone, Debug, Default)]
pub struct Endpoint {
    /// With none, the local store is meant.
    pub url: Option<String>,
    pub key: KeyFile,
}

impl Endpoint {
    /// The registry that was named, if one was, for reading.
    pub(crate) fn reader(&self) -> Result<Option<Remote>> {
        self.url.as_ref().map(|url| Remote::new(url, self.key.given()?)).transpose()
    }

    /// Fails if the local store is meant and is not there, as when its name is mistyped.
    pub(crate) fn require_store(&self, job: &Job) -> Result<()> {
        let root = job.store().root();
        if self.url.is_some() || root.exists() { Ok(()) } else { Err(Error::NoStore(root.into())) }
    }

    /// The registry that was named, or else the local store. `key` signs the requests.
    pub(crate) fn registry<'a>(
        &self,
        job: &'a Job,
        key: Option<SecretKey>,
    ) -> Result<Registry<'a>> {
        Ok(match &self.url {
            Some(url) => Registry::Remote(Box::new(Remote::new(url, key)?)),
            None => Registry::Local(job, key.map(|key| key.public())),
        })
    }
}

pub enum Registry<'a> {
    Local(&'a Job, Option<PublicKey>),
    Remote(Box<Remote>),
}

impl Registry<'_> {
    pub fn head(&self, name: &str) -> Result<Head> {
        match self {
            Self::Local(job, _) => queries::head(job.store(), name, None),
            Self::Remote(remote) => remote.call("head", &json!({"name": name})),
        }
    }

    pub fn object(&self, hash: Hash) -> Result<Object> {
        match self {
            Self::Local(job, _) => queries::object(job.store(), hash),
            Self::Remote(remote) => remote.call("object", &json!({"hash": hash.to_string()})),
        }
    }

    pub fn has(&self, hash: Hash) -> Result<bool> {
        match self.object(hash) {
            Err(Error::Refused(why)) if why == queries::absent(hash) => Ok(false),
            found => found.map(|_| true),
        }
    }

    pub fn ledger(&self) -> Result<Ledger> {
        match self {
            Self::Local(job, _) => super::ledger(&job.store().journal()?),
            Self::Remote(remote) => crate::operations::audit::require_sound(&remote.journal()?),
        }
    }

    pub fn authority(&self, name: &str) -> Result<Authority> {
        match self {
            Self::Local(job, _) => queries::authority(job.store(), name),
            Self::Remote(remote) => remote.call("authority", &json!({"name": name})),
        }
    }

    pub fn publish(&self, request: publication::Request) -> Result<Receipt> {
        match self {
            Self::Local(job, signer) => publication::receive(job, request, *signer),
            Self::Remote(remote) => remote.call("publish", &request),
        }
    }

    /// `kind` is `reserve` or `delegate`.
    pub fn claim(&self, kind: &str, request: &reservation::Request) -> Result<Authority> {
        match self {
            Self::Local(job, signer) => reservation::receive(job.store(), kind, request, *signer),
            Self::Remote(remote) => remote.call(kind, request),
        }
    }

    pub fn transfer(&self, request: &transfer::Request) -> Result<transfer::Receipt> {
        match self {
            Self::Local(job, signer) => transfer::receive(job.store(), request, *signer),
            Self::Remote(remote) => remote.call("transfer", request),
        }
    }
}
