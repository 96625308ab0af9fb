//! `oath log`: the journal, verified.

use std::fmt;

use oath_store::{Store, journal::Entry};
use serde::Serialize;

use crate::{
    error::{Error, Result},
    output::{Report, Status, column_width, visible},
};

/// Show the journal, oldest entry first, and verify its hash chain
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  oath log\n  oath log reverse")]
pub struct Args {
    /// Show only this name's entries
    pub name: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Log {
    format: &'static str,
    /// Why the journal does not verify.
    pub damage: Option<String>,
    pub entries: Vec<Entry>,
}

pub fn log(store: &Store, name: Option<&str>) -> Result<Log> {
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

impl Report for Log {
    fn status(&self) -> Status {
        if self.damage.is_some() { Status::Failed } else { Status::Fine }
    }

    fn complaints(&self) -> Vec<String> {
        self.damage
            .iter()
            .map(|damage| format!("error: log.jsonl {damage}\n  next: oath doctor"))
            .collect()
    }
}

impl fmt::Display for Log {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let numbers = self.entries.last().map_or(0, |entry| entry.seq.to_string().len());
        let authors = column_width(self.entries.iter().map(|entry| &*entry.author));
        let names = column_width(self.entries.iter().map(|entry| &*entry.name));
        for Entry { seq, time, author, kind, status, name, hash, guarantee, error, .. } in
            &self.entries
        {
            let action = if kind == "prove" { kind } else { status };
            let detail =
                if error.is_empty() { guarantee } else { error }.lines().next().unwrap_or_default();
            let line = format!(
                "{seq:>numbers$}  {time}  {author:authors$}  {action:9}  {name:names$}  {hash:12.12}  {detail}"
            );
            writeln!(f, "{}", visible(line.trim_end()))?;
        }
        Ok(())
    }
}
