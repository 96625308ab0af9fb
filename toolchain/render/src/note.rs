//! The results of `note`.

use std::fmt;

use oath_store::journal::Entry;
use oath_workspace::{
    operations::note::{Answered, Brief, Changes, Explained, Goal, Recorded, is_move},
    words::{Count, visible},
};

use crate::{Report, Status, Text};

fn section(
    f: &mut fmt::Formatter<'_>,
    title: &str,
    items: impl IntoIterator<Item = impl fmt::Display>,
) -> fmt::Result {
    let items = Vec::from_iter(items);
    if items.is_empty() {
        return Ok(());
    }
    writeln!(f, "{title} ({})", items.len())?;
    items.iter().try_for_each(|item| write!(f, "{item}"))?;
    writeln!(f)
}

impl Report for Answered {}

impl Report for Brief {}

impl Report for Explained {}

impl Report for Changes {}

impl Text for Goal {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verdict =
            self.verdict.words().to_uppercase() + if self.vacuous { " (vacuous)" } else { "" };
        let head = format!("{}  {verdict}, {} at {:.12}", self.name(), self.provenance, self.hash);
        writeln!(f, "{}\n    {}", visible(&head), visible(&self.says))
    }
}

impl Text for Answered {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.known {
            writeln!(f, "not known: no verdict and no current note has all of those words")?;
        }
        self.properties.iter().try_for_each(|goal| goal.write(f))?;
        self.notes.iter().try_for_each(|note| write!(f, "{note}"))
    }
}

impl Text for Brief {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        section(f, "Open goals", self.open.iter().map(Text::text))?;
        section(f, "Notes on open goals", &self.notes)?;
        section(f, "Stale and orphaned notes", &self.stale)?;
        section(f, "Notes in conflict", &self.conflicts)?;
        let Self { proven, position, .. } = self;
        writeln!(
            f,
            "{proven} proven, {} open; later: oath note changes --since {position}",
            self.open.len()
        )
    }
}

impl Text for Explained {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let signature = self.signature.as_deref().unwrap_or("gone");
        writeln!(f, "{}\n", visible(&format!("{} : {signature}", self.subject)))?;
        section(f, "Properties", self.properties.iter().map(Text::text))?;
        self.notes.iter().try_for_each(|note| write!(f, "{note}"))?;
        writeln!(f, "{}", Count(self.notes.len(), "note", "notes"))
    }
}

impl Text for Changes {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = |entry: &Entry| {
            let Entry { seq, name, author, guarantee, .. } = entry;
            let what = match &*entry.kind {
                _ if is_move(entry) => {
                    if entry.prev.is_empty() {
                        "added"
                    } else {
                        "moved"
                    }
                }
                "prove" => "judged",
                _ => &entry.status,
            };
            visible(format!("{seq}  {name}  {what} by {author}  {guarantee}").trim_end()) + "\n"
        };
        section(f, "Changes", self.events.iter().map(line))?;
        section(f, "New notes", &self.notes)?;
        section(f, "Notes that this outdated", &self.outdated)?;
        writeln!(f, "later: oath note changes --since {}", self.position)
    }
}

impl Report for Recorded {
    fn status(&self) -> Status {
        if self.counterexample.is_some() { Status::Found } else { Status::Fine }
    }
}

impl Text for Recorded {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.note.iter().try_for_each(|note| write!(f, "{note}"))?;
        let refusal =
            |inputs: &String| writeln!(f, "not noted: the claim is false\n  {}", visible(inputs));
        self.counterexample.iter().try_for_each(refusal)
    }
}
