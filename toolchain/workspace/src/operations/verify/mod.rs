//! Tests stored definitions again, and records what changed.

pub mod assumptions;

use serde::Serialize;

use crate::{codebase::Codebase, error::Result, job::Job, testing::TestRow};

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
    pub is_falsified: bool,
}

/// Tests `names`, or with `None` every definition that has properties.
pub fn verify(job: &Job, names: Option<&[String]>) -> Result<Verified> {
    let codebase = &Codebase::to_update(job)?;
    let names =
        names.map_or_else(|| codebase.names_with_properties(), |names| Ok(names.to_vec()))?;
    let program = &codebase.program;
    let targets = names.iter().map(|name| codebase.lookup(name)).collect::<Result<Vec<_>>>()?;
    let hashes = targets.iter().map(|(hash, _)| *hash);
    let mut analysed = codebase.analyser.analyse(codebase, program, hashes);

    codebase.analyser.require_finished()?;
    // Tests are deterministic, so usually nothing changes, and a read-only store will do.
    let (mut changed, mut falsified) = (Vec::new(), Vec::new());
    for (&hash, analysed) in &mut analysed {
        let recorded = &codebase.metas[&hash];
        let mut meta = recorded.clone();
        let standing = analysed.record(program, &codebase.verdicts, &mut meta);
        falsified.extend(standing.is_falsified().then_some(hash));
        changed.extend((meta.guarantee != recorded.guarantee).then_some((hash, analysed)));
    }
    if !changed.is_empty() {
        let mut transaction = codebase.store.begin()?;
        let verdicts = transaction.verdicts()?;
        for (hash, analysed) in changed {
            analysed.record(program, &verdicts, transaction.meta(hash)?);
        }
        transaction.commit()?;
    }

    let rows = targets.into_iter().map(|(hash, naming)| Row {
        name: naming.name.clone(),
        hash: hash.to_string(),
        props: TestRow::all(program, hash, naming, &analysed[&hash].tests),
        is_falsified: falsified.contains(&hash),
    });
    Ok(Verified { format: "oath-verify/1", definitions: rows.collect() })
}
