//! The results of `ls`.

use std::fmt;

use oath_workspace::{
    SEE_DOCTOR,
    operations::ls::{Listing, Summary},
    words::visible,
};

use crate::{Report, Status, Text, columns::Column};

impl Report for Listing {
    fn status(&self) -> Status {
        if self.problems.is_empty() { Status::Fine } else { Status::Failed }
    }

    fn complaints(&self) -> Vec<String> {
        match (&self.problems[..], &self.definitions[..]) {
            ([], []) if self.remote.is_some() => vec!["the registry holds no definitions".into()],
            ([], []) => {
                vec![format!("{} holds no definitions; `oath put FILE` adds some", self.store)]
            }
            ([], _) => Vec::new(),
            (problems, _) => vec![format!(
                "error: the store is damaged:\n  {}{SEE_DOCTOR}",
                problems.join("\n  ")
            )],
        }
    }
}

impl Text for Listing {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(url) = self.remote.as_ref().filter(|_| !self.definitions.is_empty()) {
            writeln!(f, "as {} reports them; no test or proof was run here", visible(url))?;
        }
        let column = Column::fitting(self.definitions.iter().map(|row| &*row.name));
        for row in &self.definitions {
            let Summary { name, hash, kind, guarantee, termination, mutants, .. } = row;
            let mut facts = vec![match (&**kind, &**termination) {
                ("damaged", _) => "DAMAGED".to_owned(),
                ("data", _) => "datatype".to_owned(),
                _ if row.lemma => format!("lemma; {guarantee}"),
                (_, "unknown") => format!("{guarantee}; termination: unknown"),
                _ => guarantee.clone(),
            }];
            facts.extend(mutants.iter().map(ToString::to_string));
            facts.extend(row.old_callee.iter().map(ToString::to_string));
            let line = format!("{}  {hash:.12}  {}", column.pad(name), facts.join("; "));
            writeln!(f, "{}", visible(&line))?;
        }
        Ok(())
    }
}
