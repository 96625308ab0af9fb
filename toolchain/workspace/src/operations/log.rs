//! The journal, verified.

use oath_store::journal::Entry;
use serde::Serialize;

use crate::{
    error::{Error, Result},
    job::Job,
};

#[derive(Debug, Serialize)]
pub struct Log {
    format: &'static str,
    /// Why the journal does not verify.
    pub damage: Option<String>,
    pub entries: Vec<Entry>,
}

pub fn log(job: &Job, name: Option<&str>) -> Result<Log> {
    let store = job.store();

    let journal = store.journal()?;
    let torn = journal.torn.then(|| "ends in the middle of a line".to_owned());
    let damage = journal.broken.map(|(line, fault)| format!("line {line} {fault}")).or(torn);
    let mut entries = journal.entries;
    if let Some(name) = name {
        if damage.is_none()
            && entries.iter().all(|entry| entry.name != name)
            && !store.bindings()?.contains_key(name)
        {
            return Err(Error::unknown("definition", name, journal.bindings.keys()));
        }
        entries.retain(|entry| entry.name == name);
    }
    Ok(Log { format: "oath-log/1", damage, entries })
}
