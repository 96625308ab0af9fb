//! The results of `log`.

use std::fmt;

use oath_store::journal::Entry;
use oath_workspace::{operations::log::Log, words::visible};

use crate::{Report, Status, Text, columns::Column};

impl Report for Log {
    fn status(&self) -> Status {
        if self.damage.is_some() { Status::Failed } else { Status::Fine }
    }

    fn complaints(&self) -> Vec<String> {
        let complaint = |damage: &String| match self.remote {
            Some(_) => format!("error: the registry's log.jsonl {}", visible(damage)),
            None => format!("error: log.jsonl {damage}\n  next: oath doctor"),
        };
        self.damage.iter().map(complaint).collect()
    }
}

impl Text for Log {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let numbers = self.entries.last().map_or(0, |entry| entry.seq.to_string().len());
        let authors = Column::fitting(self.entries.iter().map(|entry| &*entry.author));
        let names = Column::fitting(self.entries.iter().map(|entry| &*entry.name));
        for Entry { seq, time, author, kind, status, name, hash, guarantee, error, .. } in
            &self.entries
        {
            let action = if kind == "prove" { kind } else { status };
            let is_about_namespace = matches!(&**kind, "reserve" | "delegate" | "transfer");
            let outcome = if is_about_namespace { kind } else { guarantee };
            let detail =
                if error.is_empty() { outcome } else { error }.lines().next().unwrap_or_default();
            let line = format!(
                "{seq:>numbers$}  {time}  {}  {action:9}  {}  {hash:12.12}  {detail}",
                authors.pad(author),
                names.pad(name)
            );
            writeln!(f, "{}", visible(line.trim_end()))?;
        }
        Ok(())
    }
}
