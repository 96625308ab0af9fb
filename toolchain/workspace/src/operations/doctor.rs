//! Checks the store, the solver and the cache, and repairs what can be derived.

use oath_scheduler::{Answer, Config, Farm, Query};
use oath_store::{Findings, Problem};
use serde::Serialize;

use crate::{
    codebase::Codebase, error::Result, guarantees::termination, job::Job, snapshot::Snapshot,
    solver::SolverSettings,
};

#[derive(Debug, Serialize)]
pub struct Diagnosis {
    format: &'static str,
    pub store: StoreFacts,
    /// Absent if there is none that works.
    pub solver: Option<SolverFacts>,
    pub problems: Vec<Finding>,
}

#[derive(Debug, Serialize)]
pub struct StoreFacts {
    pub path: String,
    pub exists: bool,
    pub names: usize,
    pub journal_entries: usize,
    /// How many definitions claim proofs that do not replay here.
    pub unchecked: usize,
}

#[derive(Debug, Serialize)]
pub struct SolverFacts {
    pub path: String,
    pub version: String,
}

#[derive(Debug, Serialize)]
pub struct Finding {
    pub kind: &'static str,
    pub message: String,
    pub repaired: bool,
    /// What to do about it.
    pub next: Option<String>,
}

impl Finding {
    fn new(kind: &'static str, message: impl ToString) -> Self {
        Self { kind, message: message.to_string(), repaired: false, next: None }
    }
}

pub fn doctor(job: &Job, repair: bool) -> Result<Diagnosis> {
    let store = job.store();

    let mut found = store.check()?;
    let mut problems = Vec::new();
    if repair && found.problems.iter().any(Problem::is_repairable) {
        let repaired = store.repair(&job.author)?;
        retest(job, &repaired)?;
        problems.extend(
            repaired
                .iter()
                .map(|problem| Finding { repaired: true, ..Finding::new(problem.kind(), problem) }),
        );
        found = store.check()?;
    }
    let remaining = found.problems.iter();
    problems.extend(remaining.map(|problem| Finding {
        next: Some(advice(problem, &found)),
        ..Finding::new(problem.kind(), problem)
    }));

    let solver = match check_solver(job.workspace.solver()) {
        Ok((facts, config)) => {
            problems.extend(check_cache(config));
            Some(facts)
        }
        Err(problem) => {
            problems.push(Finding::new("solver", problem));
            None
        }
    };
    let journal_entries = found.journal.entries.len();
    let codebase = Codebase::new(job, Snapshot::new(store, found));
    let named = || codebase.program.names.iter().map(|(hash, _)| hash);
    codebase.derive_standings(named());
    // Without a solver, labels that are right would look unearned.
    if repair && solver.is_some() {
        problems.extend(relabel(&codebase)?);
    }
    let store = StoreFacts {
        path: store.root().display().to_string(),
        exists: store.root().exists(),
        names: codebase.bindings.len(),
        journal_entries,
        unchecked: named().filter(|hash| codebase.standing(*hash).unchecked() > 0).count(),
    };
    Ok(Diagnosis { format: "oath-doctor/1", store, solver, problems })
}

/// Gives rebuilt metadata what its definition earns.
fn retest(job: &Job, repaired: &[Problem]) -> Result<()> {
    let store = job.store();

    let codebase = Codebase::new(job, Snapshot::new(store, store.check()?));
    let rebuilt = repaired.iter().filter_map(|problem| match problem {
        Problem::Meta { hash, .. } => Some(*hash),
        _ => None,
    });
    let analysed = codebase.analyser.analyse(&codebase, &codebase.program, rebuilt);
    let mut transaction = store.begin()?;
    let verdicts = transaction.verdicts()?;
    for (hash, mut analysed) in analysed {
        analysed.record(&codebase.program, &verdicts, transaction.meta(hash)?);
    }
    Ok(transaction.commit()?)
}

/// Takes unearned termination labels out of the metadata. Only other programs would believe them.
fn relabel(codebase: &Codebase) -> Result<Vec<Finding>> {
    let claimed = codebase.metas.iter().filter(|(hash, meta)| {
        codebase.program.env.func(hash).is_some() && termination::is_known(&meta.termination)
    });
    codebase.derive_standings(claimed.clone().map(|(hash, _)| *hash));
    let unearned: Vec<_> =
        claimed.filter(|(hash, _)| !codebase.standing(**hash).terminates()).collect();
    if unearned.is_empty() || codebase.analyser.warning().is_some() {
        return Ok(Vec::new());
    }
    let (mut transaction, mut findings) = (codebase.store.begin()?, Vec::new());
    for (&hash, meta) in unearned {
        transaction.meta(hash)?.termination = codebase.standing(hash).termination().to_owned();
        let message = format!("{}: its metadata claims that it terminates", meta.name);
        findings.push(Finding { repaired: true, ..Finding::new("claim", message) });
    }
    transaction.commit()?;
    Ok(findings)
}

fn advice(problem: &Problem, found: &Findings) -> String {
    match problem {
        _ if problem.is_repairable() => "oath doctor --repair".to_owned(),
        Problem::Object { name, hash, .. } => {
            match found.sources.get(name).filter(|source| source.hash == hash.to_string()) {
                Some(source) => format!("oath put {}", crate::words::shell_operand(&source.file)),
                None => {
                    "put its source again, or restore the file from a copy of the store".to_owned()
                }
            }
        }
        _ => "restore the file from a copy of the store".to_owned(),
    }
}

/// Has the solver answer a goal. The cache stays out of it, since it could answer instead.
fn check_solver(settings: &SolverSettings) -> std::result::Result<(SolverFacts, Config), String> {
    let config = settings.local().map_err(|error| error.to_string())?;
    let farm =
        Farm::start(Config { cache: None, ..config.clone() }).map_err(|error| error.to_string())?;
    let path = config.solver.display().to_string();
    match farm.solve(&Query::new("(declare-const x Int)(assert (< x x))", 100_000)).answer {
        Answer::Unsat { .. } => {
            Ok((SolverFacts { path, version: farm.version().to_owned() }, config))
        }
        Answer::Fault(fault) if farm.broken().is_some() => Err(fault),
        Answer::Fault(fault) => Err(format!("the solver {path} does not work: {fault}")),
        _ => Err(format!("the solver {path} cannot prove that no integer is less than itself")),
    }
}

/// A damaged cache empties itself when it is opened, so it needs no repair of its own.
fn check_cache(config: Config) -> Option<Finding> {
    let warning = |config| match Farm::start(config) {
        Ok(farm) => {
            farm.recall(&[0; 32]);
            farm.warning()
        }
        Err(error) => Some(error.to_string()),
    };
    let message = warning(config.clone())?;
    Some(Finding { repaired: warning(config).is_none(), ..Finding::new("cache", message) })
}
