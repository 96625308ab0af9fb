//! The journal, verified.

use oath_store::journal::Entry;
use serde::Serialize;

use crate::{
    error::{Error, Result},
    job::Job,
    registry::Endpoint,
};

#[derive(Debug, Serialize)]
pub struct Log {
    format: &'static str,
    /// Why the journal does not verify.
    pub damage: Option<String>,
    pub entries: Vec<Entry>,
    /// The registry whose journal it is, if it is not the local store's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remote: Option<String>,
}

pub fn log(job: &Job, name: Option<&str>) -> Result<Log> {
    log_at(job, &Endpoint::default(), name)
}

/// A registry's journal is fetched whole, so that its chain is verified here.
pub fn log_at(job: &Job, endpoint: &Endpoint, name: Option<&str>) -> Result<Log> {
    let (store, remote) = (job.store(), endpoint.url.clone());
    let journal = match endpoint.reader()? {
        Some(registry) => registry.journal()?,
        None => store.journal()?,
    };
    let torn = journal.torn.then(|| "ends in the middle of a line".to_owned());
    let damage = journal.broken.map(|(line, fault)| format!("line {line} {fault}")).or(torn);
    let mut entries = journal.entries;
    if let Some(name) = name {
        if damage.is_none()
            && entries.iter().all(|entry| entry.name != name)
            && (remote.is_some() || !store.bindings()?.contains_key(name))
        {
            return Err(Error::unknown("definition", name, journal.bindings.keys()));
        }
        entries.retain(|entry| entry.name == name);
    }
    Ok(Log { format: "oath-log/1", damage, entries, remote })
}
