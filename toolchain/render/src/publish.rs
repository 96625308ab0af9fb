//! The results of `publish`.

use std::fmt;

use oath_workspace::{
    operations::{publish::Published, put::AWAITS_PROOF},
    registry::publication::Receipt,
    words::visible,
};

use crate::{Report, Status, Text, columns::Column};

impl Report for Published {
    fn status(&self) -> Status {
        let is_fine = |row: &Receipt| matches!(&*row.status, "accepted" | "pending" | "unchanged");
        let found = if self.definitions.iter().all(is_fine) { Status::Fine } else { Status::Found };
        self.failure.as_ref().map_or(found, Status::from)
    }

    fn complaints(&self) -> Vec<String> {
        self.failure.iter().map(|error| format!("error: {error}")).collect()
    }
}

impl Text for Published {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let column = Column::fitting(self.definitions.iter().map(|row| &*row.name));
        for Receipt { name, hash, status, guarantee, error, prev, .. } in &self.definitions {
            let plan = match prev {
                None => "would be published as a new name".to_owned(),
                Some(prev) if prev == hash => "would be published again".to_owned(),
                Some(prev) => format!("would be published in place of {prev:.12}"),
            };
            let (mark, facts) = match &**status {
                "accepted" if self.dry_run => ('✓', plan),
                "falsified" if self.dry_run => ('✗', format!("{plan}; {guarantee}")),
                "blocked" if self.dry_run => ('✗', format!("would be BLOCKED: {error}")),
                "accepted" if guarantee.is_empty() => ('✓', "published".to_owned()),
                "accepted" => ('✓', format!("published; {guarantee}")),
                "unchanged" => ('✓', "already published".to_owned()),
                "pending" => ('…', AWAITS_PROOF.to_owned()),
                "falsified" => ('✗', format!("published; {guarantee}")),
                _ => ('✗', format!("BLOCKED: {error}")),
            };
            writeln!(
                f,
                "{}",
                visible(&format!("{mark} {}  {hash:.12}  {facts}", column.pad(name)))
            )?;
        }
        if self.dry_run {
            writeln!(f, "dry run: nothing was published; the registry's policy may ask for more")?;
        }
        Ok(())
    }
}
