//! `oath verify`: tests stored definitions again, and records what changed.

use std::fmt;

use oath_store::notes::Book;
use serde::Serialize;

use crate::{
    codebase::Codebase,
    error::Result,
    output::{Report, Status, progress_bar},
    testing::{self, TestRow},
};

/// Run the tests of stored definitions again
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  oath verify reverse\n  oath verify --all")]
pub struct Args {
    /// The definitions to test
    #[arg(required_unless_present = "all", conflicts_with = "all", value_name = "NAME")]
    pub names: Vec<String>,
    /// Test every definition that has properties
    #[arg(long)]
    pub all: bool,
}

#[derive(Debug, Serialize)]
pub struct Verified {
    format: &'static str,
    pub definitions: Vec<Row>,
}

#[derive(Debug, Serialize)]
pub struct Row {
    pub name: String,
    pub hash: String,
    pub props: Vec<TestRow>,
}

impl Args {
    pub fn names(&self, codebase: &Codebase) -> Result<Vec<String>> {
        if self.all { codebase.names_with_properties() } else { Ok(self.names.clone()) }
    }
}

pub fn verify(codebase: &Codebase, names: &[String]) -> Result<Verified> {
    let program = &codebase.program;
    let targets = names.iter().map(|name| codebase.lookup(name)).collect::<Result<Vec<_>>>()?;
    let mut tests =
        testing::test(program, targets.iter().map(|(hash, _)| *hash), &progress_bar("testing", 0));

    // Tests are deterministic, so usually nothing changes, and a read-only store will do.
    let mut changed = Vec::new();
    for (&hash, results) in &mut tests {
        let mut meta = codebase.metas[&hash].clone();
        testing::record(program, hash, results, &codebase.verdicts, &mut meta);
        changed.extend((meta != codebase.metas[&hash]).then_some((hash, results)));
    }
    if !changed.is_empty() {
        let mut transaction = codebase.store.begin()?;
        let verdicts = transaction.notes(Book::Verdicts)?.records;
        for (hash, results) in changed {
            testing::record(program, hash, results, &verdicts, transaction.meta(hash)?);
        }
        transaction.commit()?;
    }

    let rows = targets.into_iter().map(|(hash, naming)| Row {
        name: naming.name.clone(),
        hash: hash.to_string(),
        props: TestRow::all(program, naming, &tests[&hash]),
    });
    Ok(Verified { format: "oath-verify/1", definitions: rows.collect() })
}

impl Report for Verified {
    fn status(&self) -> Status {
        let failed = self.definitions.iter().flat_map(|row| &row.props).any(|prop| prop.failed);
        if failed { Status::Found } else { Status::Fine }
    }

    fn complaints(&self) -> Vec<String> {
        let bare = self.definitions.iter().filter(|row| row.props.is_empty());
        bare.map(|row| format!("{} has no properties", row.name)).collect()
    }
}

impl fmt::Display for Verified {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for row in &self.definitions {
            if self.definitions.len() > 1 {
                writeln!(f, "{}", row.name)?;
            }
            row.props.iter().try_for_each(|prop| prop.fmt(f))?;
        }
        Ok(())
    }
}
