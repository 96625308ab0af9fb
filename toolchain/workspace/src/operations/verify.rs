//! `oath verify`: tests stored definitions again, and records what changed.

use std::fmt;

use serde::Serialize;

use crate::{
    codebase::Codebase,
    error::Result,
    output::{Report, Status},
    testing::TestRow,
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
    /// Also true if a refutation is on record whose counterexample is lost.
    #[serde(skip)]
    is_falsified: bool,
}

impl Args {
    pub fn names(&self, codebase: &Codebase) -> Result<Vec<String>> {
        if self.all { codebase.names_with_properties() } else { Ok(self.names.clone()) }
    }
}

pub fn verify(codebase: &Codebase, names: &[String]) -> Result<Verified> {
    let program = &codebase.program;
    let targets = names.iter().map(|name| codebase.lookup(name)).collect::<Result<Vec<_>>>()?;
    let hashes = targets.iter().map(|(hash, _)| *hash);
    let mut examined = codebase.examiner.examine(codebase, program, hashes);

    // Tests are deterministic, so usually nothing changes, and a read-only store will do.
    let (mut changed, mut falsified) = (Vec::new(), Vec::new());
    for (&hash, examined) in &mut examined {
        let recorded = &codebase.metas[&hash];
        let mut meta = recorded.clone();
        let standing = examined.record(program, &codebase.verdicts, &mut meta);
        falsified.extend(standing.is_falsified().then_some(hash));
        changed.extend((meta.guarantee != recorded.guarantee).then_some((hash, examined)));
    }
    if !changed.is_empty() {
        let mut transaction = codebase.store.begin()?;
        let verdicts = transaction.verdicts()?;
        for (hash, examined) in changed {
            examined.record(program, &verdicts, transaction.meta(hash)?);
        }
        transaction.commit()?;
    }

    let rows = targets.into_iter().map(|(hash, naming)| Row {
        name: naming.name.clone(),
        hash: hash.to_string(),
        props: TestRow::all(program, hash, naming, &examined[&hash].tests),
        is_falsified: falsified.contains(&hash),
    });
    Ok(Verified { format: "oath-verify/1", definitions: rows.collect() })
}

impl Report for Verified {
    fn status(&self) -> Status {
        let failed = self.definitions.iter().any(|row| row.is_falsified);
        if failed { Status::Found } else { Status::Fine }
    }

    fn complaints(&self) -> Vec<String> {
        let bare = self.definitions.iter().filter(|row| row.props.is_empty());
        let is_unexplained =
            |row: &&Row| row.is_falsified && !row.props.iter().any(|prop| prop.failed);
        let lost = self.definitions.iter().filter(is_unexplained).map(|Row { name, .. }| {
            format!(
                "{name} is on record as falsified, with no counterexample; `oath prove` settles it"
            )
        });
        bare.map(|row| format!("{} has no properties", row.name)).chain(lost).collect()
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
