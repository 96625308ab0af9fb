//! `oath doctor`: checks the store, the solver and the cache, and repairs what can be derived.

use std::fmt;

use oath_scheduler::{Answer, Config, Farm, Query};
use oath_store::{Findings, Problem, Store};
use serde::Serialize;

use super::Author;
use crate::{
    codebase::Codebase,
    earned::{Examiner, termination},
    error::Result,
    output::{Count, Report, Status},
    solver::SolverArgs,
};

/// Check the store, the solver and the cache
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  oath doctor\n  oath doctor --repair")]
pub struct Args {
    /// Rebuild what can be derived from the rest of the store; old files are kept in damaged/
    #[arg(long)]
    pub repair: bool,
    #[command(flatten)]
    pub author: Author,
    #[command(flatten)]
    pub solver: SolverArgs,
}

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

pub fn doctor(store: &Store, args: &Args) -> Result<Diagnosis> {
    let mut found = store.check()?;
    let mut problems = Vec::new();
    if args.repair && found.problems.iter().any(Problem::is_repairable) {
        let repaired = store.repair(args.author.name())?;
        retest(store, &repaired, &args.solver)?;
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

    let solver = match check_solver(&args.solver) {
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
    let codebase = Codebase::new(store, found).with_solver(&args.solver);
    let named = || codebase.program.names.iter().map(|(hash, _)| hash);
    codebase.earn(named());
    // Without a solver, labels that are right would look unearned.
    if args.repair && solver.is_some() {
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
fn retest(store: &Store, repaired: &[Problem], solver: &SolverArgs) -> Result<()> {
    let codebase = Codebase::new(store, store.check()?);
    let rebuilt = repaired.iter().filter_map(|problem| match problem {
        Problem::Meta { hash, .. } => Some(*hash),
        _ => None,
    });
    let examined = Examiner::new(solver).examine(&codebase, &codebase.program, rebuilt);
    let mut transaction = store.begin()?;
    let verdicts = transaction.verdicts()?;
    for (hash, mut examined) in examined {
        examined.record(&codebase.program, &verdicts, transaction.meta(hash)?);
    }
    Ok(transaction.commit()?)
}

/// Takes unearned termination labels out of the metadata. Only other programs would believe them.
fn relabel(codebase: &Codebase) -> Result<Vec<Finding>> {
    let claimed = codebase.metas.iter().filter(|(hash, meta)| {
        codebase.program.env.func(hash).is_some() && termination::is_known(&meta.termination)
    });
    codebase.earn(claimed.clone().map(|(hash, _)| *hash));
    let unearned: Vec<_> =
        claimed.filter(|(hash, _)| !codebase.standing(**hash).terminates()).collect();
    if unearned.is_empty() || codebase.examiner.warning().is_some() {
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
                Some(source) => format!("oath put {}", crate::output::shell_operand(&source.file)),
                None => {
                    "put its source again, or restore the file from a copy of the store".to_owned()
                }
            }
        }
        _ => "restore the file from a copy of the store".to_owned(),
    }
}

/// Has the solver answer a goal. The cache stays out of it, since it could answer instead.
fn check_solver(args: &SolverArgs) -> std::result::Result<(SolverFacts, Config), String> {
    let config = args.config().map_err(|error| error.to_string())?;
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

impl Report for Diagnosis {
    fn status(&self) -> Status {
        if self.problems.iter().all(|problem| problem.repaired) {
            Status::Fine
        } else {
            Status::Failed
        }
    }
}

impl fmt::Display for Diagnosis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let StoreFacts { path, exists, names, journal_entries, unchecked } = &self.store;
        let entries = Count(*journal_entries, "journal entry", "journal entries");
        match exists {
            true => writeln!(f, "store   {path}: {}, {entries}", Count(*names, "name", "names"))?,
            false => writeln!(f, "store   {path}: does not exist yet")?,
        }
        if *unchecked > 0 {
            let definitions = Count(*unchecked, "definition records", "definitions record");
            writeln!(
                f,
                "        {definitions} proofs that no plan bears out; `oath prove --all` checks them"
            )?;
        }
        if let Some(SolverFacts { path, version }) = &self.solver {
            writeln!(f, "solver  {path}: Z3 {version}")?;
        }
        for Finding { message, repaired, next, .. } in &self.problems {
            writeln!(f, "{} {message}", if *repaired { "✓ repaired:" } else { "✗" })?;
            next.iter().try_for_each(|next| writeln!(f, "  next: {next}"))?;
        }
        match self.problems.iter().filter(|problem| !problem.repaired).count() {
            0 if self.problems.is_empty() => writeln!(f, "no problems"),
            0 => writeln!(f, "no problems remain"),
            count => writeln!(f, "{}", Count(count, "problem", "problems")),
        }
    }
}
